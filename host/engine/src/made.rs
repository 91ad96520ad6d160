//! Media files that a page makes, such as the sound of Web Audio, and hands over for FFmpeg to read.

use crate::{Code, Error, Result, Run, runtime};
use base64::prelude::{BASE64_STANDARD, Engine};
use motionbox_child::Scratch;
use motionbox_files::OpenFile;
use motionbox_film::file_path;
use serde_json::Value;
use std::collections::HashMap;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use url::Url;

/// What a WAV file can hold.
const MAX_BYTES: u64 = 4 << 30;

fn route(url: &str) -> Option<String> {
    Some(file_path(url)?.strip_prefix(&runtime::PREFIX[1..])?.strip_prefix("made")?.to_owned())
}

pub(crate) fn is_upload(url: &str) -> bool {
    route(url).is_some_and(|rest| rest.is_empty())
}

/// The name of the file at such a URL, which is a hash of its content.
pub(crate) fn name_in(url: &str) -> Option<String> {
    Some(route(url)?.strip_prefix('/')?.to_owned())
}

fn malformed() -> Error {
    Code::RenderFailed.with("the film asks for a path that is reserved")
}

fn path(run: &Run, name: &str) -> Result<PathBuf> {
    let folder = run.learnt().made.get_or_init(|| Ok(Scratch::new()?)).as_ref().map_err(Clone::clone)?;
    let is_hash = name.len() == 64 && name.bytes().all(|digit| digit.is_ascii_hexdigit());
    is_hash.then(|| folder.path().join(name)).ok_or_else(malformed)
}

/// Writes one piece. Its body is base64 text, which the browser's protocol has put in base64 again.
pub(crate) fn keep(run: &Run, url: &str, entries: &[Value]) -> Result<()> {
    let query: HashMap<_, _> = Url::parse(url).map_err(|_| malformed())?.query_pairs().into_owned().collect();
    let at = query.get("at").and_then(|at| at.parse().ok()).filter(|at| *at < MAX_BYTES).ok_or_else(malformed)?;
    let parts = entries.iter().map(|entry| BASE64_STANDARD.decode(entry["bytes"].as_str()?).ok());
    let bytes = parts.collect::<Option<Vec<_>>>().and_then(|parts| BASE64_STANDARD.decode(parts.concat()).ok());
    let path = path(run, query.get("name").ok_or_else(malformed)?)?;
    // Each browser of a render writes the same bytes.
    let file = std::fs::File::options().create(true).write(true).truncate(false).open(path)?;
    file.write_all_at(&bytes.ok_or_else(malformed)?, at)?;
    run.advance();
    Ok(())
}

pub(crate) fn open(run: &Run, name: &str) -> Result<OpenFile> {
    Ok(OpenFile::at(&path(run, name)?)?)
}
