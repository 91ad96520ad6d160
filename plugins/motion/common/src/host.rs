//! [`Guest`]: the project store's needs, met by the host's capabilities.

use motionbox_files::{Digest, Entry, FileError, Files, Kind, Rename, Result, Sharing};
use motionbox_sdk::{clock, files, ids};
use std::time::Duration;

pub type Store = motionbox_project::Store<Guest>;
pub type Project = motionbox_project::Project<Guest>;

pub fn store() -> motionbox_model::Result<Store> {
    // Only the Studio of a plain folder defines the second label.
    Ok(Store::new(Dir(files::granted("projects")?), files::granted("outside-film").ok().map(Dir)))
}

pub struct Guest;

impl motionbox_project::Host for Guest {
    type Dir = Dir;

    fn now() -> u64 {
        clock::now()
    }

    fn sleep(milliseconds: u32) {
        clock::sleep(milliseconds);
    }

    fn new_id() -> String {
        ids::random_uuid()
    }
}

pub struct Dir(pub files::Dir);

fn entry(files::Entry { name, kind, size, identity, changed }: files::Entry) -> Entry {
    let kind = match kind {
        files::Kind::File => Kind::File,
        files::Kind::Folder => Kind::Folder,
        files::Kind::Other => Kind::Other,
    };
    Entry { name, kind, size, identity, changed }
}

fn digest(files::Digest { sha256, size }: files::Digest) -> Digest {
    Digest { sha256, size }
}

impl Files for Dir {
    type File = files::File;
    type Lock = files::Lock;

    fn location(&self) -> String {
        self.0.location()
    }

    fn folder(&self, path: &str) -> Result<Self> {
        self.0.folder(path).map(Self).map_err(FileError::from)
    }

    fn open(&self, path: &str) -> Result<files::File> {
        self.0.open(path).map_err(FileError::from)
    }

    fn stat(&self, path: &str) -> Result<Option<Entry>> {
        Ok(self.0.stat(path).map_err(FileError::from)?.map(entry))
    }

    fn list(&self, path: &str) -> Result<Vec<Entry>> {
        Ok(self.0.entries(path).map_err(FileError::from)?.into_iter().map(entry).collect())
    }

    fn read(&self, path: &str) -> Result<Vec<u8>> {
        self.0.read(path).map_err(FileError::from)
    }

    fn digest(&self, path: &str) -> Result<Digest> {
        self.0.hash(path).map(digest).map_err(FileError::from)
    }

    fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.0.write(path, bytes).map_err(FileError::from)
    }

    fn append(&self, path: &str, bytes: &[u8]) -> Result<()> {
        self.0.append(path, bytes).map_err(FileError::from)
    }

    fn copy(&self, source: &files::File, path: &str, limit: u64) -> Result<Digest> {
        self.0.copy(source, path, limit).map(digest).map_err(FileError::from)
    }

    fn make_folder(&self, path: &str) -> Result<()> {
        self.0.make_folder(path).map_err(FileError::from)
    }

    fn rename(&self, from: &str, target: &Self, to: &str, mode: Rename) -> Result<()> {
        let mode = match mode {
            Rename::Replace => files::RenameMode::Replace,
            Rename::IfAbsent => files::RenameMode::IfAbsent,
            Rename::Swap => files::RenameMode::Swap,
        };
        self.0.rename(from, &target.0, to, mode).map_err(FileError::from)
    }

    fn remove(&self, path: &str) -> Result<()> {
        self.0.remove(path).map_err(FileError::from)
    }

    fn remove_if_empty(&self, path: &str) -> Result<bool> {
        self.0.remove_if_empty(path).map_err(FileError::from)
    }

    fn sync(&self, path: &str) -> Result<()> {
        self.0.sync(path).map_err(FileError::from)
    }

    fn lock(&self, path: &str, sharing: Sharing, wait: Duration) -> Result<files::Lock> {
        self.0.acquire(path, sharing == Sharing::Shared, wait.as_millis() as u32).map_err(FileError::from)
    }
}
