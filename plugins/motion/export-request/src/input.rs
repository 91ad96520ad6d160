//! The tool's arguments.

use motion_common::{Entry, Id, RequestId, SizeText, Uuid};
use motionbox_model::{Format, Quality, Sound, SubtitleFormat};
use motionbox_project::{Range, Review};
use schemars::JsonSchema;
use serde::Deserialize;

/// Those that only action request takes.
pub const ORDER_FIELDS: [&str; 19] = [
    "audio",
    "loudness",
    "captions",
    "quality",
    "format",
    "transparent",
    "fps",
    "range",
    "variables",
    "size",
    "scale",
    "blur",
    "maxMb",
    "poster",
    "sizes",
    "rows",
    "rowsPath",
    "entry",
    "outputPath",
];

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Input {
    /// Default request.
    pub action: Option<Action>,
    pub project_id: Uuid,
    pub request_id: RequestId,
    /// The current revision. Required for request.
    pub expected_revision: Option<Id>,
    /// The current versionId. Required for request.
    pub version_id: Option<Id>,
    /// required fails without audible sound; silent has no sound track. Default optional.
    pub audio: Option<Sound>,
    /// LUFS, from -40 to -6.
    #[schemars(range(min = -40, max = -6))]
    pub loudness: Option<f64>,
    /// Also writes a subtitle file.
    pub captions: Option<SubtitleFormat>,
    /// Default standard.
    pub quality: Option<Quality>,
    /// Default mp4. webm, mov and png (a ZIP of frames) keep alpha; gif has no sound.
    pub format: Option<Format>,
    /// true clears the page's background; false gives no alpha.
    pub transparent: Option<bool>,
    /// Frames a second, from 1 to 240, such as "60" or "30000/1001". Default the root's data-fps, else 30.
    #[schemars(length(min = 1, max = 20))]
    pub fps: Option<String>,
    pub range: Option<Range>,
    /// Values for the film's variables, by id.
    pub variables: Option<serde_json::Map<String, serde_json::Value>>,
    /// Lays the film out at another size, such as 1080x1920.
    pub size: Option<SizeText>,
    /// The same layout with this many times the pixels each way; 2 makes 1080p 4K.
    #[schemars(range(min = 1, max = 4))]
    pub scale: Option<u32>,
    /// Samples of motion blur, up to 64. 16 is usual.
    #[schemars(range(min = 2, max = 64))]
    pub blur: Option<u32>,
    /// Fits an mp4 or webm in so many megabytes.
    pub max_mb: Option<f64>,
    /// Also writes a JPEG of the frame at this time.
    pub poster: Option<f64>,
    /// A video for each of these sizes.
    pub sizes: Option<Vec<SizeText>>,
    /// A video for each of these sets of variables.
    pub rows: Option<Vec<serde_json::Map<String, serde_json::Value>>>,
    /// The same from a CSV or JSON file: project-relative, or absolute in a workspace.
    pub rows_path: Option<String>,
    pub entry: Option<Entry>,
    /// The absolute path of a new file in a workspace, which gets a copy. For rows, its name has {row} or a {column}.
    pub output_path: Option<String>,
    /// A completed job. Required for record_review.
    pub job_id: Option<Id>,
    /// Required for record_review.
    pub review: Option<Review>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Request,
    RecordReview,
}
