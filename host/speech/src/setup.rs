//! [`Setup`]: installing a program and one of its models.

use crate::ggml;
use crate::home::{Home, Kit, PIPER, WHISPER, complete};
use crate::models::{MODEL_FILES, Published, check_name, published_model, published_voice, voice_files};
use motionbox_child::{Confinement, Program, Run, Scratch, on_path};
use motionbox_files::OpenFile;
use motionbox_film::Network;
use motionbox_model::{Code, Result};
use motionbox_packages::Packages;
use std::env::consts::{ARCH, OS};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A slow line may print nothing for so many seconds.
const PATIENCE: u64 = 1800;
const INSTALLER: Program =
    Program { name: "The installer", missing: Code::ProgramUnavailable, how_to_get: String::new, has_own_group: true };

enum Source {
    Hub(Published),
    Folder(PathBuf),
}

pub struct Setup<'a> {
    home: &'a Home,
    kit: &'static Kit,
    name: &'a str,
    target: PathBuf,
    source: Source,
}

impl<'a> Setup<'a> {
    /// With a `folder`, the voice's two files are taken from there.
    pub fn voice(home: &'a Home, name: &'a str, folder: Option<PathBuf>) -> Result<Self> {
        check_name(name)?;
        let source =
            folder.map_or_else(|| published_voice(name).map(Source::Hub), |folder| Ok(Source::Folder(folder)))?;
        Ok(Self { home, kit: &PIPER, name, target: home.voice(name)?, source })
    }

    /// A `folder` holds `ggml-NAME.bin`, or the files of a Whisper model as Hugging Face has them.
    pub fn model(home: &'a Home, name: &'a str, folder: Option<PathBuf>) -> Result<Self> {
        check_name(name)?;
        let source =
            folder.map_or_else(|| published_model(name).map(Source::Hub), |folder| Ok(Source::Folder(folder)))?;
        Ok(Self { home, kit: &WHISPER, name, target: home.model(name)?, source })
    }

    /// What would be downloaded, in words.
    pub fn downloads(&self) -> Result<Vec<&str>> {
        let model = match &self.source {
            Source::Hub(published) if !self.target.exists() => Some(published.description.as_str()),
            _ => None,
        };
        Ok(self.home.find(self.kit)?.is_none().then_some(self.kit.description).into_iter().chain(model).collect())
    }

    /// Gives where the model is. Each part is there whole or not at all.
    pub fn install(&self, tell: &dyn Fn(&str)) -> Result<&Path> {
        let (run, parent) = (Run::new(PATIENCE)?, self.target.parent().expect("it lies in the cache"));
        std::fs::create_dir_all(parent)?;
        let lock = std::fs::File::create(self.home.path(format!("{}.lock", self.kit.folder))?)?;
        lock.lock()?;
        let (draft, downloads) = (Scratch::within(parent)?, Packages::new(Network::Open, None));
        let files = match &self.source {
            Source::Hub(_) if self.target.exists() => None,
            Source::Hub(Published { folder, files, .. }) => {
                tell(&format!("Downloading {}", self.name));
                let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
                let fetch = |(name, hash): &(String, _)| download(&downloads, &format!("{hub}/{folder}/{name}"), *hash);
                Some(files.iter().map(fetch).collect::<Result<Vec<_>>>()?)
            }
            Source::Folder(folder) => Some(self.files_in(folder)?),
        };
        if self.home.find(self.kit)?.is_none() {
            tell(&format!("Installing {}", self.kit.program.name));
            self.install_kit(&run, &downloads, draft.path())?;
        }
        let Some(files) = files else { return Ok(&self.target) };
        tell(&format!("Preparing {}", self.name));
        let made = draft.path().join("made");
        match &files[..] {
            [ready] => _ = std::fs::copy(ready, &made)?,
            [voice, settings] => self.prepare_voice(&run, [voice, settings], &made)?,
            all => ggml::convert(&all[0], &all[1], &all[2], &made)?,
        }
        if self.target.exists() {
            std::fs::rename(&self.target, draft.path().join("old"))?;
        }
        std::fs::rename(made, &self.target)?;
        Ok(&self.target)
    }

    fn files_in(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let ready = format!("ggml-{}.bin", self.name);
        let names = match self.kit.requirements {
            Some(_) => voice_files(self.name).to_vec(),
            None if folder.join(&ready).is_file() => vec![ready],
            None => MODEL_FILES.map(String::from).to_vec(),
        };
        match names.iter().find(|name| !folder.join(name).is_file()) {
            Some(name) => Err(Code::FileNotFound.with(format!("{} has no {name}", folder.display()))),
            None => Ok(names.iter().map(|name| folder.join(name)).collect()),
        }
    }

    /// A voice tells how long each phoneme lasts only once its graph has been given that output.
    fn prepare_voice(&self, run: &Run, files: [&PathBuf; 2], made: &Path) -> Result<()> {
        std::fs::create_dir(made)?;
        for (file, name) in files.into_iter().zip(voice_files("voice")) {
            std::fs::write(made.join(name), std::fs::read(file)?)?;
        }
        let (mut command, confinement): (_, Confinement) = self.home.command(self.kit, (made, self.name), made)?;
        command.args(["-I", "-m", "piper.patch_voice_with_alignment", "voice.onnx"]);
        complete(run, &self.kit.program, (command, Some(confinement)), "reading the voice", &mut |_| {})
    }

    fn install_kit(&self, run: &Run, downloads: &Packages, draft: &Path) -> Result<()> {
        let (folder, task) = (self.home.path(self.kit.folder)?, format!("installing {}", self.kit.program.name));
        let call = |program: &Path, words: &[&OsStr]| {
            let mut command = Command::new(program);
            command.args(words).current_dir(draft).env("MAMBA_ROOT_PREFIX", draft.join("mamba"));
            complete(run, &INSTALLER, (command, None), &task, &mut |_| {})
        };
        let words = |text: &'static str| text.split(' ').map(OsStr::new);
        let micromamba = match on_path("micromamba").next() {
            Some(own) => own,
            None => {
                let (url, hash) = micromamba_archive()?;
                let archive = download(downloads, &url, Some(hash))?;
                call("tar".as_ref(), &["xjf".as_ref(), archive.as_ref(), "bin/micromamba".as_ref()])?;
                draft.join("bin/micromamba")
            }
        };
        // An environment knows its own path, so it is made in its place.
        if folder.exists() {
            std::fs::remove_dir_all(&folder)?;
        }
        let create = words("create --yes --quiet --override-channels --channel conda-forge --prefix");
        call(
            &micromamba,
            &create.chain([folder.as_os_str()]).chain(self.kit.packages.iter().map(OsStr::new)).collect::<Vec<_>>(),
        )?;
        if let Some(requirements) = self.kit.requirements {
            std::fs::write(draft.join("requirements.txt"), requirements)?;
            let install = words(
                "-I -m pip install --quiet --no-cache-dir --no-deps --only-binary :all: --require-hashes -r requirements.txt",
            );
            call(&folder.join(self.kit.file), &install.collect::<Vec<_>>())?;
        }
        Ok(std::fs::write(folder.join(self.kit.mark()), "")?)
    }
}

fn micromamba_archive() -> Result<(String, &'static str)> {
    let (platform, hash) = match (OS, ARCH) {
        ("linux", "x86_64") => ("linux-64", "8761c382127e6363bd9e0a2451aa3ef90d071a79133f736e2f759a3bf13040dd"),
        ("linux", "aarch64") => ("linux-aarch64", "e705ffeed90ce0659eb546e4b1e1028c9eaf0bc9cc854867b19ac5ce0ba5852f"),
        _ => return Err(Code::ProgramUnavailable.with("this needs micromamba. Install it (brew install micromamba).")),
    };
    Ok((format!("https://conda.anaconda.org/conda-forge/{platform}/micromamba-2.9.0-0.tar.bz2"), hash))
}

fn download(downloads: &Packages, url: &str, hash: Option<&str>) -> Result<PathBuf> {
    let path =
        downloads.file(url).map_err(|cause| Code::ProgramUnavailable.with(format!("cannot fetch {url}: {cause}")))?;
    let found = OpenFile::at(&path)?.digest()?.sha256;
    match hash.filter(|hash| *hash != found) {
        Some(hash) => {
            Err(Code::ProgramUnavailable
                .with(format!("{url} has the SHA-256 {found}, not {hash}, so nothing was kept")))
        }
        None => Ok(path),
    }
}
