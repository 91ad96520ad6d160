//! What om printed, as a part of a result or as an error.

use crate::Result;
use motionbox_sdk::process::Output;
use motionbox_sdk::{Applied, ToolError};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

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

/// The lines of JSON among what motionbox's own commands print. om prints prose, which has none.
pub fn own_lines<T: DeserializeOwned>(printed: &str) -> impl DoubleEndedIterator<Item = T> {
    printed.lines().filter_map(|line| serde_json::from_str(line).ok())
}

/// Why one of motionbox's own commands failed.
pub fn own_error(output: &Output) -> Option<ToolError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "lowercase")]
    enum Line {
        Error { code: Option<String>, message: String },
    }
    let Line::Error { code, message } = own_lines(&output.stderr).next_back()?;
    Some(failure(code.as_deref().unwrap_or("OM_FAILED"), &message[..message.floor_char_boundary(4000)], output))
}

fn cause(output: &Output) -> ToolError {
    let begins_line = |&(at, _): &(usize, &str)| at == 0 || output.stderr[..at].ends_with('\n');
    let said = output.stderr.match_indices("om: ").find(begins_line).map(|(at, name)| {
        let said = output.stderr[at + name.len()..].trim();
        let code = if said.starts_with("no comment ") { "COMMENT_NOT_FOUND" } else { "OM_FAILED" };
        failure(code, &said[..said.floor_char_boundary(4000)], output)
    });
    own_error(output).or(said).unwrap_or_else(|| {
        let how = output
            .exit_code
            .map_or("was ended by a signal or its time limit".into(), |code| format!("exited with {code}"));
        let message = format!("om {how} and gave no result. {}", tail(output.stderr.trim(), 1000));
        ToolError { applied: Applied::Unknown, ..failure("OM_FAILED", message.trim_end(), output) }
    })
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

/// The result of one of motionbox's own commands, or else what `from_prose` finds in om's.
pub fn result_of<T: DeserializeOwned>(output: &Output, from_prose: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    own_lines(&output.stdout).next().or_else(|| from_prose(&output.stdout))
}
