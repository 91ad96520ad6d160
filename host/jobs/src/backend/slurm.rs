//! [`Slurm`]: all that knows its commands.

use motionbox_child::{Cleanup, Process, Program, Run};
use motionbox_files::{Files, Folder};
use motionbox_model::{Code, Result};
use std::collections::BTreeSet;
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// An array has at most 1001, unless a site allows more.
pub(super) const MOST_TASKS: u32 = 1000;
const SCRIPT: &str = "task.sh";
/// How long one of its commands may take. They wait for a controller that is busy.
const COMMAND_SECONDS: u64 = 120;
const CANCEL_WAIT: Duration = Duration::from_secs(15);

const SLURM: Program =
    Program { name: "Slurm", missing: Code::ClusterFailed, how_to_get: String::new, has_own_group: false };

/// The jobs of one export. They are cancelled when this is dropped, or its owner dies.
pub(super) struct Slurm<'a> {
    name: String,
    folder: &'a Folder,
    /// The operator's, for `sbatch`.
    flags: &'a str,
    _cancel: Cleanup,
}

fn ask(program: &str, arguments: &[String]) -> Result<String> {
    let (run, mut command, (mut output, input)) = (Run::new(COMMAND_SECONDS)?, Command::new(program), std::io::pipe()?);
    command.args(arguments).stdin(Stdio::null()).stdout(input.try_clone()?).stderr(input);
    // The user's own defaults for these would hide jobs, or stop to ask.
    let is_default = |name: &str| name.starts_with("SQUEUE_") || name.starts_with("SCANCEL_") || name == "SBATCH_WAIT";
    std::env::vars_os()
        .filter(|(name, _)| name.to_str().is_some_and(is_default))
        .for_each(|(name, _)| _ = command.env_remove(name));
    let (mut process, mut printed): (Process, _) = (run.spawn(&SLURM, command, None)?, Vec::new());
    let status =
        run.step(format!("waiting for {program}"), || Ok(output.read_to_end(&mut printed).and(process.wait())?))?;
    let printed = String::from_utf8_lossy(&printed).trim().to_owned();
    if status.success() { Ok(printed) } else { Err(Code::ClusterFailed.with(format!("{program} failed: {printed}"))) }
}

impl<'a> Slurm<'a> {
    /// Refuses a machine that cannot submit.
    pub fn check() -> Result<()> {
        let lacking =
            || Code::ClusterFailed.with("sbatch is not on PATH. Export on a machine that can submit to Slurm.");
        motionbox_child::on_path("sbatch").next().map(drop).ok_or_else(lacking)
    }

    /// `folder` is the plan's, and has a name that no other has.
    pub fn new(folder: &'a Folder, flags: &'a str) -> Result<Self> {
        folder.write(SCRIPT, b"#!/bin/sh\nexec \"$1\" \"$2\" . \"$3\" \"${4:-$SLURM_ARRAY_TASK_ID}\"\n")?;
        let name = folder.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        let _cancel = Cleanup::new(r#"scancel --name "$1""#, &[name.as_ref()])?;
        Ok(Self { name, folder, flags, _cancel })
    }

    /// Has motionbox run with two arguments, the plan's folder between them, and then a third or else the number of each
    /// task. Gives the job's id.
    fn submit(&self, flags: Vec<String>, avoided: &BTreeSet<String>, arguments: &[&str]) -> Result<String> {
        let (place, program) = (self.folder.location(), std::env::current_exe()?.display().to_string());
        let (theirs, excluded): (Vec<_>, Vec<_>) =
            self.flags.split_whitespace().partition(|flag| !flag.starts_with("--exclude="));
        let excluded =
            excluded.iter().map(|flag| &flag["--exclude=".len()..]).chain(avoided.iter().map(String::as_str));
        let excluded = excluded.collect::<Vec<_>>().join(",");
        let mut words: Vec<String> = theirs.into_iter().map(str::to_owned).chain(flags).collect();
        words.extend((!excluded.is_empty()).then(|| format!("--exclude={excluded}")));
        words.extend(["--parsable", "--no-requeue", "--job-name", &self.name, "--chdir", &place].map(String::from));
        words.extend(
            [format!("{place}/{SCRIPT}"), program].into_iter().chain(arguments.iter().map(|&word| word.into())),
        );
        let printed = ask("sbatch", &words)?;
        // A site's filter may print before the id, and a cluster's name may follow it.
        let id = printed.lines().filter_map(|line| line.split(';').next()).rfind(|id| id.parse::<u64>().is_ok());
        id.map(str::to_owned).ok_or_else(|| Code::ClusterFailed.with(format!("sbatch gave no job's id: {printed}")))
    }

    /// Each task's output goes to `log-NUMBER.txt`.
    pub fn submit_array(&self, tasks: &[usize], avoided: &BTreeSet<String>, arguments: &[&str]) -> Result<String> {
        let runs = tasks.chunk_by(|a, b| a + 1 == *b).map(|run| format!("{}-{}", run[0], run[run.len() - 1]));
        let array = format!("--array={}", runs.collect::<Vec<_>>().join(","));
        self.submit(vec![array, "--output=log-%a.txt".into()], avoided, arguments)
    }

    /// It starts once all of an array has ended well. Its output goes to `log-LAST-ARGUMENT.txt`.
    pub fn submit_after(&self, array: Option<&str>, avoided: &BTreeSet<String>, arguments: &[&str]) -> Result<String> {
        let mut flags = vec![format!("--output=log-{}.txt", arguments[arguments.len() - 1])];
        flags.extend(
            array.into_iter().flat_map(|id| [format!("--dependency=afterok:{id}"), "--kill-on-invalid-dep=yes".into()]),
        );
        self.submit(flags, avoided, arguments)
    }

    /// The ids of the jobs and arrays that wait or run. One on a dead node may be completing for ever.
    pub fn live_jobs(&self, with_completing: bool) -> Result<BTreeSet<String>> {
        let printed =
            ask("squeue", &["--noheader", "--all", "--format=%F %T", "--name", &self.name].map(String::from))?;
        let jobs = printed.lines().filter_map(|line| line.split_once(' '));
        Ok(jobs.filter(|(_, state)| with_completing || *state != "COMPLETING").map(|(id, _)| id.to_owned()).collect())
    }

    /// A job, or a task as `ARRAY_NUMBER`. One that has ended needs none.
    pub fn cancel(&self, id: &str) {
        let _ = ask("scancel", &[id.to_owned()]);
    }

    /// Gives them a while to end.
    pub fn cancel_all(&self) {
        let (_, began) = (ask("scancel", &["--name", &self.name].map(String::from)), Instant::now());
        while began.elapsed() < CANCEL_WAIT && self.live_jobs(true).is_ok_and(|jobs| !jobs.is_empty()) {
            std::thread::sleep(Duration::from_millis(500));
        }
    }
}
