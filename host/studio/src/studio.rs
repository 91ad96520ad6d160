//! [`Studio`]: the server, and the URLs that it gives out.

use crate::api::DEFAULT_ENTRY;
use crate::exports::download_path;
use crate::listen::listen;
use crate::shared::{Setup, Shared};
use motionbox_files::{Folder, OpenFile};
use serde_json::Value;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use tokio::runtime::Handle;

/// Binds its ports on first need.
pub struct Studio {
    runtime: Handle,
    setup: Arc<Setup>,
    running: OnceLock<Option<Arc<Shared>>>,
}

impl Studio {
    pub fn new(runtime: Handle, setup: Setup) -> Self {
        Self { runtime, setup: Arc::new(setup), running: OnceLock::new() }
    }

    /// Starts on `port` or one of the next 19, with `/` leading to a film's page or to the list of projects.
    /// Returns the URL of `/`.
    pub fn open(&self, port: u16, film: Option<(&Path, &str)>, language: Option<&str>) -> std::io::Result<String> {
        let shared = listen(&self.runtime, Arc::clone(&self.setup), Some(port))?;
        shared
            .root
            .get_or_init(|| shared.page_path(film) + &language.map(|code| format!("?lang={code}")).unwrap_or_default());
        self.running.get_or_init(|| Some(Arc::clone(&shared)));
        Ok(format!("{}/", shared.page_origin))
    }

    fn running(&self) -> Option<&Shared> {
        let start = || {
            listen(&self.runtime, Arc::clone(&self.setup), None)
                .inspect_err(|error| eprintln!("motionbox: no previews: {error}"))
                .ok()
        };
        self.running.get_or_init(start).as_deref()
    }

    /// None if no port can be bound.
    pub fn preview_url(&self, film: &Folder, title: &str, entry: &str, embedded: bool) -> Option<String> {
        let shared = self.running()?;
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        query.extend_pairs((entry != DEFAULT_ENTRY).then_some(("entry", entry)));
        let query = query.extend_pairs(embedded.then_some(("embedded", "1"))).finish();
        let path = shared.page_path(Some((film.path(), title)));
        Some(format!("{}{path}{}{query}", shared.page_origin, if query.is_empty() { "" } else { "?" }))
    }

    /// Has the film's pages show an error object, or stop showing it.
    pub fn tell(&self, film: &Folder, notice: Option<Value>) {
        let Some(Some(shared)) = self.running.get() else { return };
        shared.notices.send_modify(|notices| match notice {
            Some(mut notice) => {
                notice["id"] = uuid::Uuid::new_v4().to_string().into();
                notices.insert(film.path().to_owned(), notice);
            }
            None => _ = notices.remove(film.path()),
        });
    }

    pub fn download_url(&self, file: &OpenFile, name: &str) -> Option<String> {
        let shared = self.running()?;
        Some(shared.page_origin.clone() + &download_path(shared, file, name))
    }
}
