//! The routes of the films' origin: each film's files and packages under its key, and the page runtime.

mod media;
mod proxies;

use crate::respond::{file_response, not_found, text_response};
use crate::shared::{Place, Shared};
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use axum::{Extension, Router};
use media::{Load, Media, PACKAGES};
use motionbox_files::Folder;
use motionbox_film::{
    Composition, MAX_SOURCE_BYTES, ORIGIN, Variables, decode, file_path, is_package_url, under_prefix,
};
use motionbox_packages::Answer as Fetched;
use motionbox_page::runtime::{self, Mode};
use motionbox_page::{Film, FilmFiles, Fonts};
use std::path::PathBuf;
use std::sync::Arc;

/// A piece of a file that a film's script has made, as base64.
const MAX_BODY_BYTES: usize = 5 << 20;

pub(crate) fn film_routes() -> Router<Arc<Shared>> {
    // By this the page knows that a name under `localhost` leads here, which only some browsers see to.
    let token = uuid::Uuid::new_v4().to_string();
    Router::new()
        .route("/.motionbox/token", get(async || ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], token)))
        .fallback(get(answer).post(answer))
        .layer(Extension(Arc::<Media>::default()))
}

enum Found {
    Made(Response),
    File(PathBuf),
}

/// Splits a URL's path into its first name and the rest.
fn key_of(path: &str) -> (&str, &str) {
    path.trim_start_matches('/').split_once('/').unwrap_or_default()
}

async fn answer(
    State(shared): State<Arc<Shared>>,
    Extension(media): Extension<Arc<Media>>,
    request: Request,
) -> Response {
    let url_path = request.uri().path().to_owned();
    if let Some(name) = url_path.strip_prefix(runtime::PREFIX) {
        // Each load asks for many of these. They never change, and the next server has another port.
        let kept = |text| ([(header::CACHE_CONTROL, "max-age=3600")], text_response(name, text)).into_response();
        return runtime::file(name).map_or_else(not_found, kept);
    }
    let Some(place) = shared.films.get(key_of(&url_path).0) else {
        return back_under_key(&shared, &request).map_or_else(not_found, IntoResponse::into_response);
    };
    let (head, body) = request.into_parts();
    let Ok(body) = to_bytes(body, MAX_BODY_BYTES).await else { return StatusCode::PAYLOAD_TOO_LARGE.into_response() };
    let request = Request::from_parts(head.clone(), Body::empty());
    let find = move || {
        let told = |name: &str| head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let ((key, rest), origin) = (key_of(&url_path), format!("http://{}", told("host")));
        let load = || {
            let (settings, composition) = (&shared.setup.settings, composition_of(&shared, &place)?);
            Some(Load { settings, folder: &place.0, composition, origin: &origin, key })
        };
        let (prefix, query) = (format!("/{key}/{PACKAGES}"), head.uri.query());
        match (rest.strip_prefix(&runtime::PREFIX[1..]), told("sec-fetch-dest"), told("sec-fetch-site")) {
            (Some(route @ ("length" | "still" | "samples" | "words" | "beats" | "made")), ..) => {
                Some(Found::Made(match media.answer(&load()?, route, query.unwrap_or_default(), body.into()) {
                    Ok((kind, bytes)) => ([(header::CONTENT_TYPE, kind)], bytes).into_response(),
                    Err(error) => (StatusCode::NOT_FOUND, error.message).into_response(),
                }))
            }
            _ if head.method == Method::POST => Some(Found::Made(StatusCode::METHOD_NOT_ALLOWED.into_response())),
            // The page plays the mix, and the film's own frame is silent.
            (_, "audio", "same-origin") => None,
            (_, "video", "same-origin") => media.playable(&load()?, &format!("{origin}{}", head.uri)).map(Found::File),
            (_, destination, _) => match rest.strip_prefix(PACKAGES) {
                Some(url) => {
                    let query = query.map(|query| format!("?{query}")).unwrap_or_default();
                    package(&shared, &format!("https://{url}{query}"), &prefix).map(Found::Made)
                }
                None => {
                    let path = file_path(&format!("{ORIGIN}/{rest}"))?;
                    own_file(&shared, &place, &path, Mode::Preview(&prefix), destination == "iframe")
                }
            },
        }
    };
    match tokio::task::spawn_blocking(find).await.ok().flatten() {
        Some(Found::Made(response)) => response,
        Some(Found::File(path)) => file_response(&path, request).await,
        None => not_found(),
    }
}

fn read<'a>(shared: &Shared, folder: &'a Folder, place: &'a Place) -> Option<Film<'a>> {
    let film = Film::read(folder, &place.1, shared.setup.settings.network, Variables::new());
    let film = film.and_then(|film| film.resized(place.2, None)).ok();
    film.inspect(|film| _ = shared.compositions.lock().insert(place.clone(), film.composition))
}

fn composition_of(shared: &Shared, place: &Place) -> Option<Composition> {
    let known = shared.compositions.lock().get(place).copied();
    known.or_else(|| Some(read(shared, &Folder::at(&place.0).ok()?, place)?.composition))
}

fn own_file(shared: &Shared, place: &Place, path: &str, mode: Mode<'_>, is_frame: bool) -> Option<Found> {
    let (folder, entry) = (Folder::at(&place.0).ok()?, place.1.as_str());
    let file = folder.find(path).ok()?;
    if path == entry {
        let film = read(shared, &folder, place)?;
        let page = film.entry_page(mode, &Fonts::fetch(&film.outline.families, &shared.packages())).ok()?;
        return Some(Found::Made(text_response("entry.html", page)));
    }
    let is_rewritten = runtime::is_rewritten(path) && file.size().ok()? <= MAX_SOURCE_BYTES;
    Some(match is_rewritten.then(|| composition_of(shared, place)).flatten() {
        Some(Composition { dialect, .. }) => {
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
