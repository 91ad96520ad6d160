//! What om printed, as a part of a result or as an error.

use crate::Result;
use motionbox_sdk::process::Output;
use motionbox_sdk::{Applied, ToolError};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

const TAIL_BYTES: usize = 8000;

#[derive(Default, Serialize, JsonSchema)]
pub struct Ran {
    /// Null while it runs, or if a signal ended it.
    exit_code: Option<i32>,
    stdout_tail: String,
    stderr_tail: String,
}

fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}

impl Ran {
    pub fn of(output: &Output) -> Self {
        let [stdout_tail, stderr_tail] = [&output.stdout, &output.stderr].map(|text| tail(text, TAIL_BYTES).to_owned());
        Self { exit_code: output.exit_code, stdout_tail, stderr_tail }
    }
}

pub fn failure(code: &str, message: &str, output: &Output) -> ToolError {
    let details = serde_json::from_value(serde_json::json!(Ran::of(output))).unwrap_or_default();
    ToolError { details, ..ToolError::new(code, message) }
}

/// om's own words for why it failed. motionbox begins them with a code.
fn cause(output: &Output) -> ToolError {
    let said = ["om: ", "motionbox: "].iter().find_map(|name| {
        let begins_line = |&(at, _): &(usize, &str)| at == 0 || output.stderr[..at].ends_with('\n');
        output.stderr.match_indices(name).find(begins_line).map(|(at, _)| output.stderr[at + name.len()..].trim())
    });
    let Some(said) = said else {
        let how = output
            .exit_code
            .map_or("was ended by a signal or its time limit".into(), |code| format!("exited with {code}"));
        let message = format!("om {how} and gave no result. {}", tail(output.stderr.trim(), 1000));
        return ToolError { applied: Applied::Unknown, ..failure("OM_FAILED", message.trim_end(), output) };
    };
    let said = &said[..said.floor_char_boundary(4000)];
    match said
        .split_once(": ")
        .filter(|(code, _)| code.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_') && code.contains('_'))
    {
        Some((code, message)) => failure(code, message, output),
        None if said.starts_with("no comment ") => failure("COMMENT_NOT_FOUND", said, output),
        None => failure("OM_FAILED", said, output),
    }
}

pub fn succeeded(output: Output) -> Result<Output> {
    if output.exit_code == Some(0) { Ok(output) } else { Err(cause(&output)) }
}

/// All of stdout, whatever the exit code.
pub fn json<T: DeserializeOwned>(output: &Output) -> Result<T> {
    serde_json::from_str(&output.stdout).map_err(|error| match output.exit_code {
        Some(0) => failure("OM_FAILED", &format!("om's answer is not the JSON that it documents: {error}"), output),
        _ => cause(output),
    })
}
