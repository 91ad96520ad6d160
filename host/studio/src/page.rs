//! The routes of the page's origin.

use crate::serve::{self, not_found};
use crate::{Shared, watch};
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::{Path, Query, Request, State, WebSocketUpgrade};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use motionbox_files::Folder;
use motionbox_film::file_url;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::json;
use std::sync::Arc;

pub(crate) const DEFAULT_ENTRY: &str = "index.html";

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/api/health", get(async |State(shared): State<Arc<Shared>>| Json(shared.health.clone())))
        .route("/preview/{key}", get(preview))
        .route("/preview/{key}/film", get(describe))
        .route("/preview/{key}/changes", get(changes))
        .route("/download/{key}/{name}", get(download))
        .route("/page/{name}", get(page_file))
        .fallback(async || not_found())
}

async fn page_file(Path(name): Path<String>) -> Response {
    match name.as_str() {
        "player.js" => serve::text(&name, include_str!("../page/player.js")),
        "preview.css" => serve::text(&name, include_str!("../page/preview.css")),
        "preview.js" => serve::text(&name, include_str!("../page/preview.js")),
        _ => not_found(),
    }
}

async fn preview(State(shared): State<Arc<Shared>>, Path(key): Path<String>) -> Response {
    shared
        .previews
        .get(&key)
        .map_or_else(not_found, |_| serve::text("preview.html", include_str!("../page/preview.html")))
}

#[derive(Deserialize)]
struct Choice {
    entry: Option<String>,
}

/// The film as it is now: its findings, and its URL unless one of them is an error.
async fn describe(
    State(shared): State<Arc<Shared>>,
    Path(key): Path<String>,
    Query(choice): Query<Choice>,
) -> Response {
    let describe = move || {
        let (path, title) = shared.previews.get(&key)?;
        let entry = choice.entry.unwrap_or_else(|| DEFAULT_ENTRY.to_owned());
        let report = motionbox_engine::lint(&Folder::at(&path).ok()?, &entry, shared.settings.network);
        let url =
            report.errors().next().is_none().then(|| {
                format!("{}/{}{}", shared.film_origin, shared.films.key((path, entry.clone())), file_url(&entry))
            });
        let (width, height) = report.composition.map(|composition| (composition.width, composition.height)).unzip();
        let findings: Vec<_> = report.findings.iter().take(100).collect();
        Some(Json(json!({ "title": title, "url": url, "width": width, "height": height, "findings": findings })))
    };
    tokio::task::spawn_blocking(describe).await.ok().flatten().map_or_else(not_found, IntoResponse::into_response)
}

async fn changes(
    State(shared): State<Arc<Shared>>,
    Path(key): Path<String>,
    socket: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    match shared.previews.get(&key) {
        Some((path, _)) => socket
            .map(|socket| socket.max_message_size(1024).on_upgrade(|page| watch::tell_changes(path, page)))
            .into_response(),
        None => not_found(),
    }
}

async fn download(
    State(shared): State<Arc<Shared>>,
    Path((key, name)): Path<(String, String)>,
    request: Request,
) -> Response {
    let Some(path) = shared.downloads.get(&key) else { return not_found() };
    let disposition = format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(&name, NON_ALPHANUMERIC));
    ([(header::CONTENT_DISPOSITION, disposition)], serve::file(&path, request).await).into_response()
}
