//! The routes of the films' origin: each film's files under its key, and the page runtime.

use crate::Shared;
use crate::serve::{self, not_found};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use motionbox_engine::runtime::{self, Mode};
use motionbox_engine::{Film, FilmFiles};
use motionbox_files::Folder;
use motionbox_film::{ORIGIN, file_path};
use std::path::PathBuf;
use std::sync::Arc;

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new().fallback(get(answer))
}

enum Found {
    Entry(String),
    File(PathBuf),
}

/// Splits a URL's path into its first name and the rest.
fn key_of(path: &str) -> (&str, &str) {
    path.trim_start_matches('/').split_once('/').unwrap_or_default()
}

async fn answer(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let url_path = request.uri().path().to_owned();
    if let Some(name) = url_path.strip_prefix(runtime::PREFIX) {
        return runtime::file(name).map_or_else(not_found, |text| serve::text(name, text));
    }
    let (key, rest) = key_of(&url_path);
    let Some((folder, entry)) = shared.films.get(key) else {
        return back_under_key(&shared, &request).map_or_else(not_found, IntoResponse::into_response);
    };
    let path = file_path(&format!("{ORIGIN}/{rest}")).unwrap_or_default();
    let find = move || {
        let folder = Folder::at(&folder).ok()?;
        let file = folder.find(&path).ok()?;
        if path != entry {
            return Some(Found::File(file.location().to_owned()));
        }
        let composition = Film::read(&folder, &entry).ok()?.composition;
        Some(Found::Entry(runtime::entry_page(&file.read_range(0, u64::MAX).ok()?, &composition, Mode::Preview)))
    };
    match tokio::task::spawn_blocking(find).await.ok().flatten() {
        Some(Found::Entry(html)) => serve::text("entry.html", html),
        Some(Found::File(path)) => serve::file(&path, request).await,
        None => not_found(),
    }
}

/// In an export `/assets/a.png` is the film's own file. Here it has lost the key, which the referring page still has.
fn back_under_key(shared: &Shared, request: &Request) -> Option<Redirect> {
    let referrer = url::Url::parse(request.headers().get(header::REFERER)?.to_str().ok()?).ok()?;
    let key = key_of(referrer.path()).0;
    shared.films.get(key)?;
    Some(Redirect::temporary(&format!("/{key}{}", request.uri().path_and_query()?)))
}
