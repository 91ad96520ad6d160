//! [`Failure`]: any error that a `motion_*` tool can meet.

use motionbox_files::FileError;
use motionbox_project::{Applied, Error};
use motionbox_sdk::{self as sdk, HostError, ToolError};

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug, Clone)]
pub struct Failure(pub ToolError);

impl Failure {
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self(ToolError::new(code, message))
    }

    /// For a failure in making the result of an effect that is already saved.
    pub fn after_save(mut self) -> Self {
        self.0.applied = sdk::Applied::Yes;
        self.0.message += " The request itself was saved; repeat it with the same requestId for its result.";
        self
    }
}

impl From<Failure> for ToolError {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<Error> for Failure {
    fn from(Error { code, message, applied, details }: Error) -> Self {
        let applied = match applied {
            Applied::No => sdk::Applied::No,
            Applied::Unknown => sdk::Applied::Unknown,
        };
        Self(ToolError { code: code.to_owned(), message, applied, details })
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        Error::from(error).into()
    }
}

impl From<HostError> for Failure {
    fn from(error: HostError) -> Self {
        match error {
            HostError::Failed(_) => Self(error.into()),
            other => crate::host::file_error(other).into(),
        }
    }
}

/// `problem` completes a sentence that begins with the field's name.
pub fn invalid(field: &str, problem: &str) -> Failure {
    Error::invalid(field, problem).into()
}

/// For a field that only some uses of a tool need. `when` is such as "with action record_review".
pub fn required<T>(value: Option<T>, field: &str, when: &str) -> Result<T> {
    value.ok_or_else(|| invalid(field, &format!("is required {when}.")))
}

/// Refuses fields that this use of the tool would otherwise ignore.
pub fn refuse_fields(fields: &[&str], when: &str) -> Result<()> {
    match fields.iter().find(|field| sdk::arguments().get(field).is_some()) {
        Some(field) => Err(invalid(field, &format!("does not apply {when}. Leave it out."))),
        None => Ok(()),
    }
}
