//! Saving an edit that was made to the version that the person saw, though the film may have moved on.

use crate::opened::Opened;
use motionbox_model::{Code, Result};
use motionbox_project::{Manifest, Merge, Native, Project, Role, Side, Version, paths};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Someone else may save between the merge and the tool's call.
const TRIES: usize = 3;
const SUMMARY_CHARACTERS: usize = 300;

/// What every edit says of itself.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Quote {
    pub request_id: String,
    pub version_id: String,
    pub revision: String,
    pub summary: Option<String>,
}

/// The version that the person saw.
pub(crate) struct Seen<'a> {
    pub(super) project: &'a Project<Native>,
    version: &'a Version,
}

impl<'a> Seen<'a> {
    pub fn current(project: &'a Project<Native>) -> Self {
        Self { project, version: &project.current }
    }

    pub fn files(&self) -> &Manifest {
        &self.version.files
    }

    pub fn text(&self, path: &str) -> Result<String> {
        let missing = || Code::FileNotFound.with(format!("the film has no file {path}."));
        let blob = self.files().get(paths::text(path)?).ok_or_else(missing)?;
        paths::check_editable(path, blob.size)?;
        let bytes = self.project.bytes(blob).ok_or_else(|| Project::<Native>::not_restorable(&[path.to_owned()]))?;
        String::from_utf8(bytes)
            .map_err(|_| Code::FileNotUtf8.with(format!("{path} is not UTF-8, so the Studio leaves it alone.")))
    }
}

/// A file's text before and after the person's edit.
struct Edited {
    path: String,
    before: String,
    after: String,
}

pub(crate) fn open(opened: &Opened) -> Result<Project<Native>> {
    opened.shared.setup.store.open(opened.project()?.0)
}

/// `change` gives the new text of each file, by path. It is a `VERSION_CONFLICT` only if a later change touches it.
pub(crate) async fn save(
    opened: &Opened,
    quote: Quote,
    change: impl FnOnce(&Seen) -> Result<BTreeMap<String, String>> + Send + 'static,
) -> Result<Value> {
    let edit = opened.blocking(move |opened| {
        let project = open(opened)?;
        let version = match project.version_by_id(&quote.version_id) {
            Ok(version) if version.revision == quote.revision => version,
            _ => project.expect(Some(&quote.revision), Some(&quote.version_id)).map(|()| project.current.clone())?,
        };
        let seen = Seen { project: &project, version: &version };
        let edited =
            change(&seen)?.into_iter().map(|(path, after)| Ok(Edited { before: seen.text(&path)?, path, after }));
        Ok(Arc::new((quote, edited.collect::<Result<Vec<_>>>()?)))
    });
    let (edit, mut tries) = (edit.await?, 0);
    loop {
        let edit = Arc::clone(&edit);
        let arguments = opened.blocking(move |opened| arguments(&open(opened)?, &edit.0, &edit.1)).await?;
        tries += 1;
        match opened.call("motion_edit_project", arguments).await {
            Err(error) if error.code == Code::VersionConflict && tries < TRIES => {}
            result => return result,
        }
    }
}

/// The call that makes the edit to the current version.
fn arguments(project: &Project<Native>, quote: &Quote, edited: &[Edited]) -> Result<Value> {
    let current = Seen::current(project);
    let merged = |Edited { path, before, after }: &Edited| {
        let merge = current.text(path).ok().map(|now| Merge::of(before, after, &now)).filter(Merge::is_clean);
        let touched = || Code::VersionConflict.with("a later change touches this one.");
        let merge = merge.ok_or_else(|| touched().with_paths("changedPaths", std::slice::from_ref(path)))?;
        Ok(json!({ "path": path, "content": merge.text(Side::Mine) }))
    };
    let summary = quote.summary.as_deref().unwrap_or("Edited in the Studio");
    Ok(json!({
        "projectId": project.about.id, "requestId": Role::Person.request_id(&quote.request_id),
        "expectedRevision": project.current.revision, "expectedVersionId": project.current.id,
        "summary": summary.chars().take(SUMMARY_CHARACTERS).collect::<String>(),
        "files": edited.iter().map(merged).collect::<Result<Vec<_>>>()?,
    }))
}
