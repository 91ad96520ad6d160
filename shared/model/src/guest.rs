//! Between the SDK's errors and ours, for the built-in tools.

use crate::{Applied, Code, Error, FileError};
use motionbox_sdk::{self as sdk, HostError, ToolError};

impl From<Error> for ToolError {
    fn from(Error { code, message, applied, details }: Error) -> Self {
        let applied = match applied {
            Applied::No => sdk::Applied::No,
            Applied::Yes => sdk::Applied::Yes,
            Applied::Unknown => sdk::Applied::Unknown,
        };
        Self { code: code.to_string(), message, applied, details }
    }
}

impl From<HostError> for FileError {
    fn from(error: HostError) -> Self {
        match error {
            HostError::Denied(message) => FileError::Denied(message),
            HostError::NotFound(message) => FileError::NotFound(message),
            HostError::Exists(message) => FileError::Exists(message),
            HostError::Busy(message) => FileError::Busy(message),
            HostError::NoSpace(message) => FileError::NoSpace(message),
            HostError::OverLimit(message) => FileError::OverLimit(message),
            HostError::Failed(fault) => FileError::Other(fault.message),
            HostError::Other(message) => FileError::Other(message),
        }
    }
}

impl From<HostError> for Error {
    fn from(error: HostError) -> Self {
        match error {
            HostError::Failed(fault) => Code::from(fault.code).with(fault.message),
            other => FileError::from(other).into(),
        }
    }
}
