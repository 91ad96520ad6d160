//! [`Error`]: a failure as a client sees it.

use crate::Code;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub type Result<T> = std::result::Result<T, Error>;

/// Whether a failed call had its effect.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Applied {
    #[default]
    No,
    Yes,
    Unknown,
}

// A record or a result holds only the code and the message. A failed call gives `to_reply`.
#[derive(Debug, Clone, PartialEq, thiserror::Error, Serialize, Deserialize, JsonSchema)]
#[error("{message}")]
pub struct Error {
    #[schemars(with = "String")]
    pub code: Code,
    pub message: String,
    #[serde(skip)]
    pub applied: Applied,
    /// Further fields of the error object.
    #[serde(skip)]
    pub details: Box<Map<String, Value>>,
}

impl Code {
    /// A failure that has had no effect.
    pub fn with(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), applied: Applied::No, details: Box::default() }
    }
}

impl Error {
    /// `problem` completes a sentence that begins with the field's name.
    pub fn invalid(field: &str, problem: &str) -> Self {
        Code::InvalidArgument.with(format!("{field} {problem}")).with("field", field)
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
    pub fn interrupted(mut self) -> Self {
        self.applied = Applied::Unknown;
        self.message += " The save is journalled, and the next call finishes it. Retry with the same requestId.";
        self
    }

    /// For a failure in making the result of an effect that is already saved.
    pub fn after_save(mut self) -> Self {
        self.applied = Applied::Yes;
        self.message += " The request itself was saved; repeat it with the same requestId for its result.";
        self
    }

    /// `{"error": …}`, as a failed call or request gives it.
    pub fn to_reply(&self) -> Value {
        json!({ "error": self.to_json() })
    }

    pub fn to_json(&self) -> Value {
        let applied =
            if self.applied == Applied::Unknown { json!("unknown") } else { json!(self.applied == Applied::Yes) };
        let mut error = json!({ "code": self.code, "message": self.message, "applied": applied });
        for (name, value) in self.details.iter() {
            if error.get(name).is_none() {
                error[name] = value.clone();
            }
        }
        error
    }
}

/// Why a file operation failed. Each message names the path.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    /// The path leaves the folder, goes through a link, or names a special file.
    #[error("{0}")]
    Denied(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Exists(String),
    /// A lock was still held when the wait ended.
    #[error("{0}")]
    Busy(String),
    #[error("{0}")]
    NoSpace(String),
    #[error("{0}")]
    OverLimit(String),
    #[error("{0}")]
    Other(String),
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        let (code, advice) = match error {
            FileError::Denied(_) => (Code::PathNotAllowed, "Use another path."),
            FileError::NotFound(_) => (Code::FileNotFound, "Check the path."),
            FileError::Busy(_) => (Code::ProjectBusy, "Another process is working there; try again."),
            FileError::NoSpace(_) => (Code::DiskFull, "Free some space, then retry."),
            FileError::OverLimit(_) => (Code::LimitExceeded, "Use less."),
            FileError::Exists(_) | FileError::Other(_) => (Code::IoFailed, "Correct that, then retry."),
        };
        code.with(format!("{error}. {advice}"))
    }
}

/// For work in the scratch folder, and pipes.
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let code = if error.kind() == std::io::ErrorKind::StorageFull { Code::DiskFull } else { Code::IoFailed };
        code.with(format!("cannot work in {}: {error}", std::env::temp_dir().display()))
    }
}
