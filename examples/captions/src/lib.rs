//! Turns an SRT or WebVTT file into a caption sub-composition, and saves it as a new version of a project.
//!
//! It has no grant on the project store. It reads and saves by calling the server's own tools.

mod cues;
mod film;

use motionbox_sdk::{Annotations, Tool, ToolError, export_tool, files, ids, tools};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Input {
    project_id: String,
    /// The absolute path of an SRT or WebVTT file in a workspace, of at most 1 MiB.
    path: String,
    /// Seconds to add to every time. It may be negative.
    offset_seconds: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    revision: String,
    version_id: String,
    /// False if the film already had these captions.
    changed: bool,
    cues: usize,
    /// Those that lie wholly outside the film's time.
    cues_left_out: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Project {
    revision: String,
    current_version_id: String,
    file: Page,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    content: String,
    next_offset: Option<u64>,
}

#[derive(Deserialize)]
struct Saved {
    revision: String,
    changed: bool,
    version: Version,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Version {
    version_id: String,
}

pub struct Captions;
export_tool!(Captions);

impl Tool for Captions {
    const NAME: &str = "add_captions";
    const DESCRIPTION: &str = "Shows the cues of an SRT or WebVTT file over a project's film, and saves that as a new version. It writes captions.html, in place of any that is there, and mounts it in index.html. Calling it again is safe.";
    const ANNOTATIONS: Annotations = Annotations::ADDS;
    type Input = Input;
    type Output = Output;
    type Error = ToolError;

    fn grants() -> Value {
        json!({
            "arguments": { "/path": { "as": "file", "within": "workspace" } },
            "tools": [
                { "name": "motion_get_project", "arguments": { "projectId": true, "file": true, "include": true } },
                { "name": "motion_edit_project", "arguments": {
                    "projectId": true, "requestId": true, "expectedRevision": true, "expectedVersionId": true,
                    "summary": true, "files": true,
                } },
            ],
            "ids": true,
        })
    }

    fn run(Input { project_id, path, offset_seconds }: Input) -> Result<Output, ToolError> {
        let invalid = |cause: String| ToolError::new("INVALID_ARGUMENT", format!("{path}: {cause}."));
        let bytes = files::argument_file("/path")?.read(0, MAX_BYTES + 1)?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(ToolError::new("LIMIT_EXCEEDED", format!("{path} is larger than 1 MiB.")));
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            return Err(invalid("it is not Unicode text; save it as UTF-8".into()));
        }
        let all = cues::parse(&text).map_err(invalid)?;

        let read = json!({ "projectId": project_id, "file": { "path": "index.html" }, "include": [] });
        let Project { revision, current_version_id, file } = tools::call("motion_get_project", &read)?;
        if file.next_offset.is_some() {
            return Err(ToolError::new("LIMIT_EXCEEDED", "index.html is larger than 2 MiB."));
        }
        let (offset, length) = (offset_seconds.unwrap_or(0.0), film::length(&file.content)?);
        let shown: Vec<cues::Cue> = all.iter().filter_map(|cue| cue.within(offset, length)).collect();
        let end = shown.iter().map(|cue| cue.end).reduce(f64::max);
        let end = end.ok_or_else(|| invalid("it has no cue within the film's time".into()))?;

        let edit = json!({
            "projectId": project_id,
            "requestId": ids::random_uuid(),
            "expectedRevision": revision,
            "expectedVersionId": current_version_id,
            "summary": "Add captions",
            "files": [
                { "path": film::FILE, "content": film::composition(&shown) },
                { "path": "index.html", "content": film::mounted(&file.content, end)? },
            ],
        });
        let Saved { revision, changed, version: Version { version_id } } = tools::call("motion_edit_project", &edit)?;
        Ok(Output { revision, version_id, changed, cues: shown.len(), cues_left_out: all.len() - shown.len() })
    }
}
