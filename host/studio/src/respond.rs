//! Answers that both origins give.

use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use motionbox_page::runtime;
use std::path::Path;
use tower_http::services::ServeFile;

pub(crate) const GONE: &str = "Nothing is here. A URL lasts as long as the server that gave it, so ask for a new one.";

pub(crate) fn not_found() -> Response {
    (StatusCode::NOT_FOUND, GONE).into_response()
}

pub(crate) fn text_response(name: &str, body: impl Into<axum::body::Body>) -> Response {
    ([(header::CONTENT_TYPE, runtime::content_type(name))], body.into()).into_response()
}

/// Answers with a file, or the range of it that was asked for.
pub(crate) async fn file_response(path: &Path, mut request: Request) -> Response {
    // Dates are whole seconds, which is too coarse for a file that is saved again at once.
    request.headers_mut().remove(header::IF_MODIFIED_SINCE);
    let kind = runtime::content_type(&path.to_string_lossy());
    match ServeFile::new(path).try_call(request).await {
        Ok(response) => ([(header::CONTENT_TYPE, kind)], response).into_response(),
        Err(_) => not_found(),
    }
}
