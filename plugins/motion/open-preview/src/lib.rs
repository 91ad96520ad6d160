//! `motion_open_preview`.

mod open;
mod record;

use motion_common::{DisplayView, Entry, Failure, Id, Presentation, RequestId, Result, Uuid};
use motionbox_project::{Review, ReviewRecord};
use motionbox_sdk::{Annotations, Tool, export_tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Input {
    /// Default open.
    action: Option<Action>,
    /// Opening by id binds the project's session and this connection to it. Required for the record actions.
    project_id: Option<Uuid>,
    /// Without projectId, opens the project that this session is bound to. Without either, this connection's.
    session_id: Option<Uuid>,
    /// A compact page for a side panel.
    embedded: Option<bool>,
    presentation: Option<Presentation>,
    expected_revision: Option<Id>,
    expected_version_id: Option<Id>,
    /// Up to 12 times in seconds. Returns the paths of those frames as PNG, and of a contact sheet.
    #[schemars(length(max = 12), inner(range(min = 0)))]
    stills: Option<Vec<f64>>,
    /// With stills, also returns the contact sheet as an image. For when you cannot open a path.
    image: Option<bool>,
    /// Also play the whole film, and report its faults in page.
    check: Option<bool>,
    /// Values for stills and check, as in an export.
    variables: Option<serde_json::Map<String, serde_json::Value>>,
    entry: Option<Entry>,
    /// Required for the record actions: 1-100 characters, the same on a retry.
    request_id: Option<RequestId>,
    /// Required for record_display.
    display: Option<record::Seen>,
    /// Required for record_review.
    review: Option<Review>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Action {
    Open,
    RecordDisplay,
    RecordReview,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    project_id: String,
    #[serde(flatten)]
    opened: Option<open::Opened>,
    #[serde(skip_serializing_if = "Option::is_none")]
    preview_display: Option<DisplayView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<ReviewRecord>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replayed: Option<bool>,
}

pub struct OpenPreview;
export_tool!(OpenPreview);

impl Tool for OpenPreview {
    const NAME: &str = "motion_open_preview";
    const DESCRIPTION: &str = "Lints the film, and returns the URL of a live page that plays it and reloads on each save. It opens no browser: present the URL to the user. Pass stills to get frames as PNG files that you can look at. Action record_display stores what the host showed, and record_review stores a review by eye or ear.";
    const ANNOTATIONS: Annotations = Annotations::ADDS;
    type Input = Input;
    type Output = Output;
    type Error = Failure;

    fn run(input: Input) -> Result<Output> {
        match input.action.unwrap_or(Action::Open) {
            Action::Open => open::open(&input),
            Action::RecordDisplay => record::display(input),
            Action::RecordReview => record::review(input),
        }
    }
}
