//! [`Summary`]: what a list shows of a project. It is read without a lock, and makes no version.

use crate::head::Head;
use crate::layout::{FILM, HEAD};
use crate::{EXPORTS, Job, JobState, Native, Store, Version, VersionSource, record, walk};
use motionbox_files::{Entry, Files, Folder};
use motionbox_model::{Result, sha256};
use std::time::UNIX_EPOCH;

/// How far back a job that was not cancelled is looked for.
const RECENT_JOBS: usize = 20;

#[derive(Debug, Clone)]
pub struct Summary {
    /// Of the film's last change, by a tool or in its folder.
    pub changed_ms: u64,
    /// Differs after each change to the film's files.
    pub stamp: String,
    pub export: Option<LastExport>,
}

/// The newest export that was not cancelled.
#[derive(Debug, Clone)]
pub struct LastExport {
    pub state: JobState,
    /// From 0 to 1.
    pub progress: f64,
    /// Whether it is of the film as it is now.
    pub is_current: bool,
}

impl Store<Native> {
    pub fn summary(&self, id: &str) -> Result<Summary> {
        let dir = self.project_dir(id)?;
        let head: Head = record::read(&dir, HEAD)?;
        let version: Version = record::read(&dir, &Version::path(head.version))?;
        let film = self.outside_film.clone().map_or_else(|| dir.folder(FILM), Ok)?;
        let files = walk(&film, usize::MAX)?.files;
        let saved_ms = version.created_at.parse().map_or(0, |time: jiff::Timestamp| time.as_millisecond() as u64);
        let written_ms = files.iter().map(|(path, entry)| written_ms(&film, path, entry)).max().unwrap_or(0);
        // A direct edit becomes a version whenever the project is next opened, which may be days later.
        let changed_ms =
            if version.source == VersionSource::DirectEdit { written_ms } else { written_ms.max(saved_ms) };
        let export = (1..=head.exports).rev().take(RECENT_JOBS).find_map(|number| {
            let job = Job::<Native>::open(dir.folder(&format!("{EXPORTS}/{number}")).ok()?).ok()?;
            let status = job.status().ok().filter(|status| status.state != JobState::Cancelled)?;
            let is_unchanged = files.len() == version.files.len() && written_ms <= saved_ms.max(job.record.created_ms);
            Some(LastExport {
                state: status.state,
                progress: status.progress.map_or(0.0, |progress| progress.fraction),
                is_current: job.record.revision == version.revision && is_unchanged,
            })
        });
        let stamps: Vec<_> = files.iter().map(|(path, entry)| (path, entry.size, entry.changed)).collect();
        Ok(Summary { changed_ms, stamp: sha256(record::bytes(&stamps))[..16].to_owned(), export })
    }
}

/// Its modification time, which a backup keeps, unless that lies after the last change that the system saw.
fn written_ms(film: &Folder, path: &str, entry: &Entry) -> u64 {
    let modified = film.path().join(path).symlink_metadata().and_then(|facts| facts.modified()).ok();
    let since = modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    since.map_or(0, |since| since.as_millis() as u64).min(entry.changed / 1_000_000)
}
