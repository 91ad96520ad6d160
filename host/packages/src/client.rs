//! [`Client`]: HTTP through the user's proxy and certificates, with a limit on every wait.

use crate::npmrc::Npmrc;
use crate::{Error, Result, retry};
use std::io::Read;
use std::time::{Duration, SystemTime};
use url::Url;

/// To connect, and for each further byte, unless npm's `fetch-timeout` is set.
const SILENCE_LIMIT: Duration = Duration::from_secs(15);
const DOWNLOAD_LIMIT: Duration = Duration::from_secs(600);
/// The default of npm's `fetch-retries`.
const RETRIES: u32 = 2;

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

impl Client {
    pub fn new() -> Result<Self> {
        let npmrc = Npmrc::read()?;
        let milliseconds = npmrc.get("fetch-timeout").and_then(|text| text.parse().ok()).filter(|limit| *limit > 0);
        let silence = milliseconds.map_or(SILENCE_LIMIT, Duration::from_millis);
        let config = ureq::Agent::config_builder()
            .tls_config(motionbox_web::tls(npmrc.get("cafile")))
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(concat!("motionbox/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(silence))
            .timeout_connect(Some(silence))
            .timeout_per_read(Some(silence))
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

    /// Gives a success or a redirect. It asks again after a passing fault.
    pub fn get(&self, url: &Url, headers: &[(&str, String)]) -> Result<Response> {
        let retries = self.npmrc.get("fetch-retries").and_then(|text| text.parse().ok()).unwrap_or(RETRIES);
        let (host, mut retry) = (url.origin().ascii_serialization(), 0);
        loop {
            let request = self.agent.get(url.as_str()).config().proxy(self.proxy(url)?).build();
            let response = headers.iter().fold(request, |request, (name, value)| request.header(*name, value)).call();
            let response = response.map_err(|error| Error::Failed(format!("{host} cannot be reached: {error}")))?;
            let status = response.status().as_u16();
            let pause = retry::pause(status, header(&response, "retry-after").as_deref(), retry, SystemTime::now());
            match (status, pause.filter(|_| retry < retries)) {
                (200..=399, _) => return Ok(response),
                (404, _) => return Err(Error::Absent(format!("{host} answered 404"))),
                (_, None) => return Err(Error::Failed(format!("{host} answered {status}"))),
                (_, Some(pause)) => std::thread::sleep(pause),
            }
            retry += 1;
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
