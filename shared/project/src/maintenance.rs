//! Disk use, collecting garbage, and renaming and removing a project.

use crate::ids::is_uuid;
use crate::layout::{ABOUT, BLOBS, FILM, HISTORY, LOCK_WAIT};
use crate::store::STAGE;
use crate::{About, Batch, EXPORTS, Ended, Job, Native, STILLS, Store, record, walk};
use motionbox_files::{Files, Folder, Kind, Rename, Sharing, join, optional};
use motionbox_model::{Error, Result};
use std::collections::HashSet;

const MAX_TITLE_CHARACTERS: usize = 100;

/// In bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Usage {
    pub film: u64,
    pub history: u64,
    pub exports: u64,
    pub stills: u64,
}

impl Usage {
    /// The bytes of the files under a folder, which may be missing.
    pub fn of_folder(dir: &Folder, path: &str) -> Result<u64> {
        let entries = optional(dir.list(path))?.unwrap_or_default();
        let size = |entry: &motionbox_files::Entry| match entry.kind {
            Kind::Folder => Self::of_folder(dir, &join(path, &entry.name)),
            Kind::File => Ok(entry.size),
            Kind::Other => Ok(0),
        };
        entries.iter().map(size).sum()
    }
}

/// Removes the files in a folder that `is_garbage` picks by name, and returns their bytes.
fn sweep(dir: &Folder, path: &str, is_garbage: impl Fn(&str) -> bool) -> Result<u64> {
    let entries = optional(dir.list(path))?.unwrap_or_default();
    let garbage = entries.iter().filter(|entry| entry.kind == Kind::File && is_garbage(&entry.name));
    Ok(garbage
        .map(|entry| dir.remove(&join(path, &entry.name)).map(|()| entry.size))
        .sum::<motionbox_files::Result<u64>>()?)
}

fn is_draft(name: &str) -> bool {
    name.ends_with(".partial") || name.ends_with(".draft")
}

impl Store<Native> {
    pub fn project_ids(&self) -> Result<Vec<String>> {
        let _lock = self.lock_index()?;
        Ok(self.dir.list("")?.into_iter().map(|entry| entry.name).filter(|name| is_uuid(name)).collect())
    }

    pub fn about(&self, id: &str) -> Result<About> {
        record::read(&self.project_dir(id)?, ABOUT)
    }

    pub fn rename(&self, id: &str, title: &str) -> Result<()> {
        let title = title.trim().to_owned();
        if !(1..=MAX_TITLE_CHARACTERS).contains(&title.chars().count()) {
            return Err(Error::invalid(
                "title",
                &format!("needs a word, and at most {MAX_TITLE_CHARACTERS} characters."),
            ));
        }
        let dir = self.project_dir(id)?;
        let _lock = dir.lock(crate::layout::LOCK, Sharing::Exclusive, LOCK_WAIT)?;
        record::replace(&dir, ABOUT, &About { title, ..self.about(id)? })
    }

    /// The project's folder of stills that is called `name`. It may be emptied at any time.
    pub fn stills(&self, id: &str, name: &str) -> Result<Folder> {
        let (dir, path) = (self.project_dir(id)?, join(STILLS, name));
        Ok(optional(dir.folder(&path))?.map_or_else(|| dir.make_folder(&path).and_then(|()| dir.folder(&path)), Ok)?)
    }

    pub fn usage(&self, id: &str) -> Result<Usage> {
        let dir = self.project_dir(id)?;
        let size = |path| Usage::of_folder(&dir, path);
        let outside = self.outside_film.as_ref().map(|film| walk(film, usize::MAX)).transpose()?;
        let film = outside.map_or_else(|| size(FILM), |all| Ok(all.files.iter().map(|(_, entry)| entry.size).sum()))?;
        Ok(Usage { film, history: size(HISTORY)?, exports: size(EXPORTS)?, stills: size(STILLS)? })
    }

    /// Drops a project's stills, leftovers and unreferenced blobs, and returns the bytes freed.
    /// If any version cannot be read, it fails before it has dropped anything.
    pub fn collect_garbage(&self, id: &str) -> Result<u64> {
        let project = self.open(id)?;
        let mut wanted: HashSet<String> = project.assets()?.0.into_iter().map(|item| item.asset.sha256).collect();
        for number in 1..=project.current.number {
            wanted.extend(project.version(number)?.files.into_values().map(|blob| blob.sha256));
        }
        wanted.extend(project.disputed_blobs().map(|blob| blob.sha256.clone()));
        let dir = &project.dir;
        let mut freed = Usage::of_folder(dir, STILLS)? + sweep(dir, BLOBS, |name| !wanted.contains(name))?;
        dir.remove(STILLS)?;
        freed += sweep(dir, HISTORY, is_draft)? + sweep(dir, &format!("{HISTORY}/requests"), is_draft)?;
        for job in project.jobs(usize::MAX)?.0 {
            if let Some(outcome) = job.status()?.outcome {
                let is_kept = matches!(outcome.ended, Ended::Completed { .. });
                freed += sweep(&job.dir, "", |name| {
                    is_draft(name) || (!is_kept && [&*job.video_name(), Job::<Native>::SHEET].contains(&name))
                })?;
                if !is_kept {
                    freed += Usage::of_folder(&job.dir, Job::<Native>::VIDEOS)?;
                    job.dir.remove(Job::<Native>::VIDEOS)?;
                }
            }
        }
        Ok(freed)
    }

    /// Deletes a project with its history and exports. It is gone in one step, whatever its state.
    pub fn remove(&self, id: &str) -> Result<()> {
        let dir = self.project_dir(id)?;
        let _project_lock = dir.lock(crate::layout::LOCK, Sharing::Exclusive, LOCK_WAIT)?;
        let index_lock = self.lock_index()?;
        if let Some(job) = self.unfinished_jobs()?.iter().find(|job| job.record.project_id == id) {
            return Err(Self::busy(job, "the project is exporting"));
        }
        let about = record::read::<About>(&dir, ABOUT);
        // An uncommitted batch is removed when it is dropped, or after a crash by recovery.
        let bin = Batch::<Native>::begin(self.dir.folder(STAGE)?)?;
        self.dir.rename(id, &bin.dir, "project", Rename::IfAbsent)?;
        if let Ok(about) = about {
            self.dir.remove(&about.request)?;
        }
        drop(index_lock);
        Ok(self.dir.sync("")?)
    }
}
