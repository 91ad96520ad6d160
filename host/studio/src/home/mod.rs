//! The routes of the list of projects and the gallery of templates.

use crate::opened::Opened;
use crate::rejection::Answer;
use crate::shared::Shared;
use axum::Json;
use axum::Router;
use axum::extract::Query;
use axum::routing::get;
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new().route("/projects", get(projects)).route("/templates", get(templates))
}

#[derive(Deserialize)]
struct Paging {
    cursor: Option<String>,
    query: Option<String>,
}

async fn projects(opened: Opened, Query(Paging { cursor, query }): Query<Paging>) -> Answer<Value> {
    opened.check_has_data_folder()?;
    let list = move |Opened { shared, .. }: &Opened| {
        let [cursor, query] = [&cursor, &query].map(|text| text.as_deref().filter(|text| !text.is_empty()));
        let page = shared.setup.store.list(None, query, cursor)?;
        let projects = page.items.iter().map(|about| {
            let url = shared.page_path(Some((shared.setup.store.film_location(&about.id).as_ref(), &about.title)));
            json!({ "projectId": about.id, "title": about.title, "createdAt": about.created_at, "url": url })
        });
        Ok(json!({ "projects": projects.collect::<Vec<_>>(), "nextCursor": page.next_cursor }))
    };
    Ok(Json(opened.blocking(list).await?))
}

async fn templates(opened: Opened) -> Answer<Value> {
    opened.check_has_data_folder()?;
    let listed = opened.call("motion_list_templates", json!({})).await?;
    let index = tokio::fs::read_to_string(listed["indexPath"].as_str().unwrap_or_default()).await?;
    let templates: Vec<Value> = index.lines().flat_map(serde_json::from_str).collect();
    Ok(Json(json!({ "templates": templates, "warning": listed["warning"] })))
}
