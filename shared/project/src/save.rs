//! Making a new version: from a tool's change, or from what someone did to the folder directly.

use crate::layout::BLOBS;
use crate::scan::growing;
use crate::{Batch, Blob, Host, Manifest, Project, Request, Version, VersionSource, paths};
use motionbox_files::{FileError, Files, Kind, optional};
use motionbox_model::{Applied, Code, Error, Result};
use serde::Serialize;

/// The whole content of a version to be. Each blob is in the batch or already stored.
#[derive(Debug)]
pub struct Change {
    pub source: VersionSource,
    pub summary: String,
    pub requirements: String,
    pub files: Manifest,
}

impl<H: Host> Project<H> {
    /// Saves a change as the next version, unless the content is already that, and remembers the request.
    /// `result` is given the version that is then current, and the changed paths if it is new.
    pub fn save<T: Serialize>(
        &mut self,
        mut batch: Batch<H>,
        change: Change,
        request: &Request,
        result: impl FnOnce(&Version, Option<Vec<String>>) -> T,
    ) -> Result<T> {
        self.check_writable()?;
        let changed = self.current.changed_paths(&change.files);
        let is_new = !changed.is_empty() || change.requirements != self.current.requirements;
        if is_new {
            let (mut removed, written): (Vec<_>, Vec<_>) =
                changed.iter().partition(|path| !change.files.contains_key(*path));
            removed.sort();
            written.iter().try_for_each(|path| self.check_place(path, &removed))?;
            for path in removed.iter().chain(&written) {
                self.stage_file(&mut batch, path, change.files.get(*path))?;
            }
            self.stage_version(&mut batch, change)?;
        }
        let result = result(&self.current, is_new.then_some(changed));
        self.commit(batch, request, &result)?;
        self.check_writable().map_err(|conflict| Error { applied: Applied::Unknown, ..conflict })?;
        Ok(result)
    }

    /// What the scan ignores is never overwritten.
    fn check_place(&self, path: &str, removed: &[&String]) -> Result<()> {
        let is_blocked = match self.film.stat(path) {
            Ok(Some(entry)) if entry.kind == Kind::Folder => {
                let inside = crate::walk(&self.film.folder(path)?, usize::MAX)?;
                let stays = |(file, _): &(String, _)| removed.binary_search(&&format!("{path}/{file}")).is_err();
                !inside.skipped.is_empty() || inside.files.iter().any(stays)
            }
            Ok(entry) => entry.is_some_and(|entry| entry.kind == Kind::Other),
            Err(FileError::Denied(_)) => true,
            Err(error) => return Err(error.into()),
        };
        if is_blocked {
            return Err(paths::refuse(
                path,
                "is, or lies behind, a link, a special file or a folder. Remove that, or use another path.",
            ));
        }
        Ok(())
    }

    fn stage_file(&mut self, batch: &mut Batch<H>, path: &str, new: Option<&Blob>) -> Result<()> {
        let old = self.current.files.get(path).cloned();
        // The film's copy is about to go, and may be the only good one.
        if let Some(old) = old.as_ref().filter(|old| !self.is_stored(old))
            && let Some(file) = optional(self.film.open(path))?
            && batch.add_file(&file, u64::MAX)? == *old
        {
            batch.keep_blob(&old.sha256, format!("{BLOBS}/{}", old.sha256))?;
        }
        let staged = batch.change_film(path, old.as_ref(), new);
        let Some(new) = new else { return Ok(()) };
        let source = optional(batch.dir.open(&new.sha256))?.map_or_else(|| self.blobs.open(&new.sha256), Ok)?;
        if batch.dir.copy(&source, &staged, u64::MAX)?.sha256 != new.sha256 {
            return Err(Self::not_restorable(&[path.to_owned()]));
        }
        Ok(batch.dir.sync(&staged)?)
    }

    pub fn not_restorable(paths: &[String]) -> Error {
        let message = "the stored bytes of some files are missing or damaged, so the project is unchanged. Put them back from a backup, or restore another version.";
        Code::VersionNotRestorable.with(message).with_paths("unavailableFiles", paths)
    }

    fn stage_version(&mut self, batch: &mut Batch<H>, change: Change) -> Result<()> {
        let Change { source, summary, requirements, files } = change;
        for blob in files.values() {
            batch.keep_blob(&blob.sha256, format!("{BLOBS}/{}", blob.sha256))?;
        }
        self.head.version += 1;
        self.current = Version::new::<H>(self.head.version, source, summary, requirements, files);
        batch.put("version", Version::path(self.current.number), &self.current)
    }

    /// Ends a conflict, by saving whatever the folder holds as a version.
    pub fn resolve_conflict(&mut self) -> Result<()> {
        if self.conflict().is_some() { self.capture(VersionSource::Recovery) } else { Ok(()) }
    }

    /// Saves the folder's content as a version if it differs from the current one. A file that is still being written
    /// waits for a later one.
    pub(crate) fn capture(&mut self, source: VersionSource) -> Result<()> {
        let mut files = self.hashes.scan::<H>(&self.film)?;
        let waiting = if source == VersionSource::DirectEdit { self.current.changed_paths(&files) } else { Vec::new() };
        for path in growing::<H>(&self.film, waiting) {
            match self.current.files.get(&path) {
                Some(old) => files.insert(path, old.clone()),
                None => files.remove(&path),
            };
        }
        let had_conflict = self.head.conflict.take().is_some();
        if files == self.current.files && !had_conflict {
            return Ok(());
        }
        let mut batch = self.begin()?;
        for path in self.current.changed_paths(&files) {
            // The file may have changed again since the scan, so the copy's hash is the one that counts.
            match files.contains_key(&path).then(|| optional(self.film.open(&path))).transpose()?.flatten() {
                Some(file) => files.insert(path, batch.add_file(&file, u64::MAX)?),
                None => files.remove(&path),
            };
        }
        let changed = self.current.changed_paths(&files);
        if let Some(first) = changed.first() {
            let more = if changed.len() > 1 { format!(" and {} more", changed.len() - 1) } else { String::new() };
            let summary = format!("Changed in the folder: {first}{more}");
            let requirements = self.current.requirements.clone();
            self.stage_version(&mut batch, Change { source, summary, requirements, files })?;
        }
        // Whatever happens to this batch, the caller's own request has had no effect yet.
        self.publish(batch).map_err(|error| Error { applied: Applied::No, ..error })
    }
}
