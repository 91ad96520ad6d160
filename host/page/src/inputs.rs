//! [`Inputs`]: the files that a page loaded, by hash, and whether they are still what they were.

use crate::prepared::Prepared;
use motionbox_cache::key_of;
use motionbox_files::OpenFile;
use motionbox_model::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::time::UNIX_EPOCH;

/// The hash of a larger file is kept from run to run, for as long as the file stays as it is.
const SMALL_BYTES: u64 = 16 << 20;
/// A file that changed this many seconds ago may yet change again without a new time.
const UNSETTLED_SECONDS: i64 = 2;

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
            let now = UNIX_EPOCH.elapsed().map_or(0, |since| since.as_secs().cast_signed());
            self.hash_once(mark.clone(), || match found.len() {
                ..=SMALL_BYTES => Ok(file.digest()?.sha256),
                _ => self.hash_large(file, (found.ctime() + UNSETTLED_SECONDS < now).then(|| key_of(&mark))),
            })
        };
        hash().unwrap_or_default()
    }

    /// It is kept under `key`, if there is one.
    fn hash_large(&self, file: OpenFile, key: Option<String>) -> Result<String> {
        let place = self.tools.cache.as_ref().zip(key);
        if let Some(known) = place.as_ref().and_then(|(cache, key)| cache.get(key)) {
            return Ok(known.record);
        }
        let hash = self.tools.run.wait_for(move || file.digest())??.sha256;
        let _ = place.map(|(cache, key)| cache.put(&key, &hash, &[]));
        Ok(hash)
    }
}
