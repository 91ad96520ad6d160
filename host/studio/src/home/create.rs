//! Making a project from the page, and taking that back when the person cancels.

use crate::opened::Opened;
use crate::rejection::{Answer, Body, parse};
use axum::{Extension, Json};
use motionbox_model::{Code, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::Arc;

/// By request. A cancellation can come before its request, during it or after it, and whichever ends second removes
/// the project.
#[derive(Default)]
pub(super) struct Attempts(Mutex<HashMap<String, Attempt>>);

#[derive(Clone, Default)]
struct Attempt {
    is_cancelled: bool,
    project: Option<String>,
}

impl Attempts {
    /// Gives whether the request is cancelled.
    async fn note(&self, opened: &Opened, request: String, change: impl FnOnce(&mut Attempt)) -> Result<bool> {
        let Attempt { is_cancelled, project } = {
            let mut all = self.0.lock();
            let attempt = all.entry(request).or_default();
            change(attempt);
            attempt.clone()
        };
        if let Some(id) = project.filter(|_| is_cancelled) {
            opened.blocking(move |opened| take_back(opened, &id)).await?;
        }
        Ok(is_cancelled)
    }
}

/// A project that someone has already worked on stays.
fn take_back(opened: &Opened, id: &str) -> Result<()> {
    let store = &opened.shared.setup.store;
    match store.open(id).map(|project| project.current.number) {
        Ok(1) => store.remove(id),
        Err(error) if error.code != Code::ProjectNotFound => Err(error),
        _ => Ok(()),
    }
}

/// Those arguments of `motion_create_project` that name nothing on the machine.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Order {
    request_id: String,
    project_type: String,
    title: String,
    requirements: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    template_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reference_video_id: Option<String>,
}

pub(super) async fn create(opened: Opened, Extension(attempts): Extension<Arc<Attempts>>, body: Body) -> Answer<Value> {
    opened.check_has_data_folder()?;
    let order: Order = parse(body)?;
    // It goes on if the page hangs up, since only its end tells whether there is a project to remove.
    let work = tokio::spawn(async move {
        let created = opened.call("motion_create_project", json!(order)).await?;
        let id = created["projectId"].as_str().map(str::to_owned);
        match attempts.note(&opened, order.request_id, |attempt| attempt.project = id).await? {
            true => Err(Code::Cancelled.with("the project was not wanted after all.")),
            false => Ok(json!({ "url": created["previewUrl"] })),
        }
    });
    Ok(Json(work.await.map_err(std::io::Error::other)??))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Cancellation {
    request_id: String,
}

pub(super) async fn cancel(opened: Opened, Extension(attempts): Extension<Arc<Attempts>>, body: Body) -> Answer<()> {
    opened.check_has_data_folder()?;
    let Cancellation { request_id } = parse(body)?;
    attempts.note(&opened, request_id, |attempt| attempt.is_cancelled = true).await?;
    Ok(Json(()))
}
