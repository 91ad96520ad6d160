//! `motionbox plugin new`.

use crate::output::say;
use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use motionbox_files::{Files, Folder, split};
use std::path::Path;

/// The copies keep this repository's layout, since the SDK finds the WIT by a relative path.
static COPIED: [(&str, Dir<'_>); 2] = [
    ("motionbox/plugins/sdk", include_dir!("$CARGO_MANIFEST_DIR/plugins/sdk")),
    ("motionbox/wit", include_dir!("$CARGO_MANIFEST_DIR/wit")),
];

const WRITTEN: [(&str, &str); 4] = [
    ("Cargo.toml", include_str!("scaffold/Cargo.toml.in")),
    ("src/lib.rs", include_str!("scaffold/lib.rs.in")),
    // Cargo keeps the versions that the SDK is tested with, and drops the rest.
    ("Cargo.lock", include_str!("../../../../Cargo.lock")),
    (".gitignore", "/target\n"),
];

pub fn new(dir: &Path, name: Option<String>) -> Result<()> {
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
    for (path, text) in WRITTEN {
        folder.make_folder(split(path).0)?;
        folder.write(path, text.replace("TOOL_NAME", &name).as_bytes())?;
    }
    for (path, files) in &COPIED {
        folder.make_folder(path)?;
        files.extract(folder.path().join(path))?;
    }
    Ok(say(format_args!(
        "Made {name} in {}. Edit src/lib.rs, and then run there:
  cargo build --release --target wasm32-unknown-unknown
  motionbox plugin add target/wasm32-unknown-unknown/release/{name}.wasm --registry REGISTRY.json",
        folder.location()
    ))?)
}
