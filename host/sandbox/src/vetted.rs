//! [`Vetted`]: the entries that passed their slow checks at an earlier start, so that a long registry loads at once.
//!
//! It decides only what is listed. A component is hashed and checked again before it is compiled.

use motionbox_files::{Files, Folder};
use motionbox_model::sha256;
use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Changes whenever the file does. None if there is no such file.
pub(crate) fn stamp(path: &Path) -> Option<String> {
    let it = path.metadata().ok()?;
    Some(format!("{:?}", (it.dev(), it.ino(), it.size(), it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec())))
}

pub(crate) struct Vetted {
    folder: Option<Folder>,
    name: String,
    before: BTreeSet<String>,
    now: BTreeSet<String>,
}

impl Vetted {
    pub fn of(registry: &Path, cache: Option<&Path>) -> Self {
        let folder = cache.and_then(|path| Folder::create(path).ok());
        let name = format!("vetted-{}", sha256(registry.as_os_str().as_encoded_bytes()));
        let kept = folder.as_ref().and_then(|folder| folder.read(&name).ok()).unwrap_or_default();
        let before = String::from_utf8_lossy(&kept).lines().map(str::to_owned).collect();
        Self { folder, name, before, now: BTreeSet::new() }
    }

    /// Runs `check` unless this entry has passed it with the component's file as it is.
    pub fn pass<E>(&mut self, entry: &str, file: &Path, check: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
        let key = sha256(format!("{} {entry} {:?}", env!("CARGO_PKG_VERSION"), stamp(file)));
        if !self.before.contains(&key) {
            check()?;
        }
        self.now.insert(key);
        Ok(())
    }

    pub fn save(self) {
        if let Some(folder) = self.folder.filter(|_| self.now != self.before) {
            // A cache that cannot be written only costs time.
            let _ = folder.write(&self.name, Vec::from_iter(self.now).join("\n").as_bytes());
        }
    }
}
