//! The routes of the page's origin, and those among them that serve files.

use crate::opened::Opened;
use crate::rejection::{MAX_JSON_BYTES, Rejection};
use crate::respond::{file_response, not_found, text_response};
use crate::shared::Shared;
use crate::{api, assets, comments, edits, exports, home, peer, sound, still, timeline, watch};
use axum::extract::{ConnectInfo, DefaultBodyLimit, Path, RawQuery, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use include_dir::{Dir, include_dir};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use std::net::SocketAddr;
use std::sync::{Arc, Once};

static FILES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/page");

pub(crate) fn page_routes() -> Router<Arc<Shared>> {
    let areas = [
        assets::routes(),
        comments::routes(),
        edits::routes(),
        exports::routes(),
        home::routes(),
        sound::routes(),
        still::routes(),
        timeline::routes(),
    ];
    Router::new()
        .route("/", get(root))
        .route("/api/health", get(health))
        .route("/page/{*name}", get(async |Path(name): Path<String>| own_file(&name)))
        .route("/download/{key}/{name}", get(download))
        .route("/preview/{key}", get(preview))
        .route("/preview/{key}/film", get(api::describe))
        .route("/preview/{key}/changes", get(watch::changes))
        .route("/preview/{key}/notice", get(api::notice))
        .route("/preview/{key}/tools/{name}", post(api::tool))
        .nest("/preview/{key}", areas.into_iter().fold(Router::new(), Router::merge))
        .fallback(async || not_found())
        .layer(DefaultBodyLimit::max(MAX_JSON_BYTES))
}

fn own_file(name: &str) -> Response {
    FILES.get_file(name).map_or_else(not_found, |file| text_response(name, file.contents()))
}

async fn preview(opened: std::result::Result<Opened, Rejection>) -> Response {
    opened.map_or_else(|_| not_found(), |_| text_response("preview.html", markup()))
}

/// `preview.html`, with each line `<!-- include FILE -->` replaced by that file.
fn markup() -> String {
    let text_of = |name: &str| FILES.get_file(name)?.contents_utf8();
    let included = |line: &str| text_of(line.trim().strip_prefix("<!-- include ")?.strip_suffix(" -->")?);
    text_of("preview.html")
        .unwrap_or_default()
        .split_inclusive('\n')
        .map(|line| included(line).unwrap_or(line))
        .collect()
}

async fn health(State(shared): State<Arc<Shared>>) -> Json<Value> {
    let mut health = shared.setup.health.clone();
    shared.root.get().inspect(|_| health["root"] = true.into());
    Json(health)
}

/// Gives out the key, so it answers only this user, and never a frame or a script.
async fn root(
    State(shared): State<Arc<Shared>>,
    ConnectInfo(client): ConnectInfo<SocketAddr>,
    RawQuery(query): RawQuery,
    headers: HeaderMap,
) -> Response {
    let Some(path) = shared.root.get() else { return not_found() };
    let is_embedded = headers.get("sec-fetch-dest").is_some_and(|destination| destination != "document");
    if is_embedded {
        return (StatusCode::FORBIDDEN, "Open this in a tab of its own.").into_response();
    }
    let port = shared.page_origin.rsplit(':').next().and_then(|port| port.parse().ok()).unwrap_or(0);
    if !tokio::task::spawn_blocking(move || peer::is_same_user(client, port)).await.unwrap_or(false) {
        // A browser outside a container or a virtual machine comes through a relay, which is not this user.
        static TOLD: Once = Once::new();
        TOLD.call_once(|| eprintln!("note: a visitor was refused. If that was you, open {}{path}", shared.page_origin));
        let advice =
            "Only the user who started the Studio can open this. Its terminal has another address for that user.";
        return (StatusCode::FORBIDDEN, advice).into_response();
    }
    // The page takes the first of two values, so the visitor's come before the command line's.
    let (page, own) = path.split_once('?').unwrap_or((path, ""));
    let query = [query.as_deref().unwrap_or_default(), own].join("&");
    Redirect::temporary(format!("{page}?{}", query.trim_matches('&')).trim_end_matches('?')).into_response()
}

async fn download(
    State(shared): State<Arc<Shared>>,
    Path((key, name)): Path<(String, String)>,
    request: Request,
) -> Response {
    let Some(path) = shared.downloads.get(&key) else { return not_found() };
    let disposition = format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(&name, NON_ALPHANUMERIC));
    ([(header::CONTENT_DISPOSITION, disposition)], file_response(&path, request).await).into_response()
}
