//! What keys are made from.

use motionbox_model::sha256;
use serde::Serialize;
use std::fmt::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// A hash of a value's JSON.
pub fn key_of(value: &impl Serialize) -> String {
    sha256(serde_json::to_vec(value).expect("what keys are made from has only string keys"))
}

/// A hash that changes when any of these files does, or one up to `depth` levels under these folders. None is read.
pub fn fingerprint(paths: impl IntoIterator<Item = PathBuf>, depth: u32) -> String {
    let mut text = String::new();
    paths.into_iter().for_each(|path| describe(&path, depth, &mut text));
    sha256(text)
}

fn describe(path: &Path, depth: u32, text: &mut String) {
    let Ok(found) = path.metadata() else { return };
    if !found.is_dir() {
        let _ = writeln!(text, "{} {} {} {}", path.display(), found.len(), found.ctime(), found.ctime_nsec());
    } else if depth > 0 {
        let mut children: Vec<PathBuf> =
            path.read_dir().into_iter().flatten().flatten().map(|one| one.path()).collect();
        children.sort();
        children.iter().for_each(|child| describe(child, depth - 1, text));
    }
}
