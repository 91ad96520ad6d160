//! [`Origin`]: the answer to every request that a rendering page makes.

use crate::footage::{Footage, Shot};
use crate::inputs::{FOOTAGE, Input, Inputs, MEDIA};
use crate::prepared::{Prepared, media_name, unavailable};
use crate::runtime::{self, Mode};
use crate::uploads::{is_upload, upload_name};
use motionbox_browser::{Reply, Request, Server};
use motionbox_files::OpenFile;
use motionbox_film::{decode, file_path};
use motionbox_media::{MAX_RATE, MIN_RATE, Speed};
use motionbox_model::{Code, Error, Result, sha256};
use motionbox_packages::{Answer, UNFETCHED_FONT};
use motionbox_picture::Frame;
use serde_json::json;
use std::collections::{BTreeSet, HashMap, HashSet};
use url::Url;

/// The largest file, video and audio apart, that a page may load. Chromium takes no message over 100 MB.
const MAX_RESOURCE_BYTES: u64 = 64 << 20;

/// With this query the page asks for no more of a picture than tells whether it moves.
const HEAD_QUERY: &str = "motionbox-head";
const HEAD_BYTES: usize = 1 << 16;

pub struct Origin<'a> {
    film: &'a Prepared<'a>,
    pub(crate) footage: Footage<'a>,
    /// Why font files did not load. A face may have another source, so the page decides whether that matters.
    pub font_failures: Vec<String>,
    /// Where a check collects what would fail a render, each with the frame that it came on.
    pub tolerated: Option<Vec<(u32, String)>>,
    pub frame: u32,
    inputs: Inputs,
    /// Each media file's URL and kind.
    media: BTreeSet<(String, &'static str)>,
    /// What has been answered. A step that gets something new is slow, and has not stalled.
    answered: HashSet<String>,
}

fn failed(name: &str, cause: impl std::fmt::Display) -> Error {
    Code::RenderFailed.with(format!("the film loads {name}, but {cause}"))
}

fn read(name: &str, file: &OpenFile) -> Result<Vec<u8>> {
    if file.size()? > MAX_RESOURCE_BYTES {
        return Err(failed(name, format_args!("it is over the limit of {MAX_RESOURCE_BYTES} bytes")));
    }
    Ok(file.read_range(0, MAX_RESOURCE_BYTES)?)
}

fn hash_reply(Reply { status, header: (name, value), body }: &Reply) -> String {
    sha256(format!("{status} {name}: {value} {}", sha256(body)))
}

impl Prepared<'_> {
    /// The first that is no longer what it was.
    pub fn changed_input<'b>(&self, inputs: &'b Inputs) -> Option<&'b Input> {
        inputs.iter().find(|Input { url, kind, hash }| {
            let answer = || Ok(hash_reply(&Origin::new(self).reply(url, "GET", kind)?));
            let now = match kind.as_str() {
                MEDIA | FOOTAGE => Ok(self.hash_media(url)),
                _ => self.hash_once(format!("{kind} {url}"), answer),
            };
            now.as_ref() != Ok(hash)
        })
    }
}

impl Server for Origin<'_> {
    fn answer(&mut self, Request { url, method, kind, body }: &Request) -> Result<Reply> {
        let reply = if is_upload(url) && !body.is_empty() {
            self.film
                .uploads
                .write(url, body)
                .inspect(|()| self.film.tools.run.advance())
                .map(|()| Reply::ok("text/plain", ""))
        } else {
            self.reply(url, method, kind)
        };
        match (reply, &mut self.tolerated) {
            (Err(error), Some(tolerated)) if error.code == Code::RenderFailed => {
                tolerated.push((self.frame, error.message));
                Ok(Reply::missing(""))
            }
            (reply, _) => reply,
        }
    }
}

impl<'a> Origin<'a> {
    pub fn new(film: &'a Prepared<'a>) -> Self {
        let (font_failures, tolerated, frame, inputs, media, answered) = Default::default();
        Self { film, footage: Footage::new(film), font_failures, tolerated, frame, inputs, media, answered }
    }

    /// All that the page has loaded so far.
    pub fn inputs(&mut self) -> Inputs {
        // FFmpeg reads a file long after it is first asked for.
        for (url, kind) in self.media.clone() {
            self.record(&url, kind, |film| film.hash_media(&url));
        }
        self.inputs.clone()
    }

    pub(crate) fn picture(&mut self, shot: Shot<'_>, shown: (f64, f64)) -> Result<&Frame> {
        self.record_media(shot.url, FOOTAGE);
        self.footage.picture(shot, shown)
    }

    fn record(&mut self, url: &str, kind: &str, hash: impl FnOnce(&Prepared<'_>) -> String) {
        self.inputs.extend(self.film.records_inputs.then(|| Input {
            url: url.into(),
            kind: kind.into(),
            hash: hash(self.film),
        }));
    }

    fn record_media(&mut self, url: &str, kind: &'static str) {
        if upload_name(url).is_none() && self.media.insert((url.to_owned(), kind)) {
            self.record(url, kind, |film| film.hash_media(url));
        }
    }

    fn advance(&mut self, name: String) {
        if self.answered.insert(name) {
            self.film.tools.run.advance();
        }
    }

    /// `kind` is DevTools' resource type. An error means that the film would not look as it was written.
    fn reply(&mut self, url: &str, method: &str, kind: &str) -> Result<Reply> {
        let reply = match file_path(url) {
            _ if kind == "Media" => return Ok(Reply::missing("FFmpeg reads media, and the browser never does")),
            Some(path) => match path.strip_prefix(&runtime::PREFIX[1..]) {
                Some(name) => return self.runtime(name, url),
                None if url.ends_with(HEAD_QUERY) => self.local(&path, kind).map(|mut reply| {
                    reply.body.truncate(HEAD_BYTES);
                    reply
                }),
                None => self.local(&path, kind),
            },
            None if ["GET", "HEAD"].contains(&method) => self.remote(url),
            None => Err(failed(url, format_args!("a film cannot send a {method} request"))),
        };
        let reply = match reply {
            Err(Error { code: Code::RenderFailed, message, .. }) if kind == "Font" => {
                let remedy = "To draw with this machine's fonts, put data-fonts=\"local\" on the root.";
                self.font_failures.push(message);
                self.font_failures.extend(url.ends_with(UNFETCHED_FONT).then(|| remedy.to_owned()));
                Reply::missing("")
            }
            other => other?,
        };
        self.record(url, kind, |_| hash_reply(&reply));
        self.advance(media_name(url));
        Ok(reply)
    }

    fn local(&self, path: &str, kind: &str) -> Result<Reply> {
        if path == self.film.entry && kind == "Document" {
            return Ok(Reply::ok("text/html; charset=utf-8", self.film.entry_page(Mode::Render, &self.film.fonts)?));
        }
        let file =
            self.film.files.find(path).map_err(|error| failed(path, format_args!("has no such file ({error})")))?;
        let (content_type, bytes) = (runtime::content_type(path), read(path, &file)?);
        if (runtime::is_rewritten(path) || content_type == "application/json") && decode(&bytes).1 {
            return Err(failed(path, "it is not UTF-8. Save it as UTF-8."));
        }
        Ok(Reply::ok(
            content_type,
            runtime::served(
                self.film.files,
                self.film.composition.dialect,
                path,
                bytes,
                Mode::Render,
                kind == "Document",
            ),
        ))
    }

    fn remote(&self, url: &str) -> Result<Reply> {
        let asked = url.to_owned();
        Ok(
            match self
                .film
                .tools
                .fetch(move |packages| packages.answer(&asked))?
                .map_err(|cause| unavailable(url, &cause))?
            {
                Answer::Bytes { name, bytes } => Reply::ok(runtime::content_type(&name), bytes),
                Answer::Download { path, content_type } => Reply::ok(
                    content_type.unwrap_or_else(|| runtime::content_type(url)),
                    read(url, &OpenFile::at(&path)?)?,
                ),
                Answer::Redirect(place) => Reply { status: 302, header: ("Location", place), body: Vec::new() },
            },
        )
    }

    fn runtime(&mut self, name: &str, url: &str) -> Result<Reply> {
        if let Some(text) = runtime::file(name) {
            return Ok(Reply::ok(runtime::content_type(name), text));
        }
        let malformed = || failed(url, "that path is reserved");
        let query: HashMap<String, String> =
            Url::parse(url).map_err(|_| malformed())?.query_pairs().into_owned().collect();
        let field = |name: &str| query.get(name).ok_or_else(malformed);
        let number = |name| field(name)?.parse().ok().filter(|n: &f64| (0.0..1e9).contains(n)).ok_or_else(malformed);
        if name == "advanced" {
            return number("frame").map(|_| self.film.tools.run.advance()).map(|()| Reply::ok("text/plain", ""));
        }
        if name == "order" {
            return field("url").map(|url| self.film.made.order(url)).map(|()| Reply::ok("text/plain", ""));
        }
        self.record_media(field("url")?, if ["length", "words", "beats"].contains(&name) { MEDIA } else { FOOTAGE });
        let rate = || number("rate").map(|rate| rate.clamp(MIN_RATE, MAX_RATE));
        let reply = match name {
            // An element may have other sources to try, so the page decides whether this failure matters.
            "length" => match self.footage.info(field("url")?, field("kind")? == "video") {
                Ok(info) => {
                    let (width, height) = info.video.as_ref().map_or((0, 0), |video| (video.width, video.height));
                    let has_alpha = info.video.as_ref().is_some_and(|video| video.has_alpha);
                    let facts = json!({ "duration": info.duration, "videoWidth": width, "videoHeight": height, "hasAlpha": has_alpha });
                    Ok(Reply::ok("application/json", facts.to_string()))
                }
                Err(Error { code: Code::MediaUnreadable | Code::RenderFailed, message, .. }) => {
                    Ok(Reply::missing(&message))
                }
                Err(error) => Err(error),
            },
            "still" => {
                let shot = Shot { clip: number("clip")? as u32, url: field("url")?, at: number("at")?, rate: rate()? };
                let (content_type, bytes) = self.footage.still(shot, number("share")?)?;
                Ok(Reply::ok(content_type, bytes))
            }
            "words" => match self.film.made.folder(self.film.tools, field("url")?) {
                Some(folder) => Ok(Reply::ok("text/vtt", std::fs::read(folder?.join(motionbox_speech::WORDS))?)),
                None => Err(malformed()),
            },
            "beats" => Ok(Reply::ok("application/json", json!(self.footage.beats(field("url")?)?).to_string())),
            "samples" => {
                let speed = Speed { rate: rate()?, keeps_pitch: field("keepsPitch")? == "true" };
                let bytes =
                    self.footage.samples(field("url")?, number("from")?, speed, number("seconds")?.min(60.0))?;
                Ok(Reply::ok("application/octet-stream", bytes))
            }
            _ => Err(malformed()),
        };
        self.advance(format!("{name} {} {:?}", media_name(field("url")?), query.get("clip")));
        reply
    }
}
