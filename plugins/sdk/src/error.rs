//! [`ToolError`]: a failed call, as the client sees it.

use crate::bindings::motionbox::host::types::Failure;
use crate::{Applied, HostError};
use serde_json::{Map, Value};

#[derive(Debug, Clone)]
pub struct ToolError {
    /// In capitals, such as `INVALID_ARGUMENT`.
    pub code: String,
    /// Says what to do next.
    pub message: String,
    pub applied: Applied,
    /// Further fields of the error object.
    pub details: Box<Map<String, Value>>,
}

impl ToolError {
    /// A refusal, which has had no effect.
    pub fn new(code: impl Into<String>, message: impl Into<String>) -> Self {
        Self { code: code.into(), message: message.into(), applied: Applied::No, details: Box::default() }
    }
}

impl From<Failure> for ToolError {
    fn from(Failure { code, message, applied, details }: Failure) -> Self {
        let details = details.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        Self { code, message, applied, details }
    }
}

impl From<ToolError> for Failure {
    fn from(ToolError { code, message, applied, details }: ToolError) -> Self {
        Self { code, message, applied, details: (!details.is_empty()).then(|| Value::Object(*details).to_string()) }
    }
}

impl From<HostError> for ToolError {
    fn from(error: HostError) -> Self {
        match error {
            HostError::Denied(message) => Self::new("CAPABILITY_DENIED", message),
            HostError::NotFound(message) => Self::new("FILE_NOT_FOUND", message),
            HostError::NoSpace(message) => Self::new("DISK_FULL", message),
            HostError::OverLimit(message) => Self::new("LIMIT_EXCEEDED", message),
            HostError::Failed(fault) => Self::new(fault.code, fault.message),
            HostError::Exists(message) | HostError::Busy(message) | HostError::Other(message) => {
                Self::new("TOOL_FAILED", message)
            }
        }
    }
}
