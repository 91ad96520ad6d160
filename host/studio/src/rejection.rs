//! [`Rejection`]: an error as an answer of the page's API.

use axum::Json;
use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use motionbox_model::{Code, Error, Result};
use serde::de::DeserializeOwned;

pub(crate) const MAX_JSON_BYTES: usize = 9 << 20;

pub(crate) type Answer<T> = std::result::Result<Json<T>, Rejection>;
pub(crate) type Body = std::result::Result<Bytes, BytesRejection>;

#[derive(Debug)]
pub(crate) struct Rejection(Error);

pub(crate) fn parse<T: DeserializeOwned>(body: Body) -> Result<T> {
    let bytes = body.map_err(|rejection| match rejection.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Code::LimitExceeded.with(format!("a request has at most {MAX_JSON_BYTES} bytes."))
        }
        _ => Code::InvalidArgument.with(rejection.body_text()),
    })?;
    serde_json::from_slice(&bytes)
        .map_err(|error| Code::InvalidArgument.with(format!("the request's JSON is wrong: {error}")))
}

impl<E: Into<Error>> From<E> for Rejection {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        let name = self.0.code.to_string();
        let status = match self.0.code {
            _ if name.ends_with("NOT_FOUND") => StatusCode::NOT_FOUND,
            _ if name.ends_with("_CONFLICT") || name.ends_with("_BUSY") => StatusCode::CONFLICT,
            Code::LimitExceeded => StatusCode::PAYLOAD_TOO_LARGE,
            Code::CapabilityDenied | Code::McpToolNotExposed => StatusCode::FORBIDDEN,
            Code::DiskFull | Code::IoFailed | Code::StoreDamaged | Code::ToolFailed => {
                StatusCode::INTERNAL_SERVER_ERROR
            }
            _ => StatusCode::BAD_REQUEST,
        };
        (status, Json(self.0.to_reply())).into_response()
    }
}
