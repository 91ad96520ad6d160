//! Making a new version: from a tool's change, or from what someone did to the folder directly.

use crate::guard::Loss;
use crate::layout::BLOBS;
use crate::scan::growing;
use crate::{Batch, Blob, Host, Manifest, Project, Request, Role, Version, VersionSource, paths};
use motionbox_files::{FileError, Files, Kind, optional};
use motionbox_model::{Applied, Code, Error, Result};
use serde::Serialize;

/// A file on disk that lacks the person's edits may be half written, so it must stand still for this long.
const STILL_MS: u32 = 150;
/// How often a file that does not stand still is looked at again.
const LOOKS: u32 = 4;

/// Where the content of a change comes from.
#[derive(Debug, Clone, Copy)]
pub enum Origin<'a> {
    /// The current version, except for the files at these paths, which were given whole.
    Written(&'a [String]),
    /// The version with this number.
    Restored(u32),
}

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
        batch: Batch<H>,
        change: Change,
        request: &Request,
        result: impl FnOnce(&Version, Option<Vec<String>>) -> T,
    ) -> Result<T> {
        self.save_from(Origin::Written(&[]), batch, change, request, result)
    }

    /// As [`Self::save`]. If a file that was written whole lacks the person's edits, a second version puts them back.
    pub fn save_from<T: Serialize>(
        &mut self,
        origin: Origin,
        mut batch: Batch<H>,
        change: Change,
        request: &Request,
        result: impl FnOnce(&Version, Option<Vec<String>>) -> T,
    ) -> Result<T> {
        self.check_writable()?;
        let (role, mut mended, mut restored) = (Role::of(request.id()), Manifest::new(), None);
        match (origin, role) {
            (Origin::Restored(number), _) => restored = Some(number),
            (Origin::Written(_), Some(_)) => self.settle_edited(&mut batch, &change.files)?,
            (Origin::Written(whole), None) => {
                let losses = self.losses(&batch, &change.files, whole);
                mended = self.mend(&mut batch, &change.files, losses)?;
                // The writer has shown what it knows of these files.
                self.head.guarded.retain(|path, _| !whole.contains(path));
            }
        }
        let files: Manifest = change.files.clone().into_iter().chain(mended.clone()).collect();
        let changed = self.current.changed_paths(&files);
        let is_new = change.files != self.current.files || change.requirements != self.current.requirements;
        if is_new {
            let (mut removed, written): (Vec<_>, Vec<_>) = changed.iter().partition(|path| !files.contains_key(*path));
            removed.sort();
            written.iter().try_for_each(|path| self.check_place(path, &removed))?;
            for path in removed.iter().chain(&written) {
                self.rescue(&mut batch, path)?;
                self.stage_file(&mut batch, path, files.get(*path))?;
            }
            self.stage_version(&mut batch, change, role, restored)?;
            self.stage_merge(&mut batch, mended)?;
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

    /// The film's copy is about to go, and may be the only good one.
    fn rescue(&mut self, batch: &mut Batch<H>, path: &str) -> Result<()> {
        let old = self.current.files.get(path).cloned();
        if let Some(old) = old.as_ref().filter(|old| !self.is_stored(old))
            && let Some(file) = optional(self.film.open(path))?
            && batch.add_file(&file, u64::MAX)? == *old
        {
            batch.keep_blob(&old.sha256, format!("{BLOBS}/{}", old.sha256))?;
        }
        Ok(())
    }

    fn stage_file(&self, batch: &mut Batch<H>, path: &str, new: Option<&Blob>) -> Result<()> {
        let staged = batch.change_film(path, self.current.files.get(path), new);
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

    fn stage_version(
        &mut self,
        batch: &mut Batch<H>,
        change: Change,
        role: Option<Role>,
        restored: Option<u32>,
    ) -> Result<()> {
        let Change { source, summary, requirements, files } = change;
        for blob in files.values().chain(self.disputed_blobs()) {
            batch.keep_blob(&blob.sha256, format!("{BLOBS}/{}", blob.sha256))?;
        }
        self.head.version += 1;
        let next =
            Version { role, restored, ..Version::new::<H>(self.head.version, source, summary, requirements, files) };
        self.guard(&next);
        self.current = next;
        let name = if role == Some(Role::Merge) { "merge" } else { "version" };
        batch.put(name, Version::path(self.current.number), &self.current)
    }

    /// Adds the version in which the person's edits are back, if there is any.
    fn stage_merge(&mut self, batch: &mut Batch<H>, mended: Manifest) -> Result<()> {
        let Some(names) = listed(mended.keys()) else { return Ok(()) };
        let Version { requirements, mut files, .. } = self.current.clone();
        files.extend(mended);
        let summary = format!("Kept the person's edits to {names}");
        self.stage_version(
            batch,
            Change { source: VersionSource::Edit, summary, requirements, files },
            Some(Role::Merge),
            None,
        )
    }

    /// Ends a conflict, by saving whatever the folder holds as a version.
    pub fn resolve_conflict(&mut self) -> Result<()> {
        if self.conflict().is_some() { self.capture(VersionSource::Recovery) } else { Ok(()) }
    }

    /// Saves the folder's content as a version if it differs from the current one. A file that is still being written
    /// waits for a later one.
    pub(crate) fn capture(&mut self, source: VersionSource) -> Result<()> {
        self.capture_within(source, LOOKS)
    }

    fn capture_within(&mut self, source: VersionSource, looks: u32) -> Result<()> {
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
        let mut losses = self.losses(&batch, &files, if had_conflict { &[] } else { &changed });
        if !losses.is_empty() && !self.stand_still(&files, &losses) {
            if looks > 1 {
                return self.capture_within(source, looks - 1);
            }
            losses.iter_mut().for_each(|loss| loss.is_doubtful = true);
        }
        let mended = self.mend(&mut batch, &files, losses)?;
        if let Some(names) = listed(changed.iter()) {
            let (summary, requirements) =
                (format!("Changed in the folder: {names}"), self.current.requirements.clone());
            self.stage_version(&mut batch, Change { source, summary, requirements, files }, None, None)?;
            mended.iter().try_for_each(|(path, blob)| self.stage_file(&mut batch, path, Some(blob)))?;
            self.stage_merge(&mut batch, mended)?;
        }
        // Whatever happens to this batch, the caller's own request has had no effect yet.
        self.publish(batch).map_err(|error| Error { applied: Applied::No, ..error })
    }

    fn stand_still(&self, files: &Manifest, losses: &[Loss]) -> bool {
        H::sleep(STILL_MS);
        losses.iter().all(|Loss { path, .. }| self.film.digest(path).is_ok_and(|now| now.sha256 == files[path].sha256))
    }
}

/// The first path, and how many others there are.
fn listed<'a>(mut paths: impl ExactSizeIterator<Item = &'a String>) -> Option<String> {
    let first = paths.next()?;
    Some(if paths.len() > 0 { format!("{first} and {} more", paths.len()) } else { first.clone() })
}
