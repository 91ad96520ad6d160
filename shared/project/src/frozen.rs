//! [`Frozen`]: the files of the version that a job exports. Blobs never change, so nothing is copied.

use crate::layout::BLOBS;
use crate::{Job, Manifest, Native, Version, record};
use motionbox_files::{FileError, Files, Folder, OpenFile};
use motionbox_model::{Code, Result};

#[derive(Debug)]
pub struct Frozen {
    blobs: Folder,
    files: Manifest,
}

impl Frozen {
    /// Fails unless every file's stored bytes match their hash.
    pub fn of(job: &Job<Native>) -> Result<Self> {
        let project = Folder::at(&job.dir.path().join("../.."))?;
        let version: Version = record::read(&project, &Version::path(job.record.version_number))?;
        let blobs = project.folder(BLOBS)?;
        let is_intact = |hash: &str| blobs.digest(hash).is_ok_and(|found| found.sha256 == hash);
        if let Some((path, blob)) = version.files.iter().find(|(_, blob)| !is_intact(&blob.sha256)) {
            let place = format!("{}/{}", blobs.location(), blob.sha256);
            let message = format!(
                "the stored copy of {path} is missing or damaged. Copy the film's file to {place}, then export again."
            );
            return Err(Code::StoreDamaged.with(message));
        }
        Ok(Self { blobs, files: version.files })
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.files.keys()
    }

    pub fn open(&self, path: &str) -> motionbox_files::Result<OpenFile> {
        let blob =
            self.files.get(path).ok_or_else(|| FileError::NotFound("it is not in the exported version".into()))?;
        self.blobs.open(&blob.sha256)
    }
}
