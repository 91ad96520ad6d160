//! The routes of a film's sound. The page plays the very mix that an export would have.

use crate::api::DEFAULT_ENTRY;
use crate::opened::{Opened, Wanted};
use crate::rejection::Answer;
use crate::respond::{file_response, not_found};
use crate::shared::Shared;
use axum::extract::{Path, Query, Request};
use axum::response::Response;
use axum::routing::get;
use axum::{Extension, Json, Router};
use motionbox_child::Scratch;
use motionbox_engine::soundtrack;
use motionbox_files::OpenFile;
use motionbox_film::Variables;
use motionbox_page::Film;
use parking_lot::Mutex;
use serde::Deserialize;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

const MIX: &str = "mix.flac";
/// Of each film: a page may hold a draft and a mix while the next are made.
const KEPT: usize = 4;

/// The film's folder, the mix's hash, and the folder that holds it. The newest is last.
type Mixes = Arc<Mutex<VecDeque<(Option<PathBuf>, String, Scratch)>>>;

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new().route("/sound", get(mix)).route("/sound/{hash}", get(play)).layer(Extension(Mixes::default()))
}

#[derive(Deserialize)]
struct Choice {
    entry: Option<String>,
    #[serde(default)]
    draft: bool,
}

/// Gives the hash of the film's mix as it is now, or null for a silent film.
async fn mix(
    opened: Opened,
    Extension(mixes): Extension<Mixes>,
    Query(choice): Query<Choice>,
) -> Answer<Option<String>> {
    let tools = opened.shared.setup.settings.toolchain(None)?;
    let _wanted = Wanted(tools.run.clone());
    let work = move |opened: &Opened| {
        let (folder, scratch) = (opened.folder()?, Scratch::new()?);
        let entry = choice.entry.as_deref().unwrap_or(DEFAULT_ENTRY);
        let film = Film::read(&folder, entry, opened.shared.setup.settings.network, Variables::new())?;
        if !soundtrack(&tools, film, choice.draft, &scratch.path().join(MIX))? {
            return Ok(None);
        }
        let hash = OpenFile::at(&scratch.path().join(MIX))?.digest()?.sha256;
        let mut mixes = mixes.lock();
        let own = |(film, ..): &&(_, _, _)| *film == opened.film;
        let oldest = mixes.iter().position(|mix| own(&mix)).filter(|_| mixes.iter().filter(own).count() >= KEPT);
        let same = mixes.iter().position(|mix| own(&mix) && mix.1 == hash);
        same.or(oldest).and_then(|at| mixes.remove(at));
        mixes.push_back((opened.film.clone(), hash.clone(), scratch));
        Ok(Some(hash))
    };
    Ok(Json(opened.blocking(work).await?))
}

async fn play(
    opened: Opened,
    Extension(mixes): Extension<Mixes>,
    Path((_, hash)): Path<(String, String)>,
    request: Request,
) -> Response {
    let found = mixes.lock().iter().find(|mix| mix.0 == opened.film && mix.1 == hash).map(|mix| mix.2.path().join(MIX));
    match found {
        Some(path) => file_response(&path, request).await,
        None => not_found(),
    }
}
