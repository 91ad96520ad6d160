//! The waveforms and lengths of a film's media, kept in the render cache.

use crate::opened::Opened;
use crate::rejection::Rejection;
use axum::extract::Query;
use motionbox_cache::key_of;
use motionbox_files::{Files, Folder};
use motionbox_media::probe;
use motionbox_model::Result;
use motionbox_page::{FilmFiles, Toolchain, media_seconds};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
pub(super) struct Choice {
    path: String,
}

/// What `work` finds out about a file, which is done again only when the file has changed.
fn cached<T: Serialize + DeserializeOwned>(
    opened: &Opened,
    (what, path): (&str, &str),
    work: impl FnOnce(&Toolchain, &Folder) -> Result<T>,
) -> Result<T> {
    let (film, settings) = (opened.folder()?, &opened.shared.setup.settings);
    let entry = film.stat(path).ok().flatten().map(|entry| (entry.size, entry.identity, entry.changed));
    let (key, cache) = (key_of(&(what, &opened.film, path, entry)), entry.and_then(|_| settings.cache()));
    if let Some(known) = cache.as_ref().and_then(|cache| cache.get(&key)) {
        return Ok(known.record);
    }
    let found = work(&settings.toolchain(None)?, &film)?;
    if let Some(cache) = cache {
        // A cache that cannot be written only costs time.
        let _ = cache.put(&key, &found, &[]);
    }
    Ok(found)
}

pub(super) fn seconds_of(opened: &Opened, path: &str) -> Option<f64> {
    let missing = || std::io::Error::other("it has no length").into();
    cached(opened, ("seconds", path), |tools, film| media_seconds(&tools.ffmpeg, film, path).ok_or_else(missing)).ok()
}

/// A byte for each peak, and none for a file without sound.
pub(super) async fn describe(
    opened: Opened,
    Query(Choice { path }): Query<Choice>,
) -> std::result::Result<Vec<u8>, Rejection> {
    let work = move |opened: &Opened| {
        cached(opened, ("peaks", &path), |tools, film| {
            let file = film.find(&path)?;
            let audio = probe(&tools.ffmpeg, &file, &path)?.audio;
            audio.map_or(Ok(Vec::new()), |audio| motionbox_sound::peaks(&tools.ffmpeg, &file, &path, &audio))
        })
    };
    Ok(opened.blocking(work).await?)
}
