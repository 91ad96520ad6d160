//! What the page reads, and the tools that it may call as they are.

use crate::opened::{Kind, Opened};
use crate::rejection::{Answer, Body, parse};
use axum::Json;
use axum::extract::{Path, Query};
use motionbox_files::{Files, Folder};
use motionbox_film::{Variables, file_url};
use motionbox_model::{Code, Size};
use motionbox_page::lint;
use motionbox_project::{Job, next_output};
use serde::Deserialize;
use serde_json::{Map, Value, json};

pub(crate) const DEFAULT_ENTRY: &str = "index.html";
const CREATE: &str = "motion_create_project";
const EXPORT: &str = "motion_export_request";
const TOOLS: [&str; 6] =
    [CREATE, EXPORT, "motion_export_cancel", "motion_get_project", "motion_list_versions", "motion_restore_version"];
/// The page names no path of the machine.
const PATH_FIELDS: [&str; 3] = ["fromDirectory", "outputPath", "rowsPath"];

#[derive(Deserialize)]
pub(crate) struct Choice {
    entry: Option<String>,
    size: Option<Size>,
}

/// The film as it is now: its version, its findings, and its URL unless one of them is an error.
pub(crate) async fn describe(opened: Opened, Query(choice): Query<Choice>) -> Answer<Value> {
    let describe = move |Opened { shared, kind, film, title, project }: &Opened| {
        let Some(path) = film else {
            return Ok(json!({ "kind": kind, "title": title, "findings": [], "variables": [], "entries": [] }));
        };
        // It stays locked, so that no tool saves between the version and the lint.
        let opening = project.as_deref().map(|id| shared.setup.store.open(id)).transpose();
        let (project, error) = opening.map_or_else(|error| (None, Some(error.to_json())), |project| (project, None));
        let (files, entry) = (Folder::at(path)?, choice.entry.unwrap_or_else(|| DEFAULT_ENTRY.to_owned()));
        let report = lint(&files, &entry, shared.setup.settings.network, &Variables::new());
        let top = format!("{}/{}", shared.film_origin, shared.films.key((path.clone(), entry.clone(), choice.size)));
        let url = report.errors().next().is_none().then(|| format!("{top}{}", file_url(&entry)));
        let own_size = report.composition.map(|composition| composition.own_size);
        let (width, height) = choice.size.or(own_size).map(|size| (size.width, size.height)).unzip();
        let findings: Vec<_> = report.findings.iter().take(100).collect();
        let entries =
            files.list("")?.into_iter().map(|entry| entry.name).filter(|name| name.to_lowercase().ends_with(".html"));
        let error = error.or_else(|| project.as_ref()?.check_writable().err().map(|error| error.to_json()));
        let project = project.as_ref().map(|project| {
            let version = &project.current;
            json!({ "projectId": project.about.id, "versionId": version.id, "versionNumber": version.number, "revision": version.revision, "directory": path })
        });
        Ok(json!({
            "kind": kind, "title": title, "url": url, "width": width, "height": height, "ownSize": own_size, "findings": findings,
            "variables": report.outline.variables, "entries": entries.collect::<Vec<_>>(), "filesUrl": format!("{top}/"),
            "project": project, "projectError": error,
        }))
    };
    Ok(Json(opened.blocking(describe).await?))
}

pub(crate) async fn notice(opened: Opened) -> Json<Option<Value>> {
    Json(opened.film.as_ref().and_then(|film| opened.shared.notices.borrow().get(film).cloned()))
}

pub(crate) async fn tool(opened: Opened, Path((_, name)): Path<(String, String)>, body: Body) -> Answer<Value> {
    let mut arguments: Map<String, Value> = parse(body)?;
    let tool = TOOLS.into_iter().find(|tool| *tool == name);
    let tool = tool.ok_or_else(|| Code::McpToolNotExposed.with("the page may not call that tool."))?;
    if let Some(field) = PATH_FIELDS.iter().find(|field| arguments.contains_key(**field)) {
        return Err(Code::CapabilityDenied.with(format!("the page may not give {field}.")).into());
    }
    if tool == CREATE {
        opened.check_has_data_folder()?;
    } else {
        let (id, film) = opened.project()?;
        arguments.insert("projectId".into(), id.into());
        // `qa` and `share` look for a plain folder's videos in its out/.
        if tool == EXPORT && opened.kind == Kind::Folder && !arguments.contains_key("review") {
            let extension = arguments.get("format").and_then(Value::as_str).unwrap_or("mp4");
            // The files of the exports that wait are not there yet.
            let queue = opened.shared.setup.store.queue()?.into_iter().filter(Job::is_unfinished);
            let promised: Vec<String> = queue.filter_map(|job| job.record.order.output_path).collect();
            arguments.insert("outputPath".into(), json!(next_output(&film, extension, &promised)?));
        }
    }
    Ok(Json(opened.call(tool, arguments.into()).await?))
}
