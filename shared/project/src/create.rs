//! Creating a project: it is built whole in a batch, and then moved into the store.

use crate::head::Head;
use crate::layout::{ABOUT, BLOBS, FILM, HEAD};
use crate::store::{INDEX, NEWEST, Place, STAGE, place_path, session_path};
use crate::{
    About, Batch, Blob, File, Host, Manifest, Request, Source, Store, Version, VersionSource, journal, record,
    timestamp,
};
use motionbox_files::{Files, Rename, split};
use motionbox_model::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeSet;

const PROJECT: &str = "project";

#[derive(Debug)]
pub struct NewProject {
    pub title: String,
    pub requirements: String,
    pub source: Source,
}

/// The files of a project to be. No lock is held while they are added.
pub struct Draft<H: Host> {
    batch: Batch<H>,
    pub files: Manifest,
}

impl<H: Host> Draft<H> {
    pub fn add_bytes(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        self.files.insert(path.to_owned(), self.batch.add_bytes(bytes)?);
        Ok(())
    }

    pub fn add_file(&mut self, path: &str, file: &File<H>, limit: u64) -> Result<Blob> {
        let blob = self.batch.add_file(file, limit)?;
        self.files.insert(path.to_owned(), blob.clone());
        Ok(blob)
    }

    /// Lays out and flushes the project's folder inside the batch.
    fn build(&self, about: &About, requirements: String, has_film: bool) -> Result<()> {
        let stage = &self.batch.dir;
        stage.make_folder(PROJECT)?;
        let dir = stage.folder(PROJECT)?;
        let mut written = BTreeSet::new();
        let mut place = |path: String| {
            written.extend(path.match_indices('/').map(|(end, _)| path[..end].to_owned()).chain([path.clone()]));
            dir.make_folder(split(&path).0).map(|()| path)
        };
        for (path, blob) in self.files.iter().filter(|_| has_film) {
            dir.copy(&self.batch.open(blob)?, &place(format!("{FILM}/{path}"))?, u64::MAX)?;
        }
        for hash in &self.batch.blobs {
            stage.rename(hash, &dir, &place(format!("{BLOBS}/{hash}"))?, Rename::Replace)?;
        }
        let version = Version::new::<H>(1, VersionSource::Create, "Created".into(), requirements, self.files.clone());
        dir.write(&place(Version::path(1))?, &record::bytes(&version))?;
        dir.write(&place(HEAD.into())?, &record::bytes(&Head { version: 1, ..Head::default() }))?;
        dir.write(&place(ABOUT.into())?, &record::bytes(about))?;
        Ok(written.iter().map(String::as_str).chain([""]).try_for_each(|path| dir.sync(path))?)
    }
}

impl<H: Host> Store<H> {
    /// Makes a project of the files that `fill` adds, once for each request. `fill` is given the project's id.
    /// Returns what `fill` returned the first time, and whether this is a replay.
    pub fn create<T: Serialize + DeserializeOwned, E: From<motionbox_model::Error>>(
        &self,
        request: &Request,
        session_id: Option<&str>,
        fill: impl FnOnce(&str, &mut Draft<H>) -> std::result::Result<(NewProject, T), E>,
    ) -> std::result::Result<(T, bool), E> {
        let lock = self.lock_index()?;
        if let Some(first) = request.replay(&self.dir, INDEX)? {
            return Ok((first, true));
        }
        session_id.map(|id| self.newest_in_session(id)).transpose()?;
        let stage = self.dir.folder(STAGE).map_err(motionbox_model::Error::from)?;
        let mut draft = Draft { batch: Batch::begin(stage)?, files: Manifest::new() };
        drop(lock);

        let id = H::new_id();
        let (NewProject { title, requirements, source }, result) = fill(&id, &mut draft)?;
        let session_id = session_id.map_or_else(H::new_id, str::to_owned);
        let about =
            About { id, session_id, title, created_at: timestamp(H::now()), source, request: request.path(INDEX) };
        draft.build(&about, requirements, self.outside_film.is_none())?;
        Ok(self.publish(draft.batch, &about, request, result)?)
    }

    fn publish<T: Serialize + DeserializeOwned>(
        &self,
        mut batch: Batch<H>,
        about: &About,
        request: &Request,
        result: T,
    ) -> Result<(T, bool)> {
        let _lock = self.lock_index()?;
        // The same request may have come through another process meanwhile.
        if let Some(first) = request.replay(&self.dir, INDEX)? {
            return Ok((first, true));
        }
        let number = record::find::<u32>(&self.dir, NEWEST)?.unwrap_or(0) + 1;
        let session = session_path(&about.session_id);
        let place =
            Place { id: about.id.clone(), previous_in_session: record::find(&self.dir, &session)?.unwrap_or(0) };
        batch.keep(PROJECT, about.id.clone());
        batch.put("place", place_path(number), &place)?;
        batch.put("session", session, &number)?;
        batch.put(journal::REQUEST, about.request.clone(), &request.entry(&result))?;
        batch.put("newest", NEWEST.into(), &number)?;
        batch.commit(&self.dir, &self.dir)?;
        Ok((result, false))
    }
}
