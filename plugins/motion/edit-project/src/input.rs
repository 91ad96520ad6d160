//! The tool's arguments.

use motion_common::{Id, Presentation, RequestId, Uuid};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Input {
    pub project_id: Uuid,
    pub request_id: RequestId,
    /// The revision that you last saw.
    pub expected_revision: Id,
    /// The versionId that you last saw.
    pub expected_version_id: Id,
    /// Whole text files: html, css, js, mjs, json, svg, md, txt, srt, vtt, csv or glsl.
    pub files: Option<Vec<WrittenFile>>,
    /// Applied in order, after files.
    pub replacements: Option<Vec<Replacement>>,
    /// New defaults for index.html's variables, by id.
    pub variables: Option<serde_json::Map<String, serde_json::Value>>,
    /// Moves or lengthens clips (seconds) with their captions, sound and animation. Later clips and the film's end follow a scene's length, unless ripple is false. A start and duration that keep the end trim the front. The root's id sets the film's length.
    pub retime: Option<Vec<Retime>>,
    pub delete_files: Option<Vec<String>>,
    /// At most 100 scripts or other files. For pictures, video and sound use motion_import_assets.
    pub copy_files: Option<Vec<CopiedFile>>,
    /// Names of blocks (scenes, transitions) in the template index. The result has the element that mounts each.
    #[schemars(length(min = 1))]
    pub add_blocks: Option<Vec<String>>,
    /// Answers at most 100 of the person's comments, with or without a change.
    #[schemars(length(max = 100))]
    pub resolve_comments: Option<Vec<Resolution>>,
    /// Replaces the requirements. 1-8000 characters.
    #[schemars(length(min = 1, max = 8000))]
    pub requirements: Option<String>,
    /// What changed, for the history. At most 300 characters.
    #[schemars(length(max = 300))]
    pub summary: Option<String>,
    pub presentation: Option<Presentation>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Resolution {
    pub id: Id,
    /// What you did, for the person to read.
    #[schemars(length(max = 8000))]
    pub note: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WrittenFile {
    /// Project-relative.
    pub path: String,
    pub content: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Replacement {
    pub path: String,
    /// Plain text that occurs exactly once.
    #[schemars(length(min = 1))]
    pub find: String,
    pub replace: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Retime {
    pub path: String,
    pub id: String,
    pub start: Option<f64>,
    pub duration: Option<f64>,
    pub ripple: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CopiedFile {
    pub path: String,
    /// Project-relative, or absolute in a workspace.
    pub source_path: String,
}
