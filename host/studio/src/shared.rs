//! [`Shared`]: what every route of a running Studio can reach.

use crate::key_table::KeyTable;
use include_dir::Dir;
use motionbox_engine::Settings;
use motionbox_film::Composition;
use motionbox_model::Size;
use motionbox_packages::Packages;
use motionbox_project::{Native, Store};
use parking_lot::Mutex;
use serde_json::{Map, Value};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use tokio::sync::watch;

pub type Outcome = Pin<Box<dyn Future<Output = motionbox_model::Result<Value>> + Send>>;

pub type CallTool = Box<dyn Fn(&'static str, Map<String, Value>) -> Outcome + Send + Sync>;

/// A film's folder, its entry file, and what it is laid out at if not its own size.
pub(crate) type Place = (PathBuf, String, Option<Size>);

pub struct Setup {
    /// What the health route answers.
    pub health: Value,
    pub settings: Settings,
    pub store: Store<Native>,
    /// The store's only project, if its film is a plain folder.
    pub folder_project: Option<String>,
    pub call_tool: CallTool,
    /// The built-in ones, a folder for each.
    pub templates: &'static Dir<'static>,
}

pub(crate) struct Shared {
    pub setup: Arc<Setup>,
    pub page_origin: String,
    pub film_origin: String,
    /// Where `/` leads, under `motionbox studio`.
    pub root: OnceLock<String>,
    /// A film's folder, or none for the list of projects.
    pub previews: KeyTable<Option<PathBuf>>,
    /// By a film's folder, as each was last given.
    pub titles: Mutex<HashMap<PathBuf, String>>,
    pub films: KeyTable<Place>,
    pub downloads: KeyTable<PathBuf>,
    /// Of each film, as its entry was last served.
    pub compositions: Mutex<HashMap<Place, Composition>>,
    /// By a film's folder.
    pub notices: watch::Sender<HashMap<PathBuf, Value>>,
    packages: Mutex<(Instant, Arc<Packages>)>,
}

impl Shared {
    pub fn new(setup: Arc<Setup>, page_origin: String, film_origin: String) -> Self {
        let (root, titles, compositions, notices) = Default::default();
        let packages = Mutex::new((Instant::now(), Arc::new(setup.settings.packages())));
        let (previews, films, downloads) = (KeyTable::new(), KeyTable::new(), KeyTable::new());
        Self {
            setup,
            page_origin,
            film_origin,
            root,
            previews,
            titles,
            films,
            downloads,
            compositions,
            notices,
            packages,
        }
    }

    /// A failed download is remembered for a while, so that each reload does not wait for it again.
    pub fn packages(&self) -> Arc<Packages> {
        let mut current = self.packages.lock();
        if current.0.elapsed() > Duration::from_secs(60) {
            *current = (Instant::now(), Arc::new(self.setup.settings.packages()));
        }
        Arc::clone(&current.1)
    }

    pub fn page_path(&self, film: Option<(&Path, &str)>) -> String {
        self.titles.lock().extend(film.map(|(path, title)| (path.to_owned(), title.to_owned())));
        format!("/preview/{}", self.previews.key(film.map(|(path, _)| path.to_owned())))
    }
}
