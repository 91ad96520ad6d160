//! The tool's arguments.

use motion_common::{Entry, Id, Presentation, RequestId, SizeText, Uuid};
use motionbox_project::{Review, Visibility};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Input {
    /// Default open.
    pub action: Option<Action>,
    /// Opening by id binds the project's session and this connection to it. Required for the record actions.
    pub project_id: Option<Uuid>,
    /// Without projectId, opens the project that this session is bound to. Without either, this connection's.
    pub session_id: Option<Uuid>,
    /// A compact page for a side panel.
    pub embedded: Option<bool>,
    pub presentation: Option<Presentation>,
    pub expected_revision: Option<Id>,
    pub expected_version_id: Option<Id>,
    /// Up to 12 times in seconds. Returns the paths of those frames as PNG, and of a contact sheet.
    #[schemars(length(max = 12), inner(range(min = 0)))]
    pub stills: Option<Vec<f64>>,
    /// With stills, also returns the contact sheet as an image. For when you cannot open a path.
    pub image: Option<bool>,
    /// Also play the whole film, and report its faults in page.
    pub check: Option<bool>,
    /// For stills and check, as in an export; so is size.
    pub variables: Option<serde_json::Map<String, serde_json::Value>>,
    pub size: Option<SizeText>,
    pub entry: Option<Entry>,
    /// Required for the record actions: 1-100 characters, the same on a retry.
    pub request_id: Option<RequestId>,
    /// Required for record_display.
    pub display: Option<Seen>,
    /// Required for record_review.
    pub review: Option<Review>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Open,
    RecordDisplay,
    RecordReview,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Seen {
    pub revision: Id,
    pub version_id: Id,
    /// The URL that this server gave for the project.
    pub preview_url: String,
    pub visibility: Visibility,
    /// Whether you checked that the page shows this version.
    pub content_verified: bool,
    /// What you saw. 1-4000 characters.
    #[schemars(length(min = 1, max = 4000))]
    pub evidence: String,
    #[schemars(length(max = 200))]
    pub host_status: Option<String>,
    #[schemars(length(max = 200))]
    pub host_tab_id: Option<String>,
}

pub const NAME: &str = "motion_open_preview";
