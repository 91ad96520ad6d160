//! `http`: requests to a granted origin, whose answers go to a file.

use crate::bindings::Refusal;
use crate::bindings::motionbox::host::http::{Download, Host, Part, Request, Response};
use crate::bindings::motionbox::host::types::Error;
use crate::exchange::{Answer, Failure, Outgoing};
use crate::handles::Dir;
use crate::state::{Result, State};
use motionbox_files::{Digest, FileError, Files, Folder, Rename};
use motionbox_model::Code;
use motionbox_web::http::header::{ETAG, IF_NONE_MATCH};
use motionbox_web::http::{HeaderMap, HeaderName, HeaderValue, Method};
use motionbox_web::{MAX_REDIRECTS, Patience};
use std::fmt::Display;
use std::io::{self, Read};
use std::time::Duration;
use url::Url;
use wasmtime::component::Resource;

/// For `get`: to connect, and again for the answer's headers.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);
/// Its body has a further second for each of these bytes that it may hold.
const SLOWEST_BYTES_PER_SECOND: u64 = 500_000;
const MAX_HEADERS: usize = 100;

fn failed(url: &str, cause: impl Display) -> Refusal {
    Code::HttpFailed.with(format!("cannot get {url}: {cause}")).into()
}

fn refusal(url: &str, failure: Failure) -> Refusal {
    match failure {
        Failure::Denied(message) => Error::Denied(message).into(),
        Failure::Other(cause) => failed(url, cause),
    }
}

fn header_map<'a>(url: &str, pairs: impl ExactSizeIterator<Item = (&'a str, &'a str)>) -> Result<HeaderMap> {
    if pairs.len() > MAX_HEADERS {
        return Err(Error::OverLimit(format!("a request has at most {MAX_HEADERS} headers")).into());
    }
    let header = |(name, value)| {
        let both = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(value).ok());
        both.ok_or_else(|| failed(url, format_args!("the header {name:?} is malformed")))
    };
    pairs.map(header).collect()
}

fn save(answer: &mut Answer, url: &str, limit: u64, target: &Folder, path: &str) -> motionbox_files::Result<Digest> {
    // The digest is of the draft, since another process may replace the file as soon as it lands.
    let draft = format!(".{}.partial", uuid::Uuid::new_v4());
    target.write_with(&draft, |file, _| match answer.copy_body(file, limit) {
        Ok(size) if size > limit => Err(FileError::OverLimit(format!("{url} is larger than {limit} bytes"))),
        Ok(_) => Ok(()),
        Err(error) if error.kind() == io::ErrorKind::StorageFull => Err(FileError::NoSpace(error.to_string())),
        Err(error) => Err(FileError::Other(error.to_string())),
    })?;
    let placed = target
        .digest(&draft)
        .and_then(|content| target.rename(&draft, target, path, Rename::Replace).map(|()| content));
    target.remove(&draft)?;
    placed
}

impl State {
    fn save(
        &self,
        answer: &mut Answer,
        url: &str,
        (target, path): (&Resource<Dir>, &str),
        limit: u64,
    ) -> Result<Digest> {
        self.spend_up_to(limit, |limit| {
            save(answer, url, limit, self.writable(target)?, path).map_err(|error| match error {
                FileError::Other(cause) => failed(url, cause),
                other => other.into(),
            })
        })
    }

    /// The parts in a row, and their length.
    fn body(&self, parts: Vec<Part>) -> Result<(Box<dyn Read>, u64)> {
        if parts.len() > self.tool.limits.handles {
            return Err(Error::OverLimit(format!("a body has at most {} parts", self.tool.limits.handles)).into());
        }
        let (mut whole, mut length): (Box<dyn Read>, u64) = (Box::new(io::empty()), 0);
        for part in parts {
            let (size, reader): (u64, Box<dyn Read>) = match part {
                Part::Bytes(bytes) => (bytes.len() as u64, Box::new(io::Cursor::new(bytes))),
                Part::File(file) => {
                    let open = &self.handles.get(&file)?.open;
                    (open.size()?, Box::new(FromStart(open.rewound()?, 0)))
                }
            };
            (whole, length) = (Box::new(whole.chain(reader.take(size))), length + size);
        }
        Ok((whole, length))
    }
}

/// Reads by position, since one file may be two parts.
struct FromStart(std::fs::File, u64);

impl Read for FromStart {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        std::os::unix::fs::FileExt::read_at(&self.0, buffer, self.1).inspect(|count| self.1 += *count as u64)
    }
}

impl Host for State {
    fn endpoint(&mut self, label: String) -> Result<Option<String>> {
        if !self.tool.grants.http.iter().any(|grant| grant.endpoint == label) {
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
        let mut next = Url::parse(&url).map_err(|error| failed(&url, error))?;
        let headers = header_map(&url, etag.iter().map(|etag| (IF_NONE_MATCH.as_str(), etag.as_str())))?;
        let body = ANSWER_TIMEOUT + Duration::from_secs((limit / SLOWEST_BYTES_PER_SECOND).min(3600));
        let wait = Patience { connect: ANSWER_TIMEOUT, answer: ANSWER_TIMEOUT, body };
        for redirects in 0..=MAX_REDIRECTS {
            self.owned(&target)?;
            self.check_running()?;
            let request = Outgoing {
                method: Method::GET,
                url: next.clone(),
                headers: headers.clone(),
                is_redirect: redirects > 0,
            };
            let sent = request.send(&self.tool, &self.call, (&mut io::empty(), 0), wait);
            let mut answer = sent.map_err(|failure| refusal(&url, failure))?;
            match (answer.status.as_u16(), answer.redirect(&next)) {
                (304, _) if etag.is_some() => return Ok(None),
                (_, Some(place)) => next = place,
                (200, _) => {
                    let content = self.save(&mut answer, &url, (&target, &path), limit)?.into();
                    return Ok(Some(Download { content, etag: answer.header(ETAG).map(str::to_owned) }));
                }
                (status, _) => return Err(failed(&url, format_args!("the server answered {status}"))),
            }
        }
        Err(failed(&url, "too many redirects"))
    }

    fn send(&mut self, request: Request, target: Resource<Dir>, path: String, limit: u64) -> Result<Response> {
        let Request { method, url, headers, body } = request;
        self.owned(&target)?;
        self.check_running()?;
        let request = Outgoing {
            method: method.parse().map_err(|error| failed(&url, error))?,
            url: url.parse().map_err(|error| failed(&url, error))?,
            headers: header_map(&url, headers.iter().map(|(name, value)| (name.as_str(), value.as_str())))?,
            is_redirect: false,
        };
        let (mut body, length) = self.body(body)?;
        let sent = request.send(&self.tool, &self.call, (&mut body, length), Outgoing::patience(&self.tool));
        let mut answer = sent.map_err(|failure| refusal(&url, failure))?;
        let content = self.save(&mut answer, &url, (&target, &path), limit)?.into();
        let text = |value: &HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
        let headers = answer.headers.iter().map(|(name, value)| (name.to_string(), text(value))).collect();
        Ok(Response { status: answer.status.as_u16(), headers, content })
    }
}
