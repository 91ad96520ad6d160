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

fn status_of(code: &Code) -> StatusCode {
    use Code::*;
    match code {
        CommentNotFound | FileNotFound | JobNotFound | NoRender | NotFound | ProjectNotFound | SessionNotFound
        | TemplateNotFound | VersionNotFound => StatusCode::NOT_FOUND,
        Cancelled | CommentIdConflict | ExportBusy | FilmExists | ItemIdConflict | NarrationPending | ProjectBusy
        | RecoveryConflict | RequestIdConflict | RequestStateUnknown | VersionConflict | VersionNotRestorable => {
            StatusCode::CONFLICT
        }
        FileNotUtf8
        | InvalidArgument
        | MediaUnreadable
        | PathNotAllowed
        | ProjectNotBound
        | ProjectValidationFailed
        | UnsupportedMedia
        | Other(_) => StatusCode::BAD_REQUEST,
        LimitExceeded => StatusCode::PAYLOAD_TOO_LARGE,
        CapabilityDenied | McpToolNotExposed => StatusCode::FORBIDDEN,
        CatalogUnavailable | HttpFailed | TemplateHashMismatch => StatusCode::BAD_GATEWAY,
        DiskFull => StatusCode::INSUFFICIENT_STORAGE,
        BrowserUnavailable | ClusterFailed | NodeMismatch | EncoderFailed | FfmpegUnavailable | IoFailed | OmFailed
        | ProgramUnavailable | RenderFailed | RenderStalled | StoreDamaged | ToolFailed | VerificationFailed
        | WorkerLost | WorkerStalled => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

impl IntoResponse for Rejection {
    fn into_response(self) -> Response {
        (status_of(&self.0.code), Json(self.0.to_reply())).into_response()
    }
}
