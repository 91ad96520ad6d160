//! HTTP through the user's proxy and certificates, with a limit on every wait. It follows no redirect by itself.

use std::sync::LazyLock;
use std::time::Duration;
use ureq::http::header::LOCATION;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, AsSendBody};
use url::{Host, Url};

pub use ureq::{Error, SendBody, http};

pub type Response = http::Response<ureq::Body>;

pub const MAX_REDIRECTS: usize = 5;

/// Trusts the system's certificates, and those in `extra` and `NODE_EXTRA_CA_CERTS`.
pub fn tls(extra: Option<&str>) -> TlsConfig {
    let mut roots = rustls_native_certs::load_native_certs().certs;
    let named = std::env::var("NODE_EXTRA_CA_CERTS").ok().filter(|path| !path.is_empty());
    for file in extra.into_iter().chain(named.as_deref()) {
        roots.extend(rustls_native_certs::load_certs_from_paths(Some(file.as_ref()), None).certs);
    }
    let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    #[expect(deprecated, reason = "it lacks only post-quantum key exchange, and the other provider is a long C build")]
    let provider = std::sync::Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder()
        .unversioned_rustls_crypto_provider(provider)
        .root_certs(RootCerts::new_with_certs(&roots))
        .build()
}

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    let config = Agent::config_builder().tls_config(tls(None)).max_redirects(0).http_status_as_error(false);
    config.user_agent(concat!("motionbox/", env!("CARGO_PKG_VERSION"))).build().new_agent()
});

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Patience {
    /// To find the host, and again to connect.
    pub connect: Duration,
    /// For the answer's headers.
    pub answer: Duration,
    /// For each of the two bodies.
    pub body: Duration,
}

impl Patience {
    /// For a command that a person waits for.
    pub const USUAL: Self =
        Self { connect: Duration::from_secs(15), answer: Duration::from_secs(60), body: Duration::from_secs(600) };
}

/// `request` has the method and the headers. Any status is an answer.
pub fn send(
    url: &Url,
    request: http::request::Builder,
    body: impl AsSendBody,
    wait: Patience,
) -> Result<Response, Error> {
    let request = (AGENT.configure_request(request.uri(url.as_str()).body(body)?))
        .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback(url)))
        .timeout_resolve(Some(wait.connect))
        .timeout_connect(Some(wait.connect))
        .timeout_send_body(Some(wait.body))
        .timeout_recv_response(Some(wait.answer))
        .timeout_recv_body(Some(wait.body));
    AGENT.run(request.build())
}

pub fn header(response: &Response, name: impl http::header::AsHeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

/// Whose answer it is, after any redirect.
pub fn origin_of(response: &Response) -> Option<url::Origin> {
    Url::parse(&ureq::ResponseExt::get_uri(response).to_string()).ok().map(|url| url.origin())
}

pub fn is_redirect(status: http::StatusCode) -> bool {
    matches!(status.as_u16(), 301 | 302 | 303 | 307 | 308)
}

/// Where a response sends its request on to.
fn redirect(from: &Url, response: &Response) -> Option<Url> {
    from.join(header(response, LOCATION).filter(|_| is_redirect(response.status()))?).ok()
}

/// A GET that follows redirects, but none from HTTPS to HTTP. `request` is asked anew for each URL.
pub fn get(url: &Url, request: impl Fn(&Url) -> http::request::Builder) -> Result<Response, Error> {
    let mut url = url.clone();
    for _ in 0..=MAX_REDIRECTS {
        let response = send(&url, request(&url), (), Patience::USUAL)?;
        match redirect(&url, &response) {
            Some(next) if url.scheme() == "https" && next.scheme() != "https" => return Err(Error::RedirectFailed),
            Some(next) => url = next,
            None => return Ok(response),
        }
    }
    Err(Error::TooManyRedirects)
}

/// Fails for a body of over `limit` bytes, also once it is unpacked.
pub fn bytes(response: Response, limit: u64) -> Result<Vec<u8>, Error> {
    let (mut reader, mut bytes) = (std::io::Read::take(response.into_body().into_reader(), limit + 1), Vec::new());
    let is_whole = std::io::Read::read_to_end(&mut reader, &mut bytes)? as u64 <= limit;
    is_whole.then_some(bytes).ok_or(Error::BodyExceedsLimit(limit))
}
