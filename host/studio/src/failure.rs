//! [`Failure`]: an error of the page's API, in the form that the tools use.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use motionbox_project::{Applied, Error};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

pub(crate) const MAX_JSON_BYTES: usize = 9 << 20;

pub(crate) type Result<T> = std::result::Result<T, Failure>;
pub(crate) type Body = std::result::Result<Bytes, BytesRejection>;

/// Holds `{"error": …}`.
#[derive(Debug)]
pub(crate) struct Failure(pub Value);

impl Failure {
    pub fn new(code: &'static str, message: impl Into<String>) -> Self {
        Error::new(code, message).into()
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new("INVALID_ARGUMENT", message)
    }
}

pub(crate) fn parse<T: DeserializeOwned>(body: Body) -> Result<T> {
    let bytes = body.map_err(|rejection| match rejection.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Failure::new("LIMIT_EXCEEDED", format!("a request has at most {MAX_JSON_BYTES} bytes."))
        }
        _ => Failure::invalid(rejection.body_text()),
    })?;
    serde_json::from_slice(&bytes).map_err(|error| Failure::invalid(format!("the request's JSON is wrong: {error}")))
}

impl From<Error> for Failure {
    fn from(Error { code, message, applied, mut details }: Error) -> Self {
        let applied = if applied == Applied::No { json!(false) } else { json!("unknown") };
        details.extend([("code".into(), code.into()), ("message".into(), message.into()), ("applied".into(), applied)]);
        Self(json!({ "error": details }))
    }
}

impl From<motionbox_files::FileError> for Failure {
    fn from(error: motionbox_files::FileError) -> Self {
        Error::from(error).into()
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::new(
            if error.kind() == std::io::ErrorKind::StorageFull { "DISK_FULL" } else { "IO_FAILED" },
            error.to_string(),
        )
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = match self.0["error"]["code"].as_str().unwrap_or_default() {
            code if code.ends_with("NOT_FOUND") => StatusCode::NOT_FOUND,
            code if code.ends_with("_CONFLICT") || code.ends_with("_BUSY") => StatusCode::CONFLICT,
            "LIMIT_EXCEEDED" => StatusCode::PAYLOAD_TOO_LARGE,
            "CAPABILITY_DENIED" | "MCP_TOOL_NOT_EXPOSED" => StatusCode::FORBIDDEN,
            "DISK_FULL" | "IO_FAILED" | "STORE_DAMAGED" | "TOOL_FAILED" => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_REQUEST,
        };
        (status, Json(self.0)).into_response()
    }
}
