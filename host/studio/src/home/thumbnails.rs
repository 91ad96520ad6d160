//! Each project's thumbnail: a frame of its film, drawn when a page asks and kept among its stills.

use crate::api::DEFAULT_ENTRY;
use crate::opened::Opened;
use crate::rejection::{Answer, Body, Rejection, parse};
use axum::extract::Query;
use axum::http::header;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use motionbox_browser::{Capture, Pool};
use motionbox_child::Scratch;
use motionbox_engine::Settings;
use motionbox_files::{Files, Folder, OpenFile};
use motionbox_film::Variables;
use motionbox_media::{probe, thumbnail};
use motionbox_model::{Code, Result};
use motionbox_page::{Film, Page, Prepared, Toolchain};
use motionbox_project::{Native, Store};
use serde::Deserialize;
use std::sync::Arc;
use tokio::sync::Mutex;

/// Among the stills. It holds one `STAMP.jpg`.
const FOLDER: &str = "thumbnail";
/// In pixels.
const SIDE: u32 = 480;
/// Only so much of a film is played for it.
const LONGEST_SECONDS: f64 = 10.0;
/// A film that hangs holds up the others for no longer.
const STALL_SECONDS: u64 = 30;

/// One browser, which draws one thumbnail at a time.
#[derive(Default)]
pub(super) struct Painter(Arc<Mutex<Pool>>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Choice {
    project_id: String,
}

/// The stamp of the film that a project's thumbnail shows.
pub(super) fn stamp(store: &Store<Native>, id: &str) -> Option<String> {
    let mut files = store.stills(id, FOLDER).ok()?.list("").ok()?;
    files.sort_by_key(|file| file.changed);
    files.iter().rev().find_map(|file| file.name.strip_suffix(".jpg").map(str::to_owned))
}

/// Gives the one that there is, however old.
pub(super) async fn serve(
    opened: Opened,
    Query(Choice { project_id: id }): Query<Choice>,
) -> std::result::Result<impl IntoResponse, Rejection> {
    opened.check_has_data_folder()?;
    let read = move |opened: &Opened| {
        let store = &opened.shared.setup.store;
        let stamp = stamp(store, &id).ok_or_else(|| Code::NotFound.with("the project has no thumbnail."))?;
        Ok(store.stills(&id, FOLDER)?.read(&format!("{stamp}.jpg"))?)
    };
    Ok(([(header::CONTENT_TYPE, "image/jpeg")], opened.blocking(read).await?))
}

/// Brings one up to date.
pub(super) async fn make(opened: Opened, Extension(painter): Extension<Arc<Painter>>, body: Body) -> Answer<()> {
    opened.check_has_data_folder()?;
    let Choice { project_id: id } = parse(body)?;
    let pool = Arc::clone(&painter.0).lock_owned().await;
    let renew = move |opened: &Opened| {
        let (store, settings) = (&opened.shared.setup.store, &opened.shared.setup.settings);
        let (old, new) = (stamp(store, &id), store.summary(&id)?.stamp);
        if old.as_ref() == Some(&new) {
            return Ok(());
        }
        let settings = Settings { stall_seconds: settings.stall_seconds.min(STALL_SECONDS), ..settings.clone() };
        let (tools, film) = (settings.toolchain(Some(&pool))?, Folder::at(store.film_location(&id).as_ref())?);
        let picture = fullest_frame(&tools, &film).and_then(|png| shrink(&tools, &png));
        pool.keep(&tools.launcher);
        let folder = store.stills(&id, FOLDER)?;
        folder.write(&format!("{new}.jpg"), &picture?)?;
        Ok(old.map_or(Ok(()), |old| folder.remove(&format!("{old}.jpg")))?)
    };
    Ok(Json(opened.blocking(renew).await?))
}

/// Of three frames, the one whose PNG is the largest, as a frame between scenes is often empty.
fn fullest_frame(tools: &Toolchain, files: &Folder) -> Result<Vec<u8>> {
    let film = Prepared::new(tools, Film::read(files, DEFAULT_ENTRY, tools.packages.network, Variables::new())?)?;
    let mut page = Page::start(&film, Capture::Screenshot)?;
    let video = page.load()?;
    let mut frames = [1, 2, 3].map(|part| video.frames.min(video.rate.frames_in(LONGEST_SECONDS)) * part / 4).to_vec();
    frames.dedup();
    let shots = frames.into_iter().map(|frame| page.show(frame).and_then(|_| page.tab.screenshot()));
    let shots = shots.collect::<Result<Vec<_>>>()?;
    page.release();
    Ok(shots.into_iter().max_by_key(Vec::len).unwrap_or_default())
}

fn shrink(tools: &Toolchain, png: &[u8]) -> Result<Vec<u8>> {
    let (scratch, name) = (Scratch::new()?, "frame.png");
    std::fs::write(scratch.path().join(name), png)?;
    let file = OpenFile::at(&scratch.path().join(name))?;
    let mut info = probe(&tools.ffmpeg, &file, name)?;
    // The frame is opaque, whatever its PNG could hold, so it becomes a JPEG.
    info.video.iter_mut().for_each(|video| video.has_alpha = false);
    Ok(thumbnail(&tools.ffmpeg, &file, name, &info, SIDE)?.1)
}
