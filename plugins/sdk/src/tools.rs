//! Calling the server's other tools.

use crate::ToolError;
use crate::bindings::motionbox::host::tools;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Calls a granted tool, and reads its result as `T`. Its failure is passed on whole, so `?` gives it to the client.
pub fn call<T: DeserializeOwned>(name: &str, arguments: &Value) -> Result<T, ToolError> {
    let result = tools::call(name, &arguments.to_string())?;
    serde_json::from_str(&result).map_err(|error| ToolError {
        applied: crate::Applied::Unknown,
        ..ToolError::new("TOOL_FAILED", format!("the result of {name} is not what was expected: {error}"))
    })
}
