//! Media files that a page makes, such as the sound of Web Audio, and hands over for FFmpeg to read.

use crate::runtime::PREFIX;
use base64::prelude::{BASE64_STANDARD, Engine};
use motionbox_child::Scratch;
use motionbox_film::file_path;
use motionbox_model::{Code, Error, Result};
use std::collections::HashMap;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::OnceLock;
use url::Url;

/// What a WAV file can hold.
const MAX_BYTES: u64 = 4 << 30;

fn route(url: &str) -> Option<String> {
    Some(file_path(url)?.strip_prefix(&PREFIX[1..])?.strip_prefix("made")?.to_owned())
}

pub(crate) fn is_upload(url: &str) -> bool {
    route(url).is_some_and(|rest| rest.is_empty())
}

/// The name of the file at such a URL, which is a hash of its content.
pub(crate) fn upload_name(url: &str) -> Option<String> {
    Some(route(url)?.strip_prefix('/')?.to_owned())
}

fn malformed() -> Error {
    Code::RenderFailed.with("the film asks for a path that is reserved")
}

#[derive(Default)]
pub(crate) struct Uploads(OnceLock<Result<Scratch>>);

impl Uploads {
    pub fn path(&self, name: &str) -> Result<PathBuf> {
        let folder = self.0.get_or_init(|| Ok(Scratch::new()?)).as_ref().map_err(Clone::clone)?;
        let is_hash = name.len() == 64 && name.bytes().all(|digit| digit.is_ascii_hexdigit());
        is_hash.then(|| folder.path().join(name)).ok_or_else(malformed)
    }

    /// Writes one piece, whose body is base64 text.
    pub fn write(&self, url: &str, body: &[u8]) -> Result<()> {
        let query: HashMap<_, _> = Url::parse(url).map_err(|_| malformed())?.query_pairs().into_owned().collect();
        let at = query.get("at").and_then(|at| at.parse().ok()).filter(|at| *at < MAX_BYTES).ok_or_else(malformed)?;
        let path = self.path(query.get("name").ok_or_else(malformed)?)?;
        // Each browser of a render writes the same bytes.
        let file = std::fs::File::options().create(true).write(true).truncate(false).open(path)?;
        Ok(file.write_all_at(&BASE64_STANDARD.decode(body).map_err(|_| malformed())?, at)?)
    }
}
