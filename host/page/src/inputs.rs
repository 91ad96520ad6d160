//! [`Inputs`]: the files that a page loaded, by hash, and whether they are still what they were.

use crate::prepared::Prepared;
use motionbox_model::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;

/// A larger media file is known by its place on the disk and its time of change.
const MAX_HASHED_BYTES: u64 = 1 << 30;

/// Kinds besides DevTools' resource types: a media file that was opened, and one whose pictures were shown.
pub(crate) const MEDIA: &str = "Opened media";
pub(crate) const FOOTAGE: &str = "Footage";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Input {
    pub url: String,
    pub kind: String,
    pub hash: String,
}

/// A URL that gave two answers is here twice, and so is never current.
pub type Inputs = BTreeSet<Input>;

impl Input {
    /// Whether it reaches the picture only through the state of the page.
    pub fn is_source(&self) -> bool {
        ["Document", "Script", MEDIA].contains(&self.kind.as_str())
            || (self.kind == "Stylesheet" && motionbox_film::file_path(&self.url).is_some())
    }
}

impl Prepared<'_> {
    pub(crate) fn hash_once(&self, key: String, hash: impl FnOnce() -> Result<String>) -> Result<String> {
        let mut known = self.hashes.lock();
        if let Some(found) = known.get(&key) {
            return Ok(found.clone());
        }
        Ok(known.entry(key).insert_entry(hash()?).get().clone())
    }

    /// Of the file as it is now. Empty if it does not open.
    pub(crate) fn hash_media(&self, url: &str) -> String {
        let hash = || {
            let file = self.open_media(url)?;
            let found = file.rewound()?.metadata()?;
            let mark =
                format!("{} {} {} {} {}", found.dev(), found.ino(), found.len(), found.ctime(), found.ctime_nsec());
            self.hash_once(mark.clone(), || {
                Ok(if found.len() > MAX_HASHED_BYTES { mark } else { file.digest()?.sha256 })
            })
        };
        hash().unwrap_or_default()
    }
}
