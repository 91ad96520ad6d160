//! The tool's result.

use motion_common::{DisplayView, Findings, Handoff};
use motionbox_project::ReviewRecord;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    pub project_id: String,
    #[serde(flatten)]
    pub opened: Option<Opened>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview_display: Option<DisplayView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<ReviewRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replayed: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    pub session_id: String,
    pub revision: String,
    pub current_version_id: String,
    pub current_version_number: u32,
    /// Null where nothing can serve it.
    pub preview_url: Option<String>,
    pub preflight: Preflight,
    pub selection_source: SelectionSource,
    /// Always false: presenting the URL is your part.
    pub opened_by_host: bool,
    pub preview_handoff: Handoff,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stills: Option<Vec<Still>>,
    /// The path of one PNG with all the stills, in order of time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contact_sheet: Option<String>,
    /// What looks wrong in the stills, or with check in the whole film: cut-off, covered or faint text, swapped fonts and missing glyphs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<Findings>,
}

#[derive(Serialize, JsonSchema)]
pub struct Preflight {
    pub passed: bool,
    #[serde(flatten)]
    pub findings: Findings,
}

#[derive(PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SelectionSource {
    Explicit,
    Session,
    Connection,
}

#[derive(Serialize, JsonSchema)]
pub struct Still {
    /// Of the frame that shows at the time asked for.
    pub time: f64,
    pub path: String,
}
