//! [`Origin`]: the answer to every request that a rendering page makes.

use crate::footage::Footage;
use crate::runtime::{self, Mode};
use crate::{Code, Error, Film, Result, Run};
use motionbox_film::file_path;
use std::collections::HashMap;
use url::Url;

/// The largest file, video and audio apart, that a page may load. Chromium takes no message over 100 MB.
const MAX_RESOURCE_BYTES: u64 = 64 << 20;

pub(crate) struct Reply {
    pub status: u16,
    pub content_type: String,
    pub body: Vec<u8>,
}

impl Reply {
    fn ok(content_type: impl Into<String>, body: impl Into<Vec<u8>>) -> Self {
        Self { status: 200, content_type: content_type.into(), body: body.into() }
    }

    fn missing(text: &str) -> Self {
        Self { status: 404, ..Self::ok("text/plain; charset=utf-8", text) }
    }
}

pub(crate) struct Origin<'a> {
    film: &'a Film<'a>,
    pub footage: Footage<'a>,
}

impl<'a> Origin<'a> {
    pub fn new(run: &'a Run, film: &'a Film<'a>) -> Self {
        Self { film, footage: Footage::new(run, film) }
    }

    /// `kind` is DevTools' resource type. An error means that the film would not look as it was written.
    pub fn answer(&mut self, url: &str, kind: &str) -> Result<Reply> {
        if kind == "Media" {
            return Ok(Reply::missing("FFmpeg reads media, and the browser never does"));
        }
        let path = local_path(url)?;
        if let Some(name) = path.strip_prefix(&runtime::PREFIX[1..]) {
            return self.runtime(name, url);
        }
        let failed = |cause: String| Code::RenderFailed.with(format!("the film loads {path}, but {cause}"));
        let file = self.film.files.find(&path).map_err(|error| failed(format!("has no such file ({error})")))?;
        if file.size()? > MAX_RESOURCE_BYTES {
            return Err(failed(format!("it is over the limit of {MAX_RESOURCE_BYTES} bytes")));
        }
        let body = file.read_range(0, MAX_RESOURCE_BYTES)?;
        Ok(if path == self.film.entry && kind == "Document" {
            Reply::ok("text/html; charset=utf-8", runtime::entry_page(&body, &self.film.composition, Mode::Render))
        } else {
            Reply::ok(runtime::content_type(&path), body)
        })
    }

    fn runtime(&mut self, name: &str, url: &str) -> Result<Reply> {
        if let Some(text) = runtime::file(name) {
            return Ok(Reply::ok(runtime::content_type(name), text));
        }
        let malformed = || Code::RenderFailed.with(format!("the film loads {url}, which is reserved"));
        let query: HashMap<String, String> =
            Url::parse(url).map_err(|_| malformed())?.query_pairs().into_owned().collect();
        let field = |name: &str| query.get(name).ok_or_else(malformed);
        let number = |name| field(name)?.parse().ok().filter(|n: &f64| (0.0..1e9).contains(n)).ok_or_else(malformed);
        match name {
            // An element may have other sources to try, so the page decides whether this failure matters.
            "length" => {
                match local_path(field("url")?).and_then(|path| self.footage.length(&path, field("kind")? == "video")) {
                    Ok(seconds) => Ok(Reply::ok("application/json", seconds.to_string())),
                    Err(Error { code: Code::MediaUnreadable | Code::RenderFailed, message }) => {
                        Ok(Reply::missing(&message))
                    }
                    Err(error) => Err(error),
                }
            }
            "still" => {
                let (path, rate) = (local_path(field("url")?)?, number("rate")?.clamp(0.1, 10.0));
                let (content_type, bytes) = self.footage.still(number("clip")? as u32, &path, number("at")?, rate)?;
                Ok(Reply::ok(content_type, bytes))
            }
            _ => Err(malformed()),
        }
    }
}

pub(crate) fn local_path(url: &str) -> Result<String> {
    file_path(url).ok_or_else(|| {
        let url: String = url.chars().take(200).collect();
        Code::RenderFailed
            .with(format!("the film loads {url}, but a film has no network. Copy the file into its folder."))
    })
}
