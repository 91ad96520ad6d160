//! [`Home`]: where the history of a film's folder is kept.

use crate::data_folder::{Channel, DataFolder, PROJECTS};
use anyhow::{Context, Result, ensure};
use motionbox_files::{Files, Folder};
use motionbox_project::{Native, Store};
use std::path::Path;

/// In a plain folder: its versions, and the stills of `look`.
pub const HISTORY: &str = ".motionbox/history";
pub const LOOKS: &str = ".om/look";

pub fn film_folder(path: &Path) -> Result<Folder> {
    let path = std::path::absolute(path)?;
    ensure!(
        path.join("index.html").is_file(),
        "no index.html in {} — start a film with `motionbox new`",
        path.display()
    );
    Ok(Folder::at(&path)?)
}

pub struct Home {
    pub data: DataFolder,
    pub channel: Channel,
    pub project: String,
    /// The film, if it is a plain folder.
    pub outside_film: Option<Folder>,
}

impl Home {
    /// A project's film has its data folder. Any other folder gets one of its own, inside itself.
    pub fn of(film: &Folder) -> Result<Self> {
        if let Some((top, channel)) = DataFolder::around(film.path()) {
            let project = film.path().parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into();
            return Ok(Self { data: DataFolder::prepare(top, channel)?, channel, project, outside_film: None });
        }
        let adopt = || {
            film.make_folder(HISTORY)?;
            let (own, channel) = (film.folder(HISTORY)?, Channel::Folder);
            if own.stat(".gitignore")?.is_none() {
                own.write(".gitignore", b"*\n")?;
            }
            let data = DataFolder::prepare(own.path(), channel)?;
            let home = Self { data, channel, project: String::new(), outside_film: Some(film.clone()) };
            anyhow::Ok(Self { project: home.store()?.adopt(film)?, ..home })
        };
        adopt().with_context(|| format!("cannot keep a history in {}", film.path().display()))
    }

    /// As [`Self::of`], but it begins no history.
    pub fn existing(film: &Folder) -> Option<Self> {
        let exists = DataFolder::around(film.path()).is_some() || film.stat(HISTORY).is_ok_and(|found| found.is_some());
        exists.then(|| Self::of(film).ok())?
    }

    pub fn store(&self) -> Result<Store<Native>> {
        Ok(Store::new(self.data.0.folder(PROJECTS)?, self.outside_film.clone()))
    }

    /// Makes a version of what the folder holds, if that is new. Returns the film's title.
    pub fn save_version(&self) -> Result<String> {
        let title = self.store()?.open(&self.project)?.about.title.clone();
        Ok(self.outside_film.as_ref().map_or(title, motionbox_project::folder_name))
    }
}
