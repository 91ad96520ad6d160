//! The routes of the films' origin: each film's files and packages under its key, and the page runtime.

use crate::respond::{file_response, not_found, text_response};
use crate::shared::Shared;
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use motionbox_files::Folder;
use motionbox_film::{MAX_SOURCE_BYTES, ORIGIN, Variables, decode, file_path, is_package_url, under_prefix};
use motionbox_packages::Answer as Fetched;
use motionbox_page::runtime::{self, Mode};
use motionbox_page::{Film, FilmFiles, Fonts};
use std::path::PathBuf;
use std::sync::Arc;

/// A person's browser cannot be intercepted, so package URLs are pointed here, under the film's key.
const PACKAGES: &str = ".motionbox/packages/";

pub(crate) fn film_routes() -> Router<Arc<Shared>> {
    Router::new().fallback(get(answer))
}

enum Found {
    Made(Response),
    File(PathBuf),
}

/// Splits a URL's path into its first name and the rest.
fn key_of(path: &str) -> (&str, &str) {
    path.trim_start_matches('/').split_once('/').unwrap_or_default()
}

async fn answer(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let url_path = request.uri().path().to_owned();
    if let Some(name) = url_path.strip_prefix(runtime::PREFIX) {
        return runtime::file(name).map_or_else(not_found, |text| text_response(name, text));
    }
    let (key, rest) = key_of(&url_path);
    let Some(place) = shared.films.get(key) else {
        return back_under_key(&shared, &request).map_or_else(not_found, IntoResponse::into_response);
    };
    let (prefix, rest) = (format!("/{key}/{PACKAGES}"), rest.to_owned());
    let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
    let is_frame = request.headers().get("sec-fetch-dest").is_some_and(|destination| destination == "iframe");
    let find = move || match rest.strip_prefix(PACKAGES) {
        Some(url) => package(&shared, &format!("https://{url}{query}"), &prefix).map(Found::Made),
        None => own_file(&shared, place, &file_path(&format!("{ORIGIN}/{rest}"))?, Mode::Preview(&prefix), is_frame),
    };
    match tokio::task::spawn_blocking(find).await.ok().flatten() {
        Some(Found::Made(response)) => response,
        Some(Found::File(path)) => file_response(&path, request).await,
        None => not_found(),
    }
}

fn own_file(shared: &Shared, place: (PathBuf, String), path: &str, mode: Mode<'_>, is_frame: bool) -> Option<Found> {
    let (folder, entry) = (Folder::at(&place.0).ok()?, place.1.as_str());
    let file = folder.find(path).ok()?;
    let read = || {
        let film = Film::read(&folder, entry, shared.setup.settings.network, Variables::new()).ok();
        film.inspect(|film| _ = shared.dialects.lock().insert(place.clone(), film.composition.dialect))
    };
    if path == entry {
        let film = read()?;
        let page = film.entry_page(mode, &Fonts::fetch(&film.outline.families, &shared.packages())).ok()?;
        return Some(Found::Made(text_response("entry.html", page)));
    }
    let known = shared.dialects.lock().get(&place).copied();
    let is_rewritten = runtime::is_rewritten(path) && file.size().ok()? <= MAX_SOURCE_BYTES;
    Some(match is_rewritten.then(|| known.or_else(|| Some(read()?.composition.dialect))).flatten() {
        Some(dialect) => {
            let bytes = file.read_range(0, MAX_SOURCE_BYTES).ok()?;
            Found::Made(text_response(path, runtime::served(&folder, dialect, path, bytes, mode, is_frame)))
        }
        None => Found::File(file.location().to_owned()),
    })
}

fn package(shared: &Shared, url: &str, prefix: &str) -> Option<Response> {
    url.parse().ok().filter(is_package_url)?;
    Some(match shared.packages().answer(url) {
        Ok(Fetched::Bytes { name, bytes }) if runtime::is_rewritten(&name) => {
            text_response(&name, under_prefix(&decode(&bytes).0, prefix))
        }
        Ok(Fetched::Bytes { name, bytes }) => text_response(&name, bytes),
        Ok(Fetched::Redirect(place)) => Redirect::temporary(&under_prefix(&place, prefix)).into_response(),
        Ok(Fetched::Download { .. }) => return None,
        Err(cause) => (StatusCode::BAD_GATEWAY, cause.to_string()).into_response(),
    })
}

/// In an export `/assets/a.png` is the film's own file. Here it has lost the key, which the referring page still has.
fn back_under_key(shared: &Shared, request: &Request) -> Option<Redirect> {
    let referrer = url::Url::parse(request.headers().get(header::REFERER)?.to_str().ok()?).ok()?;
    let key = key_of(referrer.path()).0;
    shared.films.get(key)?;
    Some(Redirect::temporary(&format!("/{key}{}", request.uri().path_and_query()?)))
}
