//! `http`: GET from a granted origin, to a file.

use crate::bindings::Refusal;
use crate::bindings::motionbox::host::http::{Download, Host};
use crate::handles::Dir;
use crate::state::{Result, State};
use motionbox_files::{Digest, FileError, Files, Folder, Rename};
use motionbox_model::Code;
use std::io::Read;
use std::time::Duration;
use ureq::http::header::{ETAG, IF_NONE_MATCH, LOCATION};
use url::Url;
use wasmtime::component::Resource;

const MAX_REDIRECTS: usize = 5;
/// To connect, and again for the answer's headers.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);
/// A body has a further second for each of these bytes that it may hold.
const SLOWEST_BYTES_PER_SECOND: u64 = 500_000;

impl State {
    fn check_origin(&self, url: &Url, is_redirect: bool) -> Result<()> {
        let mut granted = self.tool.grants.http.iter().filter_map(|label| self.tool.labels.endpoints.get(label));
        if granted.any(|endpoint| endpoint.origin() == url.origin()) {
            return Ok(self.check_running()?);
        }
        let how = if is_redirect { ", which the server redirects to" } else { "" };
        Err(self.denied(format_args!("the origin {}{how}", url.origin().ascii_serialization())))
    }
}

fn request(
    url: &Url,
    etag: Option<&str>,
    limit: u64,
) -> std::result::Result<ureq::http::Response<ureq::Body>, ureq::Error> {
    let is_local = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
    let agent = ureq::Agent::config_builder()
        .tls_config(motionbox_packages::tls(None))
        .max_redirects(0)
        .http_status_as_error(false)
        .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
        .user_agent(concat!("motionbox/", env!("CARGO_PKG_VERSION")))
        .timeout_resolve(Some(ANSWER_TIMEOUT))
        .timeout_connect(Some(ANSWER_TIMEOUT))
        .timeout_recv_response(Some(ANSWER_TIMEOUT))
        .timeout_recv_body(Some(ANSWER_TIMEOUT + Duration::from_secs((limit / SLOWEST_BYTES_PER_SECOND).min(3600))))
        .build()
        .new_agent();
    etag.into_iter().fold(agent.get(url.as_str()), |request, etag| request.header(IF_NONE_MATCH, etag)).call()
}

fn save(body: impl Read, url: &str, limit: u64, target: &Folder, path: &str) -> motionbox_files::Result<Digest> {
    // The digest is of the draft, since another process may replace the file as soon as it lands.
    let draft = format!(".{}.partial", uuid::Uuid::new_v4());
    target.write_with(&draft, |file, _| match std::io::copy(&mut body.take(limit.saturating_add(1)), file) {
        Ok(size) if size > limit => Err(FileError::OverLimit(format!("{url} is larger than {limit} bytes"))),
        Ok(_) => Ok(()),
        Err(error) if error.kind() == std::io::ErrorKind::StorageFull => Err(FileError::NoSpace(error.to_string())),
        Err(error) => Err(FileError::Other(error.to_string())),
    })?;
    let placed = target
        .digest(&draft)
        .and_then(|content| target.rename(&draft, target, path, Rename::Replace).map(|()| content));
    target.remove(&draft)?;
    placed
}

impl Host for State {
    fn endpoint(&mut self, label: String) -> Result<Option<String>> {
        if !self.tool.grants.http.contains(&label) {
            return Err(self.denied(format_args!("the endpoint {label:?}")));
        }
        Ok(self.tool.labels.endpoints.get(&label).map(Url::to_string))
    }

    fn get(
        &mut self,
        url: String,
        etag: Option<String>,
        target: Resource<Dir>,
        path: String,
        limit: u64,
    ) -> Result<Option<Download>> {
        let failure =
            |cause: &dyn std::fmt::Display| Refusal::from(Code::HttpFailed.with(format!("cannot get {url}: {cause}")));
        let mut next = Url::parse(&url).map_err(|error| failure(&error))?;
        for redirects in 0..=MAX_REDIRECTS {
            self.check_origin(&next, redirects > 0)?;
            let target = self.writable(&target)?;
            let mut response = request(&next, etag.as_deref(), limit).map_err(|error| failure(&error))?;
            let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok()).map(str::to_owned);
            match (response.status().as_u16(), header(LOCATION), header(ETAG)) {
                (304, ..) if etag.is_some() => return Ok(None),
                (301 | 302 | 303 | 307 | 308, Some(place), _) => {
                    next = next.join(&place).map_err(|error| failure(&error))?
                }
                (200, _, etag) => {
                    let content = self.spend_up_to(limit, |limit| {
                        save(response.body_mut().as_reader(), &url, limit, target, &path).map_err(|error| match error {
                            FileError::Other(cause) => failure(&cause),
                            other => other.into(),
                        })
                    })?;
                    return Ok(Some(Download { content: content.into(), etag }));
                }
                (status, ..) => return Err(failure(&format_args!("the server answered {status}"))),
            }
        }
        Err(failure(&"too many redirects"))
    }
}
