//! The two listeners, and what all their answers share.

use crate::shelf::Shelf;
use crate::{Shared, film, page};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use motionbox_engine::Settings;
use motionbox_film::Network;
use serde_json::Value;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;
use tokio::runtime::Handle;
use tower_http::services::ServeFile;

pub(crate) fn start(runtime: &Handle, health: Value, settings: Settings) -> io::Result<Arc<Shared>> {
    let bind = || TcpListener::bind((Ipv4Addr::LOCALHOST, 0));
    let (pages, films) = (bind()?, bind()?);
    let shared = Arc::new(Shared {
        page_origin: format!("http://{}", pages.local_addr()?),
        film_origin: format!("http://{}", films.local_addr()?),
        health,
        packages: Mutex::new((Instant::now(), Arc::new(settings.packages()))),
        settings,
        previews: Shelf::new(),
        films: Shelf::new(),
        downloads: Shelf::new(),
    });
    let page_policy =
        format!("default-src 'self'; img-src 'self' data:; frame-src {}; base-uri 'none'", shared.film_origin);
    // A film loads what it may in an export.
    let remote = if shared.settings.network == Network::Open { " http: https:" } else { "" };
    let film_policy =
        &format!("default-src 'self' data: blob:{remote} 'unsafe-inline' 'unsafe-eval'; form-action 'none'");
    let _entered = runtime.enter();
    for (listener, routes, policy) in
        [(pages, page::routes(), page_policy.as_str()), (films, film::routes(), film_policy)]
    {
        let policy = HeaderValue::from_str(policy).map_err(io::Error::other)?;
        let routes: Router =
            routes.with_state(Arc::clone(&shared)).layer(middleware::from_fn_with_state(policy, guard));
        listener.set_nonblocking(true)?;
        runtime.spawn(axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).into_future());
    }
    Ok(shared)
}

/// A web page can point a name of its own at 127.0.0.1, so only the loopback names are answered.
async fn guard(State(policy): State<HeaderValue>, request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()?.rsplit_once(':'));
    if !matches!(host, Some(("127.0.0.1" | "localhost", _))) {
        return (StatusCode::FORBIDDEN, "This server answers only to 127.0.0.1 and localhost.").into_response();
    }
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, policy);
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    response
}

pub(crate) fn not_found() -> Response {
    (StatusCode::NOT_FOUND, "Nothing is here. A URL lasts as long as the server that gave it, so ask for a new one.")
        .into_response()
}

pub(crate) fn text(name: &str, body: impl Into<axum::body::Body>) -> Response {
    ([(header::CONTENT_TYPE, motionbox_engine::runtime::content_type(name))], body.into()).into_response()
}

/// Answers with a file, or the range of it that was asked for.
pub(crate) async fn file(path: &Path, mut request: Request) -> Response {
    // Dates are whole seconds, which is too coarse for a file that is saved again at once.
    request.headers_mut().remove(header::IF_MODIFIED_SINCE);
    let kind = motionbox_engine::runtime::content_type(&path.to_string_lossy());
    match ServeFile::new(path).try_call(request).await {
        Ok(response) => ([(header::CONTENT_TYPE, kind)], response).into_response(),
        Err(_) => not_found(),
    }
}
