//! The two listeners, and what all their answers share.

use crate::film::film_routes;
use crate::page::page_routes;
use crate::shared::{Setup, Shared};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use motionbox_film::Network;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use tokio::runtime::Handle;

fn bind(first: u16) -> io::Result<TcpListener> {
    let is_free =
        |bound: &io::Result<TcpListener>| !bound.as_ref().is_err_and(|error| error.kind() == io::ErrorKind::AddrInUse);
    let bound =
        (first..=first.saturating_add(19)).map(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, port))).find(is_free);
    bound.unwrap_or_else(|| Err(io::Error::other(format!("no free port from {first}"))))
}

/// `port` is the page's, if a person chose one.
pub(crate) fn listen(runtime: &Handle, setup: Arc<Setup>, port: Option<u16>) -> io::Result<Arc<Shared>> {
    let (pages, films) = (bind(port.unwrap_or(0))?, bind(0)?);
    let host = if port.is_some() { "localhost" } else { "127.0.0.1" };
    let page_origin = format!("http://{host}:{}", pages.local_addr()?.port());
    let shared = Arc::new(Shared::new(setup, page_origin, format!("http://{}", films.local_addr()?)));
    let sites = format!("http://*.localhost:{}", films.local_addr()?.port());
    let page_policy = format!(
        "default-src 'self'; img-src 'self' data: {0}; media-src 'self' {0}; frame-src {0} {sites}; connect-src 'self' {0} {sites}; base-uri 'none'",
        shared.film_origin
    );
    // A film loads what it may in an export.
    let remote = if shared.setup.settings.network == Network::Open { " http: https:" } else { "" };
    let film_policy =
        &format!("default-src 'self' data: blob:{remote} 'unsafe-inline' 'unsafe-eval'; form-action 'none'");
    let _entered = runtime.enter();
    for (listener, routes, policy, has_sites) in [
        (pages, page_routes().layer(middleware::from_fn(own_origin)), page_policy.as_str(), false),
        (films, film_routes(), film_policy, true),
    ] {
        let policy = HeaderValue::from_str(policy).map_err(io::Error::other)?;
        let routes: Router =
            routes.with_state(Arc::clone(&shared)).layer(middleware::from_fn_with_state((policy, has_sites), guard));
        listener.set_nonblocking(true)?;
        runtime.spawn(
            axum::serve(
                tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| _ = stream.set_nodelay(true)),
                routes.into_make_service_with_connect_info::<SocketAddr>(),
            )
            .into_future(),
        );
    }
    Ok(shared)
}

/// A web page can point a name of its own at 127.0.0.1, so only the loopback names are answered. Films load from
/// names under `localhost`.
async fn guard(State((policy, has_sites)): State<(HeaderValue, bool)>, request: Request, next: Next) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok()?.rsplit_once(':'));
    if !host.is_some_and(|(name, _)| {
        ["127.0.0.1", "localhost"].contains(&name) || (has_sites && name.ends_with(".localhost"))
    }) {
        return (StatusCode::FORBIDDEN, "This server answers only to 127.0.0.1 and localhost.").into_response();
    }
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, policy);
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    response
}

/// A browser names the origin of any request that another page makes, a film's included.
async fn own_origin(request: Request, next: Next) -> Response {
    let [origin, host] =
        [header::ORIGIN, header::HOST].map(|name| request.headers().get(name).map(HeaderValue::as_bytes));
    if origin.is_some_and(|origin| origin.strip_prefix(b"http://") != host) {
        return (StatusCode::FORBIDDEN, "This server answers only its own page.").into_response();
    }
    next.run(request).await
}
