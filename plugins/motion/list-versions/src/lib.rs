//! `motion_list_versions`.

use motion_common::{Uuid, VersionView, store};
use motionbox_model::{Error, Result};
use motionbox_project::PAGE_SIZE;
use motionbox_sdk::{Annotations, Tool, export_tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Input {
    project_id: Uuid,
    /// The nextCursor of the page before.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    project_id: String,
    revision: String,
    current_version_id: String,
    current_version_number: u32,
    /// Newest first.
    versions: Vec<VersionView>,
    page_size: usize,
    has_more: bool,
    next_cursor: Option<String>,
}

pub struct ListVersions;
export_tool!(ListVersions);

impl Tool for ListVersions {
    const NAME: &str = "motion_list_versions";
    const DESCRIPTION: &str =
        "Lists a project's versions, newest first, five a page. All are kept. Each says if it can be restored.";
    const ANNOTATIONS: Annotations = Annotations::READS;
    type Input = Input;
    type Output = Output;
    type Error = Error;

    fn run(input: Input) -> Result<Output> {
        let mut project = store()?.open(&input.project_id)?;
        let page = project.versions(input.cursor.as_deref())?;
        Ok(Output {
            versions: page.items.into_iter().map(|version| VersionView::of(&mut project, version)).collect(),
            project_id: project.about.id.clone(),
            revision: project.current.revision.clone(),
            current_version_id: project.current.id.clone(),
            current_version_number: project.current.number,
            page_size: PAGE_SIZE,
            has_more: page.next_cursor.is_some(),
            next_cursor: page.next_cursor,
        })
    }
}
