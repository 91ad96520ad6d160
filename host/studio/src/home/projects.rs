//! Listing, renaming and removing the data folder's projects.

use super::follow::follow;
use super::thumbnails;
use crate::opened::{Kind, Opened};
use crate::rejection::{Answer, Body, Rejection, parse};
use crate::shared::Shared;
use axum::Json;
use axum::extract::{Query, WebSocketUpgrade};
use axum::response::Response;
use motionbox_cache::key_of;
use motionbox_model::{Code, Result};
use motionbox_project::{JobState, LastExport, Search, timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A project whose records are damaged lacks some of these. It is listed all the same, so that it can be removed.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    project_id: String,
    title: String,
    url: String,
    changed_at: Option<String>,
    /// Of the film as it is now.
    stamp: Option<String>,
    /// The stamp of the film that its thumbnail shows.
    thumbnail: Option<String>,
    export: Option<Export>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Export {
    state: JobState,
    percent: u32,
    is_current: bool,
}

/// The one that changed last comes first.
fn find(shared: &Shared, query: &str) -> Result<Vec<Listed>> {
    let (store, search) = (&shared.setup.store, Search::new(query));
    let describe = |id: String| {
        let title = match store.about(&id) {
            Err(error) if error.code == Code::ProjectNotFound => return None,
            about => about.map(|about| about.title).unwrap_or_default(),
        };
        let summary = search.finds(&title).then(|| store.summary(&id).ok())?;
        let export = summary.as_ref().and_then(|summary| summary.export.clone());
        let (changed_at, stamp) = summary.map(|found| (timestamp(found.changed_ms * 1_000_000), found.stamp)).unzip();
        Some(Listed {
            url: shared.page_path(Some((store.film_location(&id).as_ref(), &title))),
            thumbnail: thumbnails::stamp(store, &id),
            export: export.map(|LastExport { state, progress, is_current }| Export {
                state,
                percent: (progress * 100.0) as u32,
                is_current,
            }),
            project_id: id,
            title,
            changed_at,
            stamp,
        })
    };
    let mut found: Vec<Listed> = store.project_ids()?.into_iter().filter_map(describe).collect();
    found.sort_by(|one, other| other.changed_at.cmp(&one.changed_at));
    Ok(found)
}

#[derive(Deserialize)]
pub(super) struct Choice {
    #[serde(default)]
    query: String,
    limit: Option<usize>,
}

pub(super) async fn list(opened: Opened, Query(Choice { query, limit }): Query<Choice>) -> Answer<Value> {
    opened.check_has_data_folder()?;
    let found = opened.blocking(move |opened| find(&opened.shared, &query)).await?;
    let shown = &found[..found.len().min(limit.unwrap_or(usize::MAX))];
    Ok(Json(json!({ "projects": shown, "total": found.len() })))
}

/// Sends a message whenever the list would differ.
pub(super) async fn changes(opened: Opened, socket: WebSocketUpgrade) -> std::result::Result<Response, Rejection> {
    opened.check_has_data_folder()?;
    Ok(follow(socket, move || key_of(&find(&opened.shared, "").ok()).into()))
}

/// Sends the title of the page's own project, and whether it has been removed.
pub(super) async fn own_changes(opened: Opened, socket: WebSocketUpgrade) -> Response {
    follow(socket, move || {
        let id = opened.project.as_deref().filter(|_| opened.kind == Kind::Project);
        match id.map(|id| opened.shared.setup.store.about(id)) {
            Some(Ok(about)) => json!({ "title": about.title }),
            Some(Err(error)) if error.code == Code::ProjectNotFound => json!({ "isGone": true }),
            _ => json!({}),
        }
    })
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    project_id: String,
    #[serde(default)]
    title: String,
}

pub(super) async fn rename(opened: Opened, body: Body) -> Answer<()> {
    opened.check_has_data_folder()?;
    let Change { project_id, title } = parse(body)?;
    Ok(Json(opened.blocking(move |opened| opened.shared.setup.store.rename(&project_id, &title)).await?))
}

pub(super) async fn remove(opened: Opened, body: Body) -> Answer<()> {
    opened.check_has_data_folder()?;
    let Change { project_id, .. } = parse(body)?;
    Ok(Json(opened.blocking(move |opened| opened.shared.setup.store.remove(&project_id)).await?))
}
