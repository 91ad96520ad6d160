//! The three ways to give a new project its first files.

use motion_catalogue::{Content, Found, mismatch};
use motion_common::{Dir, Entry, Guest};
use motionbox_files::{Files, Kind};
use motionbox_model::{Code, Error, Result};
use motionbox_project::paths::{self, Names};
use motionbox_project::{Draft, MAX_FILE_BYTES, walk};
use motionbox_sdk::files;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MAX_COPIED_FILES: usize = 10_000;
const SKIPPED_SHOWN: usize = 100;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Skipped {
    /// What fromDirectory left out. At most 100.
    skipped: Vec<SkippedPath>,
    skipped_total: usize,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct SkippedPath {
    path: String,
    reason: String,
}

pub fn title_card(draft: &mut Draft<Guest>, title: &str) -> Result<()> {
    let blank = include_str!("../../../../shared/templates/blank/index.html");
    draft.add_bytes(Entry::DEFAULT, blank.replace("Untitled film", &html_escape::encode_text(title)).as_bytes())
}

pub fn from_template(draft: &mut Draft<Guest>, template: &Found) -> Result<()> {
    paths::check_source_size(template.entry.files.iter().map(|file| (file.path.as_str(), file.size)))?;
    for listed in &template.entry.files {
        match template.content(listed)? {
            Content::BuiltIn(bytes) => draft.add_bytes(&listed.path, bytes)?,
            // The cache is shared, so it is the copy that must match.
            Content::Cached { file, .. } => {
                if draft.add_file(&listed.path, &file, MAX_FILE_BYTES)?.sha256 != listed.sha256 {
                    return Err(mismatch(listed));
                }
            }
        }
    }
    Ok(())
}

pub fn from_directory(draft: &mut Draft<Guest>) -> Result<Skipped> {
    let source = Dir(files::argument_folder("/fromDirectory")?);
    if source.stat(Entry::DEFAULT)?.is_none_or(|entry| entry.kind != Kind::File) {
        return Err(Error::invalid("fromDirectory", "has no index.html, so it is not a film's folder."));
    }
    let mut listing = walk(&source, MAX_COPIED_FILES)?;
    if listing.files.len() > MAX_COPIED_FILES {
        let message = format!("fromDirectory holds more than {MAX_COPIED_FILES} files. Name the film's own folder.");
        return Err(Code::LimitExceeded.with(message));
    }
    // Of two names that differ only in case the first is kept.
    listing.files.sort_by_key(|(path, _)| path != Entry::DEFAULT);
    let ignored = listing.skipped.into_iter().map(|(path, kind)| {
        let reason = if kind == Kind::Folder {
            "Such a folder is never part of a film."
        } else {
            "It is a link or a special file."
        };
        SkippedPath { path, reason: reason.to_owned() }
    });
    let (mut skipped, mut kept, mut names) = (ignored.collect::<Vec<_>>(), Vec::new(), Names::default());
    for (path, entry) in listing.files {
        match paths::plain(&path).and_then(|plain| names.add(plain)) {
            Err(error) => skipped.push(SkippedPath { path, reason: error.message }),
            Ok(()) if entry.size > MAX_FILE_BYTES => {
                skipped.push(SkippedPath { path, reason: format!("It is over {MAX_FILE_BYTES} bytes.") })
            }
            Ok(()) => kept.push((path, entry.size)),
        }
    }
    paths::check_source_size(kept.iter().map(|(path, size)| (path.as_str(), *size)))?;
    for (path, _) in &kept {
        draft.add_file(path, &source.open(path)?, MAX_FILE_BYTES)?;
    }
    let skipped_total = skipped.len();
    skipped.truncate(SKIPPED_SHOWN);
    Ok(Skipped { skipped, skipped_total })
}
