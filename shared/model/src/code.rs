//! [`Code`]: the kind of an error. `docs/contract.md` says what each means.

use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    BrowserUnavailable,
    Cancelled,
    CapabilityDenied,
    CatalogUnavailable,
    ClusterFailed,
    CommentIdConflict,
    CommentNotFound,
    DiskFull,
    EncoderFailed,
    ExportBusy,
    FfmpegUnavailable,
    FileNotFound,
    FileNotUtf8,
    FilmExists,
    HttpFailed,
    InvalidArgument,
    IoFailed,
    ItemIdConflict,
    JobNotFound,
    LimitExceeded,
    McpToolNotExposed,
    MediaUnreadable,
    NarrationPending,
    NoRender,
    NodeMismatch,
    NotFound,
    OmFailed,
    PathNotAllowed,
    ProgramUnavailable,
    ProjectBusy,
    ProjectNotBound,
    ProjectNotFound,
    ProjectValidationFailed,
    RecoveryConflict,
    RenderFailed,
    RenderStalled,
    RequestIdConflict,
    RequestStateUnknown,
    SessionNotFound,
    StoreDamaged,
    TemplateHashMismatch,
    TemplateNotFound,
    ToolFailed,
    UnsupportedMedia,
    VerificationFailed,
    VersionConflict,
    VersionNotFound,
    VersionNotRestorable,
    WorkerLost,
    WorkerStalled,
    /// A third-party tool's own.
    #[serde(untagged)]
    Other(String),
}

/// The name that clients see.
impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl From<String> for Code {
    fn from(name: String) -> Self {
        serde_json::from_value(name.into()).expect("any text is a code")
    }
}
