//! [`Store`]: the projects of a data folder, their order and their sessions.

use crate::ids::is_uuid;
use crate::layout::{ABOUT, LOCK_WAIT};
use crate::{About, Host, Lock, PAGE_SIZE, Page, Project, Search, cursor, journal, record};
use motionbox_files::{Files, Sharing, optional};
use motionbox_model::{Code, Result};
use serde::{Deserialize, Serialize};

pub(crate) const INDEX: &str = ".index";
pub(crate) const STAGE: &str = ".index/stage";
/// The number of the newest project.
pub(crate) const NEWEST: &str = ".index/newest.json";

/// A project's place in the order of creation. A page of a list reads only the places that it shows.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Place {
    pub id: String,
    /// The number of the session's project before this one, or 0.
    pub previous_in_session: u32,
}

pub(crate) fn place_path(number: u32) -> String {
    format!("{INDEX}/order/{number}.json")
}

/// Holds the number of the session's newest project.
pub(crate) fn session_path(id: &str) -> String {
    format!("{INDEX}/sessions/{id}.json")
}

fn binding_path(session_id: &str) -> String {
    format!("{INDEX}/sessions/{session_id}.bound.json")
}

pub struct Store<H: Host> {
    pub(crate) dir: H::Dir,
    /// The film of the store's only project, where that is a plain folder.
    pub(crate) outside_film: Option<H::Dir>,
}

impl<H: Host> Store<H> {
    /// `dir` is the data folder's `projects`.
    pub fn new(dir: H::Dir, outside_film: Option<H::Dir>) -> Self {
        Self { dir, outside_film }
    }

    /// Whoever needs both takes a project's lock first.
    pub(crate) fn lock_index(&self) -> Result<Lock<H>> {
        self.dir.make_folder(STAGE)?;
        let lock = self.dir.lock(&format!("{INDEX}/lock"), Sharing::Exclusive, LOCK_WAIT)?;
        journal::recover(&self.dir, &self.dir, STAGE)?;
        Ok(lock)
    }

    pub(crate) fn project_dir(&self, id: &str) -> Result<H::Dir> {
        let dir = is_uuid(id).then(|| optional(self.dir.folder(id))).transpose()?.flatten();
        let message = || format!("there is no project {id}. motion_get_project with no projectId lists them.");
        dir.ok_or_else(|| Code::ProjectNotFound.with(message()))
    }

    pub fn open(&self, id: &str) -> Result<Project<H>> {
        Project::open(self.project_dir(id)?, self.outside_film.as_ref().map(|film| film.folder("")).transpose()?)
    }

    /// Differs after each change to a project's title, versions, exports or reviews.
    pub fn head_stamp(&self, id: &str) -> Option<motionbox_files::Entry> {
        let dir = self.project_dir(id).ok()?;
        [ABOUT, crate::layout::HEAD].iter().filter_map(|path| dir.stat(path).ok()?).max_by_key(|entry| entry.changed)
    }

    /// The absolute path of a project's film.
    pub fn film_location(&self, id: &str) -> String {
        let inside = || format!("{}/{id}/{}", self.dir.location(), crate::layout::FILM);
        self.outside_film.as_ref().map_or_else(inside, Files::location)
    }

    pub(crate) fn newest_in_session(&self, id: &str) -> Result<u32> {
        let newest = is_uuid(id).then(|| record::find(&self.dir, &session_path(id))).transpose()?.flatten();
        let message = || {
            format!("there is no session {id}. Use a sessionId that motion_create_project returned, or leave it out.")
        };
        newest.ok_or_else(|| Code::SessionNotFound.with(message()))
    }

    /// Newest created first. `query` is a [`Search`] of the titles.
    pub fn list(&self, session_id: Option<&str>, query: Option<&str>, cursor: Option<&str>) -> Result<Page<About>> {
        let _lock = self.lock_index()?;
        let filter = format!("{session_id:?} {query:?}");
        let search = Search::new(query.unwrap_or_default());
        let mut number = match session_id {
            Some(id) => self.newest_in_session(id)?,
            None => record::find(&self.dir, NEWEST)?.unwrap_or(0),
        };
        if let Some(cursor) = cursor {
            number = cursor::number(cursor).ok_or_else(cursor::unknown)?;
            let place = record::find::<Place>(&self.dir, &place_path(number))?;
            place.filter(|place| cursor::issue(number, &place.id, &filter) == cursor).ok_or_else(cursor::unknown)?;
        }
        let mut items = Vec::new();
        while number > 0 {
            let place: Place = record::read(&self.dir, &place_path(number))?;
            // A removed project keeps its place.
            let about = record::find::<About>(&self.dir, &format!("{}/{ABOUT}", place.id))?;
            if let Some(about) = about.filter(|about| search.finds(&about.title)) {
                if items.len() == PAGE_SIZE {
                    return Ok(Page { items, next_cursor: Some(cursor::issue(number, &place.id, &filter)) });
                }
                items.push(about);
            }
            number = if session_id.is_some() { place.previous_in_session } else { number - 1 };
        }
        Ok(Page { items, next_cursor: None })
    }

    /// Makes a project the one that its session's previews open.
    pub fn bind(&self, about: &About) -> Result<()> {
        let _lock = self.lock_index()?;
        record::replace(&self.dir, &binding_path(&about.session_id), &about.id)
    }

    pub fn bound_project(&self, session_id: &str) -> Result<Option<String>> {
        let _lock = self.lock_index()?;
        self.newest_in_session(session_id)?;
        record::find(&self.dir, &binding_path(session_id))
    }
}
