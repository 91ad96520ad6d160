//! Undo, redo and restore, and what the page must ask the person.

use super::disputes;
use super::save::{Quote, open};
use crate::opened::Opened;
use crate::rejection::{Answer, Body, parse};
use axum::Json;
use motionbox_model::Result;
use motionbox_project::Role;
use serde::Deserialize;
use serde_json::{Value, json};

pub(super) async fn describe(opened: Opened) -> Answer<Value> {
    let describe = |opened: &Opened| {
        let project = open(opened)?;
        let current = &project.current;
        let unmerged = (current.role == Some(Role::Merge)).then(|| project.version(current.number - 1)).transpose()?;
        Ok(json!({
            "head": { "versionId": current.id, "versionNumber": current.number, "revision": current.revision },
            "canUndo": project.undo_target()?.is_some(), "canRedo": project.redo_target()?.is_some(),
            "unmergedVersionId": unmerged.map(|version| version.id), "disputes": disputes::describe(&project),
        }))
    };
    Ok(Json(opened.blocking(describe).await?))
}

#[derive(Deserialize)]
struct Restore {
    #[serde(flatten)]
    quote: Quote,
    /// `undo`, `redo`, or a version's id.
    to: String,
}

impl Restore {
    fn arguments(&self, opened: &Opened) -> Result<Option<Value>> {
        let (project, Quote { request_id, version_id, revision, .. }) = (open(opened)?, &self.quote);
        project.expect(Some(revision), Some(version_id))?;
        let (role, target) = match self.to.as_str() {
            "undo" => (Role::Undo, project.undo_target()?),
            "redo" => (Role::Redo, project.redo_target()?),
            id => (Role::Person, Some(project.version_by_id(id)?)),
        };
        Ok(target.map(|target| {
            json!({
                "projectId": project.about.id, "requestId": role.request_id(request_id), "versionId": target.id,
                "expectedRevision": revision, "expectedVersionId": version_id,
            })
        }))
    }
}

/// Answers null if there is nothing to undo or redo.
pub(super) async fn restore(opened: Opened, body: Body) -> Answer<Value> {
    let restore: Restore = parse(body)?;
    Ok(Json(match opened.blocking(move |opened| restore.arguments(opened)).await? {
        Some(arguments) => opened.call("motion_restore_version", arguments).await?,
        None => Value::Null,
    }))
}
