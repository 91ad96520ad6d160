//! [`Batch`]: files being staged for a change that happens whole or not at all.

use crate::journal::{Journal, Step};
use crate::layout::LOCK;
use crate::{Blob, File, Host, Lock, record};
use motionbox_files::{Files, Rename, Sharing};
use motionbox_model::{Result, sha256};
use serde::Serialize;
use std::collections::BTreeSet;
use std::time::Duration;

/// A folder under a stage. Until it is committed nothing outside it has changed, and dropping it removes it.
/// Its own lock tells recovery that it is alive, so long copies need not hold the project's lock.
pub struct Batch<H: Host> {
    pub(crate) dir: H::Dir,
    stage: H::Dir,
    name: String,
    journal: Journal,
    pub(crate) blobs: BTreeSet<String>,
    is_committed: bool,
    _lock: Lock<H>,
}

impl<H: Host> Batch<H> {
    /// The caller holds the lock that recovery of `stage` needs.
    pub(crate) fn begin(stage: H::Dir) -> Result<Self> {
        let name = H::new_id();
        stage.make_folder(&name)?;
        let dir = stage.folder(&name)?;
        let _lock = dir.lock(LOCK, Sharing::Exclusive, Duration::ZERO)?;
        Ok(Self { dir, stage, name, journal: Journal::default(), blobs: BTreeSet::new(), is_committed: false, _lock })
    }

    pub fn add_bytes(&mut self, bytes: &[u8]) -> Result<Blob> {
        let blob = Blob { sha256: sha256(bytes), size: bytes.len() as u64 };
        self.dir.write(&blob.sha256, bytes)?;
        self.blobs.insert(blob.sha256.clone());
        Ok(blob)
    }

    pub fn add_file(&mut self, file: &File<H>, limit: u64) -> Result<Blob> {
        let blob = Blob::from(self.dir.copy(file, "incoming", limit)?);
        self.dir.rename("incoming", &self.dir, &blob.sha256, Rename::Replace)?;
        self.blobs.insert(blob.sha256.clone());
        Ok(blob)
    }

    /// Adds the file that `write` makes, given a folder and a name in it.
    pub fn add_written<E: From<motionbox_model::Error>>(
        &mut self,
        write: impl FnOnce(&H::Dir, &str) -> std::result::Result<(), E>,
    ) -> std::result::Result<Blob, E> {
        write(&self.dir, "written")?;
        let mut add = || -> Result<Blob> {
            let blob = self.add_file(&self.dir.open("written")?, u64::MAX)?;
            Ok(self.dir.remove("written").map(|()| blob)?)
        };
        Ok(add()?)
    }

    /// Opens content that was added.
    pub fn open(&self, blob: &Blob) -> Result<File<H>> {
        Ok(self.dir.open(&blob.sha256)?)
    }

    /// Frees the room of added content that will not be saved.
    pub fn discard(&mut self, blob: &Blob) -> Result<()> {
        self.blobs.remove(&blob.sha256);
        Ok(self.dir.remove(&blob.sha256)?)
    }

    /// Has the commit move added content to `to`. Content that is not kept goes with the batch.
    pub(crate) fn keep_blob(&mut self, sha256: &str, to: String) -> Result<()> {
        if self.blobs.remove(sha256) {
            self.dir.sync(sha256)?;
            self.journal.first.push((sha256.to_owned(), to));
        }
        Ok(())
    }

    /// Has the commit move a file or folder that the caller made and flushed.
    pub(crate) fn keep(&mut self, name: &str, to: String) {
        self.journal.last.push((name.to_owned(), to));
    }

    /// Has the commit put a record at `to`. Records land in the order that they were given.
    pub(crate) fn put(&mut self, name: &str, to: String, record: &impl Serialize) -> Result<()> {
        self.dir.write(name, &record::bytes(record))?;
        self.dir.sync(name)?;
        self.keep(name, to);
        Ok(())
    }

    /// Has the commit change a film's file. Returns the name at which the new content must be staged.
    pub(crate) fn change_film(&mut self, path: &str, old: Option<&Blob>, new: Option<&Blob>) -> String {
        let hash = |blob: Option<&Blob>| blob.map(|blob| blob.sha256.clone());
        let staged = format!("film-{}", self.journal.film.len());
        self.journal.film.push(Step { path: path.to_owned(), staged: staged.clone(), old: hash(old), new: hash(new) });
        staged
    }

    /// Makes the change under `root`, whose lock the caller holds, and in its `film`.
    pub(crate) fn commit(mut self, root: &H::Dir, film: &H::Dir) -> Result<()> {
        self.journal.write(&self.dir)?;
        self.is_committed = true;
        let apply = || -> Result<()> {
            self.dir.sync("")?;
            self.stage.sync("")?;
            self.journal.apply(root, film, &self.dir, false)
        };
        apply().map_err(motionbox_model::Error::interrupted)?;
        self.is_committed = false;
        Ok(())
    }
}

impl<H: Host> Drop for Batch<H> {
    fn drop(&mut self) {
        if !self.is_committed {
            // What is left is removed by the next recovery.
            let _ = self.stage.remove(&self.name);
        }
    }
}
