//! [`Inputs`]: the files that a page loaded, by hash, and whether they are still what they were.

use crate::cache::sha256;
use crate::footage::open_media;
use crate::origin::Origin;
use crate::{Film, Fonts, Result, Run};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};
use std::os::unix::fs::MetadataExt;
use std::sync::{Mutex, PoisonError};

/// A larger media file is known by its place on the disk and its time of change.
const MAX_HASHED_BYTES: u64 = 1 << 30;

/// Kinds besides DevTools' resource types: a media file that was opened, and one whose pictures were shown.
pub(crate) const MEDIA: &str = "Opened media";
pub(crate) const FOOTAGE: &str = "Footage";

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Input {
    pub url: String,
    pub kind: String,
    pub hash: String,
}

/// A URL that gave two answers is here twice, and so is never current.
pub(crate) type Inputs = BTreeSet<Input>;

impl Input {
    /// Whether it reaches the picture only through the state of the page.
    pub fn is_source(&self) -> bool {
        ["Document", "Script", MEDIA].contains(&self.kind.as_str())
            || (self.kind == "Stylesheet" && motionbox_film::file_path(&self.url).is_some())
    }
}

/// Hashes each of a film's inputs once.
pub(crate) struct Hasher<'a> {
    run: &'a Run,
    film: &'a Film<'a>,
    fonts: &'a Fonts,
    known: Mutex<HashMap<String, String>>,
}

impl<'a> Hasher<'a> {
    pub fn new(run: &'a Run, film: &'a Film<'a>, fonts: &'a Fonts) -> Self {
        Self { run, film, fonts, known: Mutex::default() }
    }

    fn once(&self, key: String, hash: impl FnOnce() -> Result<String>) -> Result<String> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known.get(&key) {
            return Ok(found.clone());
        }
        Ok(known.entry(key).insert_entry(hash()?).get().clone())
    }

    /// Of the file as it is now. Empty if it does not open.
    pub fn media(&self, url: &str) -> String {
        let hash = || {
            let file = open_media(self.run, self.film, url)?;
            let found = file.rewound()?.metadata()?;
            let mark = format!("{:?}", (found.dev(), found.ino(), found.len(), found.ctime(), found.ctime_nsec()));
            self.once(mark.clone(), || Ok(if found.len() > MAX_HASHED_BYTES { mark } else { file.digest()?.sha256 }))
        };
        hash().unwrap_or_default()
    }

    /// The first that is no longer what it was.
    pub fn changed<'b>(&self, inputs: &'b Inputs) -> Option<&'b Input> {
        inputs.iter().find(|Input { url, kind, hash }| {
            let answer = || Ok(Origin::new(self.run, self.film, self.fonts).answer(url, "GET", kind)?.hash());
            let now = match kind.as_str() {
                MEDIA | FOOTAGE => Ok(self.media(url)),
                _ => self.once(format!("{kind} {url}"), answer),
            };
            now.as_ref() != Ok(hash)
        })
    }
}

impl crate::origin::Reply {
    pub fn hash(&self) -> String {
        sha256(format!("{} {:?} {}", self.status, self.header, sha256(&self.body)))
    }
}
