//! [`Error`]: why a render or a probe failed.

use motionbox_files::FileError;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Code {
    BrowserUnavailable,
    FfmpegUnavailable,
    /// Lint found an error.
    InvalidFilm,
    InvalidArgument,
    /// The page failed while it ran.
    RenderFailed,
    MediaUnreadable,
    EncoderFailed,
    VerificationFailed,
    Stalled,
    Cancelled,
    NoSpace,
    Io,
}

impl Code {
    /// The name that clients see.
    pub fn name(self) -> &'static str {
        match self {
            Self::BrowserUnavailable => "BROWSER_UNAVAILABLE",
            Self::FfmpegUnavailable => "FFMPEG_UNAVAILABLE",
            Self::InvalidFilm => "PROJECT_VALIDATION_FAILED",
            Self::InvalidArgument => "INVALID_ARGUMENT",
            Self::RenderFailed => "RENDER_FAILED",
            Self::MediaUnreadable => "MEDIA_UNREADABLE",
            Self::EncoderFailed => "ENCODER_FAILED",
            Self::VerificationFailed => "VERIFICATION_FAILED",
            Self::Stalled => "RENDER_STALLED",
            Self::Cancelled => "CANCELLED",
            Self::NoSpace => "DISK_FULL",
            Self::Io => "IO_FAILED",
        }
    }

    pub fn with(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into() }
    }
}

impl From<FileError> for Error {
    fn from(error: FileError) -> Self {
        if matches!(error, FileError::NoSpace(_)) { Code::NoSpace } else { Code::Io }.with(error.to_string())
    }
}

/// For work in the scratch folder, and pipes.
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let code = if error.kind() == std::io::ErrorKind::StorageFull { Code::NoSpace } else { Code::Io };
        code.with(format!("cannot work in {}: {error}", std::env::temp_dir().display()))
    }
}
