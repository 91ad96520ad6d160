//! [`Client`]: HTTP through the user's proxy and certificates, with a limit on every wait.

use crate::npmrc::Npmrc;
use crate::{Error, Result};
use std::io::Read;
use std::time::Duration;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use url::Url;

/// To connect, and for each further byte.
const SILENCE_LIMIT: Duration = Duration::from_secs(15);
const DOWNLOAD_LIMIT: Duration = Duration::from_secs(600);

pub(crate) type Response = ureq::http::Response<ureq::Body>;

pub(crate) struct Client {
    pub npmrc: Npmrc,
    agent: ureq::Agent,
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Client")
    }
}

fn variable(names: &[&str]) -> Option<String> {
    let either_case = names.iter().flat_map(|name| [name.to_string(), name.to_uppercase()]);
    either_case.filter_map(|name| std::env::var(name).ok()).find(|value| !value.is_empty())
}

/// Trusts the system's certificates, and those in `extra` and `NODE_EXTRA_CA_CERTS`.
pub fn tls(extra: Option<&str>) -> TlsConfig {
    let mut roots = rustls_native_certs::load_native_certs().certs;
    for file in extra.map(str::to_owned).into_iter().chain(variable(&["NODE_EXTRA_CA_CERTS"])) {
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

impl Client {
    pub fn new() -> Result<Self> {
        let npmrc = Npmrc::read()?;
        let config = ureq::Agent::config_builder()
            .tls_config(tls(npmrc.get("cafile")))
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(concat!("motionbox/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(SILENCE_LIMIT))
            .timeout_connect(Some(SILENCE_LIMIT))
            .timeout_per_read(Some(SILENCE_LIMIT))
            .timeout_global(Some(DOWNLOAD_LIMIT));
        Ok(Self { npmrc, agent: config.build().new_agent() })
    }

    /// As npm chooses it: the settings before the environment, and a domain in `noproxy` covers those below it.
    fn proxy(&self, url: &Url) -> Result<Option<ureq::Proxy>> {
        let host = format!(".{}", url.host_str().unwrap_or_default());
        let direct = self.npmrc.get("noproxy").map(str::to_owned).or(variable(&["no_proxy"])).unwrap_or_default();
        let covers =
            |domain: &str| domain == "*" || host.ends_with(&format!(".{}", domain.trim_start_matches(['*', '.'])));
        let names: &[&str] = if url.scheme() == "https" { &["https_proxy"] } else { &["https_proxy", "http_proxy"] };
        let proxy = self.npmrc.get("https-proxy").or(self.npmrc.get("proxy")).map(str::to_owned).or(variable(names));
        let proxy = proxy.filter(|_| !direct.split(',').map(str::trim).any(covers)).map(|text| ureq::Proxy::new(&text));
        proxy.transpose().map_err(|error| Error::Failed(format!("the proxy setting is wrong: {error}")))
    }

    /// Gives a success or a redirect.
    pub fn get(&self, url: &Url, headers: &[(&str, String)]) -> Result<Response> {
        let request = self.agent.get(url.as_str()).config().proxy(self.proxy(url)?).build();
        let response = headers.iter().fold(request, |request, (name, value)| request.header(*name, value)).call();
        let host = url.origin().ascii_serialization();
        let response = response.map_err(|error| Error::Failed(format!("{host} cannot be reached: {error}")))?;
        match response.status().as_u16() {
            200..=399 => Ok(response),
            404 => Err(Error::Absent(format!("{host} answered 404"))),
            status => Err(Error::Failed(format!("{host} answered {status}"))),
        }
    }
}

pub(crate) fn header(response: &Response, name: &str) -> Option<String> {
    Some(response.headers().get(name)?.to_str().ok()?.to_owned())
}

pub(crate) fn redirect(from: &Url, response: &Response) -> Option<Url> {
    from.join(&header(response, "location").filter(|_| response.status().is_redirection())?).ok()
}

/// A read past `limit` bytes fails.
pub(crate) fn body(response: &mut Response, limit: u64) -> impl Read {
    response.body_mut().with_config().limit(limit).reader()
}
