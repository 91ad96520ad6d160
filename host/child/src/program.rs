//! [`Program`]: an outside program, where it is looked for, and how to get it.

use motionbox_model::{Code, Result};
use std::path::{Path, PathBuf};

/// Looked in after `PATH`. A client that was started from the Dock or a launcher has none of them there.
const USUAL_FOLDERS: [&str; 5] =
    ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/home/linuxbrew/.linuxbrew/bin", "/snap/bin"];

#[derive(Debug)]
pub struct Program {
    pub name: &'static str,
    /// The error for one that is not there, or does not start.
    pub missing: Code,
    /// The start of a sentence on how to get it.
    pub how_to_get: fn() -> String,
    /// For one that is many processes, or may be only a script that waits for them.
    pub has_own_group: bool,
}

impl Program {
    pub fn remedy(&self) -> String {
        let (get, name) = ((self.how_to_get)(), self.name);
        format!("{get}, or name it with --{} or MOTIONBOX_{}.", name.to_lowercase(), name.to_uppercase())
    }

    /// The copy that a setting names, else those that are `installed`. There is at least one.
    pub fn locate(&self, named: Option<&Path>, installed: impl FnOnce() -> Vec<PathBuf>) -> Result<Vec<PathBuf>> {
        let (found, place) = match named {
            Some(path) => (Vec::from_iter(which::which(path).ok()), format!("at {}", path.display())),
            None => (installed(), "on PATH".to_owned()),
        };
        if found.is_empty() {
            return Err(self.missing.clone().with(format!("{} was not found {place}. {}", self.name, self.remedy())));
        }
        Ok(found)
    }

    /// The same for a program of which any copy will do.
    pub fn find(&self, named: Option<&Path>, file_name: &str) -> Result<PathBuf> {
        Ok(self.locate(named, || on_path(file_name).take(1).collect())?.swap_remove(0))
    }
}

/// How to install a package with this system's manager. Homebrew's name for it is apt's.
pub fn install_advice(apt: &str, dnf: &str) -> String {
    match () {
        () if cfg!(target_os = "macos") => format!("Install it (brew install {apt})"),
        () if which::which("dnf").is_ok() => format!("Install it (sudo dnf install {dnf})"),
        () => format!("Install it (sudo apt-get install {apt})"),
    }
}

/// Whether a program here is found whatever `PATH` a client has.
pub fn is_in_usual_folder(path: &Path) -> bool {
    USUAL_FOLDERS.into_iter().chain(["/usr/bin", "/bin"]).any(|folder| path.parent() == Some(folder.as_ref()))
}

pub fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let usual = USUAL_FOLDERS.map(|folder| which::which(Path::new(folder).join(name)).ok());
    which::which_all(name).into_iter().flatten().chain(usual.into_iter().flatten())
}
