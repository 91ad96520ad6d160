//! Reading part of a text file, by byte offsets that never split a character.

use motion_common::Project;
use motionbox_files::Files;
use motionbox_model::{Code, Error, Result};
use motionbox_project::paths;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Clients cut a result at about 10,000 tokens.
const DEFAULT_LENGTH: u64 = 32_000;
const MAX_LENGTH: u64 = 2 << 20;
/// A reply holds the text twice, escaped once and twice, and clients drop a message of 8 MiB.
const MAX_REPLY_BYTES: usize = 7 << 20;

/// Reads part of a UTF-8 file of the film. Go on from nextOffset until that is null.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FileRange {
    /// Project-relative.
    path: String,
    /// In bytes: 0, or the nextOffset of the read before.
    #[schemars(range(max = 9_007_199_254_740_991_u64))]
    offset: Option<u64>,
    /// In bytes, from 1 to 2097152. Default 32000.
    #[schemars(range(min = 1, max = 9_007_199_254_740_991_u64))]
    length: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FilePart {
    path: String,
    content: String,
    offset: u64,
    /// Null at the end.
    next_offset: Option<u64>,
    total_bytes: u64,
}

pub fn read(project: &Project, range: &FileRange) -> Result<FilePart> {
    // A file that was made directly can be read whatever its name.
    let path = if project.current.files.contains_key(&range.path) { &range.path } else { paths::plain(&range.path)? };
    let (offset, length) = (range.offset.unwrap_or(0), range.length.unwrap_or(DEFAULT_LENGTH));
    if length > MAX_LENGTH {
        return Err(
            Code::LimitExceeded.with(format!("file.length is over {MAX_LENGTH} bytes. Read the file in parts."))
        );
    }
    let file = project.film.open(path)?;
    let total_bytes = file.size()?;
    if offset > total_bytes {
        return Err(Error::invalid("file.offset", &format!("is past the end; the file has {total_bytes} bytes.")));
    }
    // Up to three bytes on either side tell a cut character from bytes that are not UTF-8.
    let before = offset.min(3);
    let window = file.read(offset - before, before + length + 3)?;
    let is_inside = |at: usize| window.get(at).is_some_and(|byte| byte & 0xc0 == 0x80);
    let not_text = || {
        let message = format!(
            "{path} is not UTF-8 text, so it cannot be read here. It is at {}/{path}.",
            project.film.location()
        );
        Code::FileNotUtf8.with(message)
    };
    let (start, wanted_end) = ((before as usize).min(window.len()), ((before + length) as usize).min(window.len()));
    let first = (0..=start).rev().find(|&at| !is_inside(at)).ok_or_else(not_text)?;
    let last = (wanted_end..=window.len()).find(|&at| !is_inside(at)).unwrap_or(window.len());
    let text = str::from_utf8(&window[first..last]).map_err(|_| not_text())?;
    if first != start {
        return Err(Error::invalid(
            "file.offset",
            &format!("is inside a character, which starts at {}.", offset - (start - first) as u64),
        ));
    }
    let mut reply_bytes = 0;
    let fitting = text.bytes().take_while(|byte| {
        reply_bytes += match byte {
            b'"' | b'\\' => 6,
            b'\n' | b'\r' | b'\t' => 5,
            ..b' ' => 13,
            _ => 2,
        };
        reply_bytes <= MAX_REPLY_BYTES
    });
    let content = &text[..text.floor_char_boundary(fitting.count().min(wanted_end - start))];
    let end = offset + content.len() as u64;
    if content.is_empty() && end < total_bytes {
        return Err(Error::invalid(
            "file.length",
            "is shorter than the character at that offset. Ask for at least 4 bytes.",
        ));
    }
    Ok(FilePart {
        path: path.to_owned(),
        content: content.to_owned(),
        offset,
        next_offset: (end < total_bytes).then_some(end),
        total_bytes,
    })
}
