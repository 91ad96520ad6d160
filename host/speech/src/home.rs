//! [`Home`]: the folder that holds the programs, their models and what has been spoken, and running those programs.

use motionbox_child::{Confinement, Program, Run, Tail};
use motionbox_model::{Code, Result, sha256};
use serde::{Deserialize, Serialize};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// A program with all that it needs, in a folder of its own.
pub(crate) struct Kit {
    pub program: Program,
    pub folder: &'static str,
    pub file: &'static str,
    /// What `motionbox setup` calls it.
    pub purpose: &'static str,
    /// From conda-forge, and then from PyPI.
    pub packages: &'static [&'static str],
    pub requirements: Option<&'static str>,
    /// In words, with its size.
    pub description: &'static str,
}

const fn program(name: &'static str) -> Program {
    Program { name, missing: Code::ProgramUnavailable, how_to_get: String::new, has_own_group: false }
}

pub(crate) static PIPER: Kit = Kit {
    program: program("Piper"),
    folder: "piper",
    file: "bin/python",
    purpose: "voice",
    packages: &["python=3.12", "pip"],
    requirements: Some(include_str!("../piper/requirements.txt")),
    description: "Piper 1.8.0 (GPL-3.0) from PyPI, and Python 3.12 from conda-forge: about 160 MB",
};

pub(crate) static WHISPER: Kit = Kit {
    program: program("whisper.cpp"),
    folder: "whisper",
    file: "bin/whisper-cli",
    purpose: "transcribe",
    packages: &["whisper.cpp=1.8.3"],
    requirements: None,
    description: "whisper.cpp 1.8.3 (MIT) from conda-forge: about 60 MB",
};

impl Kit {
    /// The name of the file that says that it is whole, and this very one.
    pub fn mark(&self) -> String {
        format!("motionbox-{}", &sha256(format!("{:?} {:?}", self.packages, self.requirements))[..16])
    }
}

/// None on a machine without a cache folder.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Home(pub Option<PathBuf>);

impl Home {
    pub(crate) fn path(&self, name: impl AsRef<Path>) -> Result<PathBuf> {
        let missing =
            || Code::ProgramUnavailable.with("there is no cache folder to keep a voice or a model in; set HOME");
        Ok(self.0.as_ref().ok_or_else(missing)?.join(name))
    }

    pub(crate) fn voice(&self, name: &str) -> Result<PathBuf> {
        self.path(format!("voices/{name}"))
    }

    pub(crate) fn model(&self, name: &str) -> Result<PathBuf> {
        self.path(format!("models/{name}.bin"))
    }

    /// Its program, if it is installed.
    pub(crate) fn find(&self, kit: &Kit) -> Result<Option<PathBuf>> {
        let folder = self.path(kit.folder)?;
        Ok(folder.join(kit.mark()).is_file().then(|| folder.join(kit.file)))
    }

    /// A command that can read its kit and `model`, write in `folder`, and do nothing else. Without them the error has
    /// the command that gets them, which ends with `name`.
    pub(crate) fn command(
        &self,
        kit: &Kit,
        (model, name): (&Path, &str),
        folder: &Path,
    ) -> Result<(Command, Confinement)> {
        let Some(program) = self.find(kit)?.filter(|_| model.exists()) else {
            let message = format!("{name} is not installed. Run `motionbox setup {} {name}`.", kit.purpose);
            return Err(Code::ProgramUnavailable.with(message));
        };
        let (mut confinement, mut command) = (Confinement::sealed(&program), Command::new(program));
        confinement.allow_reading([self.path(kit.folder)?, model.to_owned()]);
        confinement.writable.push(folder.to_owned());
        command.current_dir(folder).env_clear().env("HOME", folder).env("TMPDIR", folder);
        Ok((command, confinement))
    }
}

/// Runs a command to its end. Each line that it prints goes to `hear`, and shows that it advances.
pub(crate) fn complete(
    run: &Run,
    program: &Program,
    (mut command, confinement): (Command, Option<Confinement>),
    task: &str,
    hear: &mut dyn FnMut(&str),
) -> Result<()> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut process = run.spawn(program, command, confinement.as_ref())?;
    let log = Tail::follow(process.stderr.take().expect("stderr is piped"), 1500);
    let mut lines = BufReader::new(process.stdout.take().expect("stdout is piped")).split(b'\n');
    while let Some(line) = run.step(task, || Ok(lines.next().transpose()?))? {
        hear(&String::from_utf8_lossy(&line));
    }
    let status = run.step(task, || Ok(process.wait()?))?;
    let failure = || format!("{} failed while {task} ({status}): {}", program.name, log.final_text().trim());
    status.success().then_some(()).ok_or_else(|| Code::RenderFailed.with(failure()))
}
