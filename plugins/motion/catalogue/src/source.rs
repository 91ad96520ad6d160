//! [`Source`]: the URL or the folder that `--catalog` names, and its cache.

use motion_common::Dir;
use motionbox_blocks::{base_url, in_url};
use motionbox_files::{Files, optional};
use motionbox_model::{Result, sha256};
use motionbox_sdk::{Fault, HostError, files, http};

pub(crate) struct Source {
    /// The URL of the templates' JSON file, or the folder's path.
    pub place: String,
    folder: Option<Dir>,
    /// This source's own.
    pub cache: Dir,
}

impl Source {
    pub fn configured() -> Result<Option<Self>> {
        let folder = optional(files::granted("catalogue-folder").map_err(Into::into))?.map(Dir);
        let Some(place) = http::endpoint("catalogue")?.or(folder.as_ref().map(Dir::location)) else { return Ok(None) };
        let (all, name) = (cache()?, sha256(&place));
        all.make_folder(&name)?;
        Ok(Some(Self { place, folder, cache: all.folder(&name)? }))
    }

    pub fn is_folder(&self) -> bool {
        self.folder.is_some()
    }

    /// Saves one of its files at `target` in the cache. With no path it is the templates' JSON file.
    pub fn get(
        &self,
        path: Option<&str>,
        etag: Option<&str>,
        target: &str,
        limit: u64,
    ) -> std::result::Result<Option<http::Download>, HostError> {
        let Some(Dir(folder)) = &self.folder else {
            let url = path.map_or(self.place.clone(), |path| format!("{}/{}", base_url(&self.place), in_url(path)));
            return http::get(&url, etag, &self.cache.0, target, limit);
        };
        let file = folder.open(path.unwrap_or("catalog.json")).map_err(|error| match error {
            HostError::NotFound(message) => HostError::Failed(Fault { code: "CATALOG_UNAVAILABLE".into(), message }),
            other => other,
        })?;
        Ok(Some(http::Download { content: self.cache.0.copy(&file, target, limit)?, etag: None }))
    }
}

pub(crate) fn cache() -> Result<Dir> {
    Ok(Dir(files::granted("catalogue")?))
}
