//! [`Journal`]: the steps of a committed batch, and recovery, which finishes them after a crash.
//!
//! A batch is only ever rolled forward. Every step is a rename of something already flushed, so it can be
//! repeated and needs no room for data.

use crate::head::{Conflict, Head};
use crate::layout::{BLOBS, LOCK};
use crate::{ledger, record};
use motionbox_files::{FileError, Files, Kind, Rename, Sharing, optional, split};
use motionbox_model::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::time::Duration;

const NAME: &str = "journal.json";
/// The staged names of a project's head and of a request's ledger entry.
pub(crate) const HEAD: &str = "head";
pub(crate) const REQUEST: &str = "request";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Journal {
    /// Moves from the batch to under the root, made before the film changes.
    pub first: Vec<(String, String)>,
    /// Removals come first, so a file can give way to a folder.
    pub film: Vec<Step>,
    /// Moves made after the film has changed. The last of them publishes the batch.
    pub last: Vec<(String, String)>,
}

/// One file of the film going from one hash to another. `None` is no file.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    pub path: String,
    /// Holds the new content before the step, and whatever was displaced after it.
    pub staged: String,
    pub old: Option<String>,
    pub new: Option<String>,
}

/// Finishes the committed batches in `stage`, and removes those that died uncommitted. The caller holds the lock.
pub(crate) fn recover<D: Files>(root: &D, film: &D, stage: &str) -> Result<()> {
    for entry in optional(root.list(stage))?.unwrap_or_default() {
        let path = format!("{stage}/{}", entry.name);
        // A batch that gives up removes itself without the lock, so it may be gone by now.
        if let Some(batch) = optional(root.folder(&path))? {
            match record::find::<Journal>(&batch, NAME)? {
                Some(journal) => {
                    journal.apply(root, film, &batch, true).map_err(motionbox_model::Error::interrupted)?
                }
                None => match batch.lock(LOCK, Sharing::Exclusive, Duration::ZERO) {
                    Ok(_) | Err(FileError::NotFound(_)) => {}
                    // Only a free lock proves that its owner has gone.
                    Err(_) => continue,
                },
            }
        }
        root.remove(&path)?;
    }
    Ok(())
}

/// The hash of what is at a path. A link or a device has one that matches no content.
fn content(dir: &impl Files, path: &str) -> Result<Option<String>> {
    match dir.stat(path).map(|entry| entry.map(|entry| entry.kind)) {
        Ok(None | Some(Kind::Folder)) => Ok(None),
        Ok(Some(Kind::File)) => Ok(optional(dir.digest(path))?.map(|digest| digest.sha256)),
        Ok(Some(Kind::Other)) | Err(FileError::Denied(_)) => Ok(Some(String::new())),
        Err(error) => Err(error.into()),
    }
}

impl Journal {
    /// The point of no return.
    pub fn write(&self, batch: &impl Files) -> Result<()> {
        record::replace(batch, NAME, self)
    }

    pub fn apply<D: Files>(&self, root: &D, film: &D, batch: &D, is_recovery: bool) -> Result<()> {
        if is_recovery && self.last.last().map(|(name, _)| batch.stat(name)).transpose()?.flatten().is_none() {
            return Ok(());
        }
        let mut touched = BTreeSet::new();
        let mut settle = |moves: &[(String, String)]| -> Result<()> {
            for (name, to) in moves {
                root.make_folder(split(to).0)?;
                if !is_recovery || batch.stat(name)?.is_some() {
                    batch.rename(name, root, to, Rename::Replace)?;
                }
                touched.insert(split(to).0.to_owned());
            }
            Ok(())
        };
        settle(&self.first)?;
        if !self.film.is_empty() {
            self.change_film(root, film, batch, is_recovery)?;
        }
        settle(&self.last)?;
        Ok(touched.iter().try_for_each(|folder| root.sync(folder))?)
    }

    fn change_film<D: Files>(&self, root: &D, film: &D, batch: &D, is_recovery: bool) -> Result<()> {
        let mut contested = Vec::new();
        for step in &self.film {
            if !step.apply(film, batch, is_recovery)? {
                contested.push(step);
            }
        }
        let with_parents =
            self.film.iter().flat_map(|step| step.path.match_indices('/').map(|(end, _)| &step.path[..end]));
        for folder in with_parents.chain([""]).collect::<BTreeSet<_>>() {
            match film.sync(folder) {
                Ok(()) | Err(FileError::NotFound(_) | FileError::Denied(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        if contested.is_empty() { Ok(()) } else { declare_conflict(root, film, batch, &contested) }
    }
}

impl Step {
    /// Returns false, leaving it in the film, if there is content that is neither the old nor the new.
    fn apply<D: Files>(&self, film: &D, batch: &D, is_recovery: bool) -> Result<bool> {
        let is_known = |found: &Option<String>| *found == self.old || *found == self.new;
        if is_recovery && !is_known(&content(film, &self.path)?) {
            return Ok(false);
        }
        if !is_recovery || content(batch, &self.staged)? == self.new {
            match self.exchange(film, batch) {
                Ok(()) => {}
                Err(FileError::NotFound(_) | FileError::Exists(_) | FileError::Denied(_)) => {
                    return Ok(content(film, &self.path)? == self.new);
                }
                Err(error) => return Err(error.into()),
            }
        }
        // Editors take no lock, so one may have saved between the scan and the swap.
        let displaced = content(batch, &self.staged)?;
        if displaced.is_some() && !is_known(&displaced) {
            film.make_folder(split(&self.path).0)?;
            batch.rename(
                &self.staged,
                film,
                &self.path,
                if self.new.is_some() { Rename::Swap } else { Rename::IfAbsent },
            )?;
            return Ok(false);
        }
        if self.new.is_none() {
            let mut folder = split(&self.path).0;
            while !folder.is_empty() && film.remove_if_empty(folder)? {
                folder = split(folder).0;
            }
        }
        Ok(true)
    }

    fn exchange<D: Files>(&self, film: &D, batch: &D) -> motionbox_files::Result<()> {
        let is_folder = film.stat(&self.path)?.is_some_and(|entry| entry.kind == Kind::Folder);
        if is_folder && !(self.old.is_none() && remove_empty_tree(film, &self.path)?) {
            return Err(FileError::Exists(self.path.clone()));
        }
        match (&self.old, &self.new) {
            (_, None) => film.rename(&self.path, batch, &self.staged, Rename::IfAbsent),
            (Some(_), Some(_)) => batch.rename(&self.staged, film, &self.path, Rename::Swap),
            (None, Some(_)) => {
                film.make_folder(split(&self.path).0)?;
                batch.rename(&self.staged, film, &self.path, Rename::IfAbsent)
            }
        }
    }
}

/// Says whether `path` held nothing but folders, and so is gone.
fn remove_empty_tree(film: &impl Files, path: &str) -> motionbox_files::Result<bool> {
    for entry in film.list(path)?.iter().filter(|entry| entry.kind == Kind::Folder) {
        remove_empty_tree(film, &format!("{path}/{}", entry.name))?;
    }
    film.remove_if_empty(path)
}

/// Keeps copies of all three contents, and marks the staged head and ledger entry before they are published.
fn declare_conflict<D: Files>(root: &D, film: &D, batch: &D, steps: &[&Step]) -> Result<()> {
    let mut head: Head = record::read(batch, HEAD)?;
    let copies = format!("history/conflicts/{}", head.version);
    for step in steps {
        let blob = |hash: &Option<String>| hash.as_ref().and_then(|hash| root.open(&format!("{BLOBS}/{hash}")).ok());
        for (side, file) in [("found", film.open(&step.path).ok()), ("old", blob(&step.old)), ("new", blob(&step.new))]
        {
            if let Some(file) = file {
                let copy = format!("{copies}/{side}/{}", step.path);
                root.make_folder(split(&copy).0)?;
                root.copy(&file, &copy, u64::MAX)?;
                root.sync(&copy)?;
            }
        }
    }
    if let Some(entry) = record::find::<ledger::Entry>(batch, REQUEST)? {
        record::replace(batch, REQUEST, &entry.unsettled())?;
    }
    head.conflict = Some(Conflict { paths: steps.iter().map(|step| step.path.clone()).collect(), copies });
    record::replace(batch, HEAD, &head)
}
