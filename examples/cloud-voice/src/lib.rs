//! Has a server speak a text, and imports the sound into a project. It asks as OpenAI's `audio/speech` is asked.
//!
//! It never sees the key, which the host adds. It can import only from its own scratch folder.

use motionbox_sdk::http::{self, Part, Request};
use motionbox_sdk::{Annotations, Applied, Tool, ToolError, export_tool, files, ids, progress, tools};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const FILE: &str = "speech";
const MAX_BYTES: u64 = 100_000_000;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Input {
    project_id: String,
    #[schemars(length(min = 1, max = 4096))]
    text: String,
    /// One of the server's voices.
    voice: String,
    /// One of the server's models. Default tts-1.
    model: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// Project-relative. Use it as the src of an <audio>.
    path: String,
}

pub struct CloudVoice;
export_tool!(CloudVoice);

impl Tool for CloudVoice {
    const NAME: &str = "cloud_voice";
    const DESCRIPTION: &str =
        "Speaks a text in a cloud voice, and saves the sound in a project's assets. Each text is paid for.";
    const ANNOTATIONS: Annotations = Annotations { idempotent_hint: false, open_world_hint: true, ..Annotations::ADDS };
    type Input = Input;
    type Output = Output;
    type Error = ToolError;

    fn grants() -> Value {
        json!({
            "http": [{ "endpoint": "api", "methods": ["POST"], "secret": "Authorization: Bearer {}" }],
            "tools": [
                { "name": "motion_get_project", "arguments": { "projectId": true, "include": [[]] } },
                { "name": "motion_import_assets", "arguments": { "projectId": true, "requestId": true, "items": true } },
            ],
            "scratch": true,
            "ids": true,
            "progress": true,
        })
    }

    fn limits() -> Value {
        json!({ "wallMs": 600_000, "jobAfterMs": 40_000 })
    }

    fn run(Input { project_id, text, voice, model }: Input) -> Result<Output, ToolError> {
        // Nothing is paid for a project that does not exist.
        tools::call::<Value>("motion_get_project", &json!({ "projectId": project_id, "include": [] }))?;
        let asked = json!({ "model": model.as_deref().unwrap_or("tts-1"), "input": text, "voice": voice, "response_format": "wav" });
        let request = Request {
            method: "POST".into(),
            url: format!("{}/audio/speech", http::endpoint("api")?.unwrap_or_default().trim_end_matches('/')),
            headers: vec![("content-type".into(), "application/json".into())],
            body: vec![Part::Bytes(asked.to_string().into())],
        };
        progress::report("waiting for the voice");
        let scratch = files::scratch()?;
        // The server may have spoken, and charged, without our getting its answer.
        let unsure = |error: ToolError| ToolError { applied: Applied::Unknown, ..error };
        let status = http::send(&request, &scratch, FILE, MAX_BYTES).map_err(|error| unsure(error.into()))?.status;
        if status != 200 {
            let said = String::from_utf8_lossy(&scratch.open(FILE)?.read(0, 500)?).into_owned();
            return Err(ToolError::new("HTTP_FAILED", format!("the server answered {status}: {said}")));
        }
        let (id, path) = (ids::random_uuid(), format!("{}/{FILE}", scratch.location()));
        let input =
            json!({ "projectId": project_id, "requestId": id, "items": [{ "itemId": id, "sourcePath": path }] });
        let item = &tools::call::<Value>("motion_import_assets", &input).map_err(unsure)?["items"][0];
        let refused = || {
            unsure(ToolError::new(
                "MEDIA_UNREADABLE",
                format!("the server's answer is no sound: {}", item["error"]["message"]),
            ))
        };
        Ok(Output { path: item["path"].as_str().ok_or_else(refused)?.into() })
    }
}
