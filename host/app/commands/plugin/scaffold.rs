//! `motionbox plugin new`.

use crate::output::say;
use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use motionbox_files::{Files, Folder, split};
use std::path::Path;

/// What every language gets, and then a folder for each. A name's ending `.in` is dropped.
static WRITTEN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/host/app/commands/plugin/scaffold");
static WIT: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/wit");
static SDK: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/plugins/sdk");

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    Rust,
    Python,
    Js,
}

fn write(folder: &Folder, files: &Dir<'_>, name: &str) -> Result<()> {
    for file in files.files() {
        let (path, text) = (file.path().to_string_lossy(), file.contents_utf8().context("a scaffold's file is text")?);
        let path = path.split_once('/').map_or("", |(_, rest)| rest.trim_end_matches(".in"));
        folder.make_folder(split(path).0)?;
        folder.write(path, text.replace("TOOL_NAME", name).as_bytes())?;
    }
    files.dirs().try_for_each(|inner| write(folder, inner, name))
}

pub fn new(dir: &Path, name: Option<String>, language: Language) -> Result<()> {
    let own =
        || Some(std::path::absolute(dir).ok()?.file_name()?.to_str()?.to_lowercase().replace([' ', '-', '.'], "_"));
    let name = name.or_else(own).context("the folder has no name; pass --name")?;
    let is_plain = name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    ensure!(
        is_plain && name.len() <= 64 && name.starts_with(|c: char| c.is_ascii_lowercase()),
        "{name:?} cannot name a tool; pass --name with a letter, then up to 63 of a-z, 0-9 and _"
    );
    let folder = Folder::create(dir)?;
    ensure!(folder.list("")?.iter().all(|entry| entry.name == ".git"), "{} is not empty", dir.display());
    for part in ["all".to_owned(), format!("{language:?}").to_lowercase()] {
        write(&folder, WRITTEN.get_dir(part).expect("each language has a folder"), &name)?;
    }
    let copy = |files: &Dir<'_>, path| anyhow::Ok(files.extract(Folder::create(&folder.path().join(path))?.path())?);
    if language == Language::Rust {
        // The copies keep this repository's layout, since the SDK finds the WIT by a relative path.
        copy(&SDK, "motionbox/plugins/sdk").and_then(|()| copy(&WIT, "motionbox/wit"))?;
        // Cargo keeps the versions that the SDK is tested with, and drops the rest.
        folder.write("Cargo.lock", include_bytes!("../../../../Cargo.lock"))?;
    } else {
        copy(&WIT, "wit/deps/motionbox")?;
    }
    Ok(say(format_args!("Made {name} in {}. Its README.md says how to build, test and add it.", folder.location()))?)
}
