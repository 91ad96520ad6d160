//! One HTTP request of a tool's: checked against its grants, given its secret, and answered without that secret.

use crate::Tool;
use crate::call::Call;
use aho_corasick::AhoCorasick;
use motionbox_registry::{HttpGrant, Secret};
use motionbox_web::http::header::{CONTENT_ENCODING, CONTENT_LENGTH, LOCATION, RANGE};
use motionbox_web::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, StatusCode};
use motionbox_web::{Patience, SendBody};
use std::io::{self, Read, Write};
use std::sync::atomic::Ordering;
use std::time::Duration;
use url::Url;

/// The host's to set. Each says where a message ends, whom it is for, or how its answer is packed.
const OWN_HEADERS: &str =
    "host content-length transfer-encoding connection keep-alive upgrade te expect accept-encoding proxy-authorization";
const MAX_SECRET_BYTES: u64 = 1 << 20;

pub(crate) enum Failure {
    Denied(String),
    Other(String),
}

pub(crate) struct Outgoing {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    /// Whether a server chose the URL.
    pub is_redirect: bool,
}

pub(crate) struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    body: Box<dyn Read + Send>,
    /// Finds the secret that was sent, and has as many asterisks.
    mask: Option<(AhoCorasick, [String; 1])>,
}

fn read(secret: &Secret) -> Option<String> {
    let text = match secret {
        Secret::Env(name) => std::env::var(name).ok()?,
        Secret::File(path) => {
            motionbox_film::decode(&crate::component::read_file(path, MAX_SECRET_BYTES).ok()?).0.into_owned()
        }
    };
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn is_under(url: &Url, endpoint: &Url) -> bool {
    let rest = url.path().strip_prefix(endpoint.path().trim_end_matches('/'));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Outgoing {
    /// For a server that may take as long as the call.
    pub fn patience(tool: &Tool) -> Patience {
        let whole = Duration::from_millis(tool.limits.wall_ms.min(u32::MAX.into()));
        Patience { answer: whole, body: whole, ..Patience::USUAL }
    }

    /// The grant whose secret goes with it, if any.
    fn check<'a>(&self, tool: &'a Tool) -> Result<Option<(&'a HttpGrant, &'a Secret)>, Failure> {
        let granted = tool.grants.http.iter().filter_map(|own| Some((own, tool.labels.endpoints.get(&own.endpoint)?)));
        let near: Vec<_> = granted.filter(|(_, endpoint)| endpoint.origin() == self.url.origin()).collect();
        let mut allowing = near.iter().filter(|(grant, _)| grant.allows(self.method.as_str())).peekable();
        if allowing.peek().is_none() || tool.is_withdrawn.load(Ordering::SeqCst) {
            let what = if near.is_empty() { String::new() } else { format!("{} at ", self.method) };
            let how = if self.is_redirect { ", which the server redirects to" } else { "" };
            let (name, origin) = (&tool.descriptor.name, self.url.origin().ascii_serialization());
            return Err(Failure::Denied(format!("{name} is not granted {what}the origin {origin}{how}")));
        }
        let mut own = allowing.filter(|(_, endpoint)| !self.is_redirect && is_under(&self.url, endpoint));
        Ok(own.find_map(|(grant, _)| Some((*grant, tool.labels.secrets.get(&grant.endpoint)?))))
    }

    /// Adds the header, and gives the secret. No message holds it.
    fn sign(&mut self, grant: &HttpGrant, source: &Secret) -> Result<String, Failure> {
        let secret =
            read(source).ok_or_else(|| Failure::Other(format!("its secret, {source}, is missing or empty")))?;
        let (name, form) = grant.secret_header().expect("it was checked with the registry");
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(form.replace("{}", &secret)).ok());
        let (name, mut value) =
            header.ok_or_else(|| Failure::Other(format!("its secret, {source}, is not one line")))?;
        value.set_sensitive(true);
        self.headers.insert(name, value);
        // An answer that repeats the secret could be asked for in pieces.
        self.headers.remove(RANGE);
        Ok(secret)
    }

    /// `body` has its length. Any status is an answer.
    pub fn send(
        mut self,
        tool: &Tool,
        call: &Call,
        body: (&mut dyn Read, u64),
        wait: Patience,
    ) -> Result<Answer, Failure> {
        let signer = self.check(tool)?;
        OWN_HEADERS.split(' ').for_each(|name| drop(self.headers.remove(name)));
        let secret = signer.map(|(grant, source)| self.sign(grant, source)).transpose()?;
        let has_body = body.1 > 0 || [Method::POST, Method::PUT, Method::PATCH].contains(&self.method);
        if !self.method.is_safe() {
            call.note_effect();
        }
        let mut request = Request::builder().method(self.method);
        self.headers.extend(has_body.then(|| (CONTENT_LENGTH, HeaderValue::from(body.1))));
        *request.headers_mut().expect("the method is valid") = self.headers;
        let mask = secret.map(|it| (AhoCorasick::new([&it]).expect("it is short"), ["*".repeat(it.len())]));
        let hidden =
            |text: &[u8]| mask.as_ref().map_or(text.to_vec(), |(own, stars)| own.replace_all_bytes(text, stars));
        let failure =
            |error: motionbox_web::Error| String::from_utf8_lossy(&hidden(error.to_string().as_bytes())).into();
        let sent = if has_body {
            motionbox_web::send(&self.url, request, SendBody::from_reader(body.0), wait)
        } else {
            motionbox_web::send(&self.url, request, (), wait)
        };
        let (mut head, body) = sent.map_err(|error| Failure::Other(failure(error)))?.into_parts();
        for value in head.headers.values_mut() {
            *value = HeaderValue::from_bytes(&hidden(value.as_bytes())).expect("it only gained asterisks");
        }
        // The body is given unpacked.
        if head.headers.get(CONTENT_ENCODING).is_some_and(|packing| packing == "gzip") {
            [CONTENT_ENCODING, CONTENT_LENGTH].into_iter().for_each(|name| drop(head.headers.remove(name)));
        }
        Ok(Answer { status: head.status, headers: head.headers, body: Box::new(body.into_reader()), mask })
    }
}

impl Answer {
    pub fn header(&self, name: HeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn redirect(&self, from: &Url) -> Option<Url> {
        from.join(self.header(LOCATION).filter(|_| motionbox_web::is_redirect(self.status))?).ok()
    }

    /// Writes at most one byte over `limit`, and gives how many it wrote.
    pub fn copy_body(&mut self, mut target: impl Write, limit: u64) -> io::Result<u64> {
        let most = limit.saturating_add(1);
        let mut body = (&mut self.body).take(most);
        match &self.mask {
            Some((secret, stars)) => secret.try_stream_replace_all(&mut body, target, stars)?,
            None => drop(io::copy(&mut body, &mut target)?),
        }
        Ok(most - body.limit())
    }
}
