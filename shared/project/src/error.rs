//! [`Error`]: a failure as a client sees it.

use motionbox_files::FileError;
use serde_json::{Map, Value};

pub type Result<T> = std::result::Result<T, Error>;

/// Whether a failed call had its effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Applied {
    No,
    Unknown,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: &'static str,
    pub message: String,
    pub applied: Applied,
    /// Further fields of the error object.
    pub details: Box<Map<String, Value>>,
}

impl Error {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), applied: Applied::No, details: Box::default() }
    }

    /// `problem` completes a sentence that begins with the field's name.
    pub fn invalid(field: &str, problem: &str) -> Self {
        Self::new("INVALID_ARGUMENT", format!("{field} {problem}")).with("field", field)
    }

    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details.insert(name.to_owned(), value.into());
        self
    }

    /// Adds a list of paths, cut short if it is long.
    pub fn with_paths(self, name: &str, paths: &[String]) -> Self {
        const SHOWN: usize = 100;
        let error = self.with(name, &paths[..paths.len().min(SHOWN)]);
        if paths.len() > SHOWN { error.with(&format!("{name}Total"), paths.len()) } else { error }
    }

    /// For a failure after the point of no return.
    pub(crate) fn interrupted(mut self) -> Self {
        self.applied = Applied::Unknown;
        self.message += " The save is journalled, and the next call finishes it. Retry with the same requestId.";
        self
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        let (code, advice) = match error {
            FileError::Denied(_) => ("PATH_NOT_ALLOWED", "Use another path."),
            FileError::NotFound(_) => ("FILE_NOT_FOUND", "Check the path."),
            FileError::Busy(_) => ("PROJECT_BUSY", "Another process is working there; try again."),
            FileError::NoSpace(_) => ("DISK_FULL", "Free some space, then retry."),
            FileError::OverLimit(_) => ("LIMIT_EXCEEDED", "Use less."),
            FileError::Exists(_) | FileError::Other(_) => ("IO_FAILED", "Correct that, then retry."),
        };
        Self::new(code, format!("{error}. {advice}"))
    }
}
