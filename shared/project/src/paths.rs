//! Which paths a tool may read and write in a film, and how much source it may hold.

use crate::Manifest;
use motionbox_files::{ignored_parent, split};
use motionbox_model::{Code, Error, Result};
use std::collections::HashMap;
use unicode_normalization::UnicodeNormalization;

pub const MAX_PATH_CHARACTERS: usize = 240;
pub const MAX_SOURCE_FILES: usize = 100;
pub const MAX_SOURCE_BYTES: u64 = 8 << 20;
/// A film may outgrow those limits on disk. Its files can still be changed, up to this size each.
pub const MAX_EDITED_BYTES: u64 = 32 << 20;
/// What one write may add to the files of a film that has too many bytes already.
const MAX_EXCESS_GROWTH: u64 = 1 << 20;
/// What file systems allow in one name.
const MAX_NAME_BYTES: usize = 255;

const TEXT_TYPES: [&str; 12] = ["html", "css", "js", "mjs", "json", "svg", "md", "txt", "srt", "vtt", "csv", "glsl"];

pub fn refuse(path: &str, reason: &str) -> Error {
    let shown: String = path.chars().take(MAX_PATH_CHARACTERS).collect();
    Code::PathNotAllowed.with(format!("{shown:?} {reason}")).with("path", shown)
}

/// Checks a path that a caller gave, and returns it without any leading `./`.
pub fn plain(path: &str) -> Result<&str> {
    let plain = path.strip_prefix("./").unwrap_or(path);
    let has_drive = matches!(plain.as_bytes(), [letter, b':', b'/', ..] if letter.is_ascii_alphabetic());
    let reason = if plain.chars().count() > MAX_PATH_CHARACTERS
        || plain.split('/').any(|name| name.len() > MAX_NAME_BYTES)
    {
        format!("is too long. A path has at most {MAX_PATH_CHARACTERS} characters, and a name {MAX_NAME_BYTES} bytes.")
    } else if has_drive || plain.split('/').any(|name| matches!(name, "" | "." | "..")) {
        "is not a path inside the project. Use a relative one, such as scenes/intro.html.".into()
    } else if plain.contains(|c: char| c == '\\' || c.is_control()) {
        "has a backslash or a control character. Separate folders with /.".into()
    } else if let Some(folder) = ignored_parent(&plain.to_lowercase()) {
        format!("lies in {folder}/, which is reserved and never part of a film. Use another folder.")
    } else {
        return Ok(plain);
    };
    Err(refuse(path, &reason))
}

pub fn is_text(path: &str) -> bool {
    let extension = split(path).1.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    extension.is_some_and(|extension| TEXT_TYPES.contains(&extension.as_str()))
}

/// Like [`plain`], for a path that gets text.
pub fn text(path: &str) -> Result<&str> {
    let plain = plain(path)?;
    if is_text(plain) {
        return Ok(plain);
    }
    let types = TEXT_TYPES.join(", ");
    Err(refuse(
        path,
        &format!(
            "is not of a text type ({types}). Bring media in with motion_import_assets, and other files with copyFiles."
        ),
    ))
}

/// What a file system that ignores case and Unicode form takes a name for.
pub fn fold(name: &str) -> String {
    name.nfd().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfc().collect()
}

/// Each folder of a path, then the path, with whether it is a folder.
fn prefixes(path: &str) -> impl Iterator<Item = (&str, bool)> {
    path.match_indices('/').map(|(end, _)| (&path[..end], true)).chain([(path, false)])
}

/// The names in use in a film, as every file system would see them.
#[derive(Debug, Default)]
pub struct Names(HashMap<String, (String, bool)>);

impl Names {
    pub fn of<'a>(paths: impl IntoIterator<Item = &'a String>) -> Self {
        let named = paths.into_iter().flat_map(|path| prefixes(path));
        Self(named.map(|(name, is_folder)| (fold(name), (name.to_owned(), is_folder))).collect())
    }

    /// Takes a new file's path, unless it would collide with a name in use.
    pub fn add(&mut self, path: &str) -> Result<()> {
        for (name, is_folder) in prefixes(path) {
            match self.0.get(&fold(name)) {
                Some((other, _)) if other != name => {
                    return Err(refuse(
                        path,
                        &format!(
                            "differs from {other:?} only in case or Unicode form. Use that spelling, or another name."
                        ),
                    ));
                }
                Some((other, was_folder)) if !(is_folder && *was_folder) => {
                    let kind = if *was_folder { "folder" } else { "file" };
                    return Err(refuse(path, &format!("collides with the {kind} {other:?}. Use another name.")));
                }
                _ => {}
            }
        }
        self.0.extend(prefixes(path).map(|(name, is_folder)| (fold(name), (name.to_owned(), is_folder))));
        Ok(())
    }
}

/// The number and the bytes of the text files among these.
fn source_size<'a>(files: impl IntoIterator<Item = (&'a str, u64)>) -> (usize, u64) {
    let text = files.into_iter().filter(|(path, _)| is_text(path));
    text.fold((0, 0), |(count, bytes), (_, size)| (count + 1, bytes.saturating_add(size)))
}

fn too_much_source((count, bytes): (usize, u64)) -> Error {
    Code::LimitExceeded.with(format!(
        "the source would be {count} text files of {bytes} bytes, and the limits are {MAX_SOURCE_FILES} files and {MAX_SOURCE_BYTES} bytes. Delete or shrink some."
    ))
}

/// Checks the number and the bytes of a new film's text files.
pub fn check_source_size<'a>(files: impl IntoIterator<Item = (&'a str, u64)>) -> Result<()> {
    let size @ (count, bytes) = source_size(files);
    if count <= MAX_SOURCE_FILES && bytes <= MAX_SOURCE_BYTES { Ok(()) } else { Err(too_much_source(size)) }
}

/// Checks that a file is small enough to be read whole and changed.
pub fn check_editable(path: &str, size: u64) -> Result<()> {
    let message = || format!("{path} has {size} bytes, and a file that is edited has at most {MAX_EDITED_BYTES}.");
    if size <= MAX_EDITED_BYTES { Ok(()) } else { Err(Code::LimitExceeded.with(message())) }
}

/// Checks what a tool's write would make of a film. One that is past a limit may change, but hardly grow.
pub fn check_write(before: &Manifest, after: &Manifest) -> Result<()> {
    let (kept, added): (Vec<_>, Vec<_>) = after.keys().partition(|path| before.contains_key(*path));
    if !added.is_empty() {
        let mut names = Names::of(kept);
        added.iter().try_for_each(|path| names.add(path))?;
    }
    let mut written = after.iter().filter(|(path, blob)| is_text(path) && before.get(*path) != Some(blob));
    // Imported pictures are no source, though an SVG is text.
    let is_picture = |path: &str| fold(path).starts_with("assets/") && fold(path).ends_with(".svg");
    let counts = |path: &String| !is_picture(path) || before.get(path) != after.get(path);
    let measure = |files: &Manifest| {
        source_size(files.iter().filter(|(path, _)| counts(path)).map(|(path, blob)| (path.as_str(), blob.size)))
    };
    let ((old_count, old_bytes), size @ (count, bytes)) = (measure(before), measure(after));
    let may_grow = old_bytes > MAX_SOURCE_BYTES && !added.iter().any(|path| is_text(path));
    let most_bytes = MAX_SOURCE_BYTES.max(old_bytes + if may_grow { MAX_EXCESS_GROWTH } else { 0 });
    if count > MAX_SOURCE_FILES.max(old_count) || bytes > most_bytes {
        return Err(too_much_source(size));
    }
    written.try_for_each(|(path, blob)| check_editable(path, blob.size))
}
