//! [`Project`]: one project, locked, recovered and up to date with its folder.

use crate::head::Head;
use crate::ids::number_in;
use crate::layout::{ABOUT, BLOBS, FILM, HEAD, HISTORY, LOCK_WAIT, STAGE};
use crate::scan::Hashes;
use crate::{
    About, Batch, Blob, Conflict, Host, Lock, PAGE_SIZE, Page, Request, Version, VersionSource, cursor, journal, record,
};
use motionbox_files::{Files, Sharing, optional};
use motionbox_model::{Code, Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Holds the project's lock until it is dropped.
pub struct Project<H: Host> {
    pub about: About,
    pub film: H::Dir,
    pub current: Version,
    pub dir: H::Dir,
    pub(crate) blobs: H::Dir,
    pub(crate) head: Head,
    pub(crate) hashes: Hashes,
    _lock: Lock<H>,
}

impl<H: Host> Project<H> {
    pub(crate) fn open(dir: H::Dir, outside_film: Option<H::Dir>) -> Result<Self> {
        let _lock = dir.lock(crate::layout::LOCK, Sharing::Exclusive, LOCK_WAIT)?;
        // Someone may have deleted a whole folder by hand. For the film that is a direct edit like any other.
        let folder = |path| {
            optional(dir.folder(path))?.map_or_else(|| dir.make_folder(path).and_then(|()| dir.folder(path)), Ok)
        };
        let (film, blobs) = (outside_film.map_or_else(|| folder(FILM), Ok)?, folder(BLOBS)?);
        journal::recover(&dir, &film, STAGE)?;
        let head: Head = record::read(&dir, HEAD)?;
        let (about, current) = (record::read(&dir, ABOUT)?, record::read(&dir, &Version::path(head.version))?);
        let mut project = Self { about, film, current, hashes: Hashes::load(&dir), dir, blobs, head, _lock };
        project.refresh()?;
        Ok(project)
    }

    /// Makes a version of any change in the folder. While a conflict stands, only a restore does that.
    pub fn refresh(&mut self) -> Result<()> {
        if self.conflict().is_some() { Ok(()) } else { self.capture(VersionSource::DirectEdit) }
    }

    /// The absolute path of something in the project's folder.
    pub fn location(&self, path: &str) -> String {
        format!("{}/{path}", self.dir.location())
    }

    pub fn conflict(&self) -> Option<&Conflict> {
        self.head.conflict.as_ref()
    }

    /// Fails while a conflict stands.
    pub fn check_writable(&self) -> Result<()> {
        let Some(conflict) = self.conflict() else { return Ok(()) };
        let copies = self.location(&conflict.copies);
        let message = format!(
            "files were changed by something else while a save was being applied, so nothing will be overwritten. Copies are in {copies}. Call motion_restore_version with the version to go on from; it first saves the folder's content as a version."
        );
        let error = Code::RecoveryConflict.with(message).with_paths("paths", &conflict.paths).with("copies", copies);
        Err(self.with_current(error))
    }

    fn with_current(&self, error: Error) -> Error {
        let Version { id, revision, number, .. } = &self.current;
        error
            .with("currentVersionId", id.as_str())
            .with("currentRevision", revision.as_str())
            .with("currentVersionNumber", *number)
    }

    /// Fails unless whichever of the two is given is current.
    pub fn expect(&self, revision: Option<&str>, version_id: Option<&str>) -> Result<()> {
        if revision.is_none_or(|given| given == self.current.revision)
            && version_id.is_none_or(|given| given == self.current.id)
        {
            return Ok(());
        }
        let number = self.current.number;
        let message = format!(
            "the project is now at v{number}. Read what changed, then retry with currentRevision and currentVersionId."
        );
        let error = self.with_current(Code::VersionConflict.with(message));
        let by_id = version_id.map(|id| self.find_version(id)).transpose()?.flatten();
        let base = by_id.filter(|base| base.id != self.current.id).or_else(|| self.recent_version_with(revision?));
        Err(match base {
            Some(base) => error
                .with_paths("changedPaths", &base.changed_paths(&self.current.files))
                .with("requirementsChanged", base.requirements != self.current.requirements),
            None => error.with_paths("changedPaths", &[]).with("baseUnknown", true),
        })
    }

    /// A revision has no index, and a caller's is seldom far behind.
    fn recent_version_with(&self, revision: &str) -> Option<Version> {
        let recent = (1..=self.current.number).rev().take(50);
        recent.filter_map(|number| self.version(number).ok()).find(|version| version.revision == revision)
    }

    pub fn version(&self, number: u32) -> Result<Version> {
        if number == self.current.number {
            Ok(self.current.clone())
        } else {
            record::read(&self.dir, &Version::path(number))
        }
    }

    fn find_version(&self, id: &str) -> Result<Option<Version>> {
        let number = number_in(id).filter(|number| (1..=self.current.number).contains(number));
        Ok(number.map(|number| self.version(number)).transpose()?.filter(|version| version.id == id))
    }

    pub fn version_by_id(&self, id: &str) -> Result<Version> {
        let message = || format!("this project has no version {id}. motion_list_versions lists them.");
        self.find_version(id)?.ok_or_else(|| Code::VersionNotFound.with(message()))
    }

    /// Newest first.
    pub fn versions(&self, cursor: Option<&str>) -> Result<Page<Version>> {
        let cursor_at = |number| self.version(number).map(|version| cursor::issue(number, &version.id, ""));
        let newest = match cursor.map(|cursor| (cursor, cursor::number(cursor))) {
            None => self.current.number,
            Some((cursor, Some(number)))
                if (1..=self.current.number).contains(&number) && cursor_at(number)? == cursor =>
            {
                number
            }
            Some(_) => return Err(cursor::unknown()),
        };
        let items =
            (1..=newest).rev().take(PAGE_SIZE).map(|number| self.version(number)).collect::<Result<Vec<_>>>()?;
        let next = newest - items.len() as u32;
        Ok(Page { items, next_cursor: (next > 0).then(|| cursor_at(next)).transpose()? })
    }

    /// The paths of a version whose stored bytes are missing or wrong.
    pub fn unavailable_files(&mut self, version: &Version) -> Vec<String> {
        version.files.iter().filter(|(_, blob)| !self.is_stored(blob)).map(|(path, _)| path.clone()).collect()
    }

    pub fn is_stored(&mut self, blob: &Blob) -> bool {
        self.hashes.is_intact::<H>(&self.blobs, blob)
    }

    /// The first result of a request, if it was made before.
    pub fn replay<T: DeserializeOwned>(&self, request: &Request) -> Result<Option<T>> {
        request.replay(&self.dir, HISTORY).map_err(|error| match self.check_writable() {
            Err(conflict) if error.code == Code::RequestStateUnknown => Error { applied: error.applied, ..conflict },
            _ => error,
        })
    }

    pub fn begin(&self) -> Result<Batch<H>> {
        self.dir.make_folder(STAGE)?;
        Batch::begin(self.dir.folder(STAGE)?)
    }

    /// Commits a batch that holds a request's effect, together with its result.
    pub fn commit(&mut self, mut batch: Batch<H>, request: &Request, result: &impl Serialize) -> Result<()> {
        batch.put(journal::REQUEST, request.path(HISTORY), &request.entry(result))?;
        self.publish(batch)
    }

    /// Adds to a committed request's result what could only be known afterwards.
    pub fn amend(&self, request: &Request, result: &impl Serialize) -> Result<()> {
        record::replace(&self.dir, &request.path(HISTORY), &request.entry(result))
    }

    /// The head moves last, so a reader never meets a version whose files are not there.
    pub(crate) fn publish(&mut self, mut batch: Batch<H>) -> Result<()> {
        batch.put(journal::HEAD, HEAD.to_owned(), &self.head)?;
        batch.commit(&self.dir, &self.film)?;
        self.head = record::read(&self.dir, HEAD).map_err(Error::interrupted)?;
        Ok(())
    }
}

impl<H: Host> Drop for Project<H> {
    fn drop(&mut self) {
        self.hashes.store(&self.dir, &self.current.files);
    }
}
