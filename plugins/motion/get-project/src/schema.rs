//! The tool's input and output.

use crate::comments::CommentView;
use crate::read::{FilePart, FileRange};
use motion_common::{AssetView, DisplayView, Id, Identity, JobView, ProjectFiles, Truncated, Uuid, VersionView};
use motionbox_project::{ProjectType, ReviewRecord, Source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Input {
    pub project_id: Option<Uuid>,
    /// Lists only this session's projects.
    pub session_id: Option<Uuid>,
    /// The nextCursor of the page before.
    pub cursor: Option<String>,
    /// Lists only projects whose title has these words, in any order, case or accents.
    #[schemars(length(max = 100))]
    pub query: Option<String>,
    /// Fails with VERSION_CONFLICT unless the project is still at this revision.
    pub expected_revision: Option<Id>,
    pub file: Option<FileRange>,
    /// Adds this job to the result.
    pub export_job_id: Option<Id>,
    /// Waits up to this long, at most 45, for that job to end or, with no job named, until a comment is open.
    #[schemars(range(min = 0, max = 45))]
    pub wait_seconds: Option<f64>,
    /// The parts to return. Default all. Ids, revision, file and job are always returned.
    pub include: Option<Vec<Part>>,
}

#[derive(PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Part {
    Project,
    Version,
    Requirements,
    Assets,
    Exports,
    Reviews,
    PreviewDisplay,
    Comments,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    #[serde(flatten)]
    pub listing: Option<Listing>,
    #[serde(flatten)]
    pub identity: Option<Identity>,
    /// While present, writes fail until motion_restore_version is called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recovery_conflict: Option<ConflictView>,
    /// What the person asked for in the Studio and is still open, oldest first. Answer with resolveComments in motion_edit_project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comments: Option<Vec<CommentView>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comments_truncated: Option<Truncated>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<JobView>,
    #[serde(flatten)]
    pub overview: Option<Overview>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<VersionView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requirements: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assets: Option<Vec<AssetView>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub assets_truncated: Option<Truncated>,
    /// Newest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exports: Option<Vec<JobView>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exports_truncated: Option<Truncated>,
    /// Newest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviews: Option<Vec<ReviewRecord>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reviews_truncated: Option<Truncated>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview_display: Option<DisplayView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<FilePart>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    pub projects: Vec<Listed>,
    pub has_more: bool,
    pub next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    pub project_id: String,
    pub session_id: String,
    pub title: String,
    pub project_type: ProjectType,
    pub created_at: String,
    pub directory: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub project: ProjectFiles,
    pub source: Source,
    /// Null where nothing can serve it.
    pub preview_url: Option<String>,
    pub creation_complete: bool,
    /// Always false: the server never judges a film finished.
    pub film_complete: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct ConflictView {
    pub paths: Vec<String>,
    /// The folder that has the found, old and new content of each.
    pub copies: String,
}
