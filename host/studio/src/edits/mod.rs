//! The person's changes to a film, each turned into a call of the tool that saves it.

use crate::opened::Opened;
use crate::rejection::{Answer, Body, parse};
use crate::shared::Shared;
use axum::Json;
use axum::Router;
use axum::routing::post;
use motionbox_files::Files;
use motionbox_model::{Code, Result};
use motionbox_project::paths;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::Arc;

const TIMING: [&str; 5] = ["data-start", "data-duration", "data-end", "data-media-start", "data-playback-start"];

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new().route("/edit", post(edit))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Edit {
    request_id: String,
    version_id: String,
    revision: String,
    summary: Option<String>,
    file: String,
    change: Change,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Change {
    Default { variable: String, value: Value },
    Timing { element: usize, attributes: BTreeMap<String, String> },
}

impl Edit {
    /// The file as the person saw it, with their change.
    fn content(&self, opened: &Opened) -> Result<String> {
        let project = opened.shared.setup.store.open(opened.project()?.0)?;
        project.expect(Some(&self.revision), Some(&self.version_id))?;
        let file = paths::text(&self.file)?;
        paths::check_source_size(project.current.files.get(file).map(|blob| (file, blob.size)))?;
        let html = String::from_utf8(project.film.read(file)?);
        let html =
            html.map_err(|_| Code::FileNotUtf8.with(format!("{file} is not UTF-8, so the Studio leaves it alone.")))?;
        let edited = match &self.change {
            Change::Default { variable, value } => motionbox_film::set_default(&html, variable, value),
            Change::Timing { attributes, .. } if attributes.keys().any(|name| !TIMING.contains(&name.as_str())) => {
                Err(format!("only {} can be set", TIMING.join(", ")))
            }
            Change::Timing { element, attributes } => motionbox_film::set_attributes(&html, *element, attributes),
        };
        edited.map_err(|cause| Code::InvalidArgument.with(format!("{file} cannot be changed: {cause}.")))
    }
}

async fn edit(opened: Opened, body: Body) -> Answer<Value> {
    let edit: Edit = parse(body)?;
    let (content, edit) = opened.blocking(move |opened| Ok((edit.content(opened)?, edit))).await?;
    let summary: String = edit.summary.as_deref().unwrap_or("Edited in the Studio").chars().take(300).collect();
    let arguments = json!({
        "projectId": opened.project, "requestId": edit.request_id, "expectedRevision": edit.revision,
        "expectedVersionId": edit.version_id, "summary": summary, "files": [{ "path": edit.file, "content": content }],
    });
    Ok(Json(opened.call("motion_edit_project", arguments).await?))
}
