//! `http`: GET from a granted origin, to a file.

use crate::bindings::Refusal;
use crate::bindings::motionbox::host::http::{Download, Host};
use crate::handles::Dir;
use crate::state::{Result, State};
use motionbox_files::{Digest, FileError, Files, Folder, Rename};
use motionbox_model::Code;
use std::io::Read;
use std::time::Duration;
use motionbox_web::http::Request;
use motionbox_web::http::header::{ETAG, IF_NONE_MATCH};
use motionbox_web::{MAX_REDIRECTS, Patience, Response};
use url::Url;
use wasmtime::component::Resource;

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

fn request(url: &Url, etag: Option<&str>, limit: u64) -> std::result::Result<Response, motionbox_web::Error> {
    let body = ANSWER_TIMEOUT + Duration::from_secs((limit / SLOWEST_BYTES_PER_SECOND).min(3600));
    let request = etag.into_iter().fold(Request::builder(), |request, etag| request.header(IF_NONE_MATCH, etag));
    motionbox_web::send(url, request, (), Patience { connect: ANSWER_TIMEOUT, answer: ANSWER_TIMEOUT, body })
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
            let new_etag = motionbox_web::header(&response, ETAG).map(str::to_owned);
            match (response.status().as_u16(), motionbox_web::redirect(&next, &response), new_etag) {
                (304, ..) if etag.is_some() => return Ok(None),
                (_, Some(place), _) => next = place,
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
