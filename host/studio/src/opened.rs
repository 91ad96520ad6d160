//! [`Opened`]: what the key in a request's path gives access to.

use crate::rejection::Rejection;
use crate::respond::GONE;
use crate::shared::Shared;
use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use motionbox_child::Run;
use motionbox_files::Folder;
use motionbox_model::{Code, Result};
use serde_json::{Map, Value};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    /// The data folder's list of projects.
    Home,
    Project,
    /// A plain folder with a history of its own.
    Folder,
    /// Any other folder that a tool asked to show. It can only be watched.
    View,
}

#[derive(Clone)]
pub(crate) struct Opened {
    pub shared: Arc<Shared>,
    pub kind: Kind,
    pub film: Option<PathBuf>,
    pub title: String,
    pub project: Option<String>,
}

impl FromRequestParts<Arc<Shared>> for Opened {
    type Rejection = Rejection;

    async fn from_request_parts(parts: &mut Parts, shared: &Arc<Shared>) -> std::result::Result<Self, Rejection> {
        let names = RawPathParams::from_request_parts(parts, shared).await.ok();
        let found = names.iter().flatten().next().and_then(|(_, key)| shared.previews.get(key));
        let film = found.ok_or_else(|| Code::NotFound.with(GONE))?;
        let setup = &shared.setup;
        let project = film.as_deref().and_then(|film| {
            let id = setup.folder_project.as_deref().or(film.parent()?.file_name()?.to_str())?;
            (Path::new(&setup.store.film_location(id)) == film).then(|| id.to_owned())
        });
        let kind = match (&film, &project) {
            (None, _) => Kind::Home,
            (_, None) => Kind::View,
            _ if setup.folder_project.is_some() => Kind::Folder,
            _ => Kind::Project,
        };
        // A project can be renamed by any process.
        let stored = project.as_deref().filter(|_| kind == Kind::Project).and_then(|id| setup.store.about(id).ok());
        let title = stored.map(|about| about.title).or_else(|| shared.titles.lock().get(film.as_ref()?).cloned());
        Ok(Self { shared: Arc::clone(shared), kind, film, title: title.unwrap_or_else(|| "motionbox".into()), project })
    }
}

impl Opened {
    /// The film's folder, with or without a project.
    pub fn folder(&self) -> Result<Folder> {
        Ok(Folder::at(self.film.as_deref().ok_or_else(|| Code::CapabilityDenied.with("this page has no film."))?)?)
    }

    /// The project's id, and its film.
    pub fn project(&self) -> Result<(&str, Folder)> {
        let found = self.project.as_deref().zip(self.film.as_deref());
        let (id, film) = found.ok_or_else(|| Code::CapabilityDenied.with("this page has no project."))?;
        Ok((id, Folder::at(film)?))
    }

    /// Fails unless this page may list and create projects.
    pub fn check_has_data_folder(&self) -> Result<()> {
        let has_one = [Kind::Home, Kind::Project].contains(&self.kind);
        has_one.then_some(()).ok_or_else(|| Code::CapabilityDenied.with("this page shows one folder, and no others."))
    }

    pub async fn call(&self, tool: &'static str, arguments: Value) -> Result<Value> {
        let arguments = if let Value::Object(fields) = arguments { fields } else { Map::new() };
        (self.shared.setup.call_tool)(tool, arguments).await
    }

    /// Does work that waits on the disk.
    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let opened = self.clone();
        tokio::task::spawn_blocking(move || work(&opened)).await.map_err(std::io::Error::other)?
    }
}

/// Ends the work when the page stops waiting for it.
pub(crate) struct Wanted(pub Run);

impl Drop for Wanted {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
