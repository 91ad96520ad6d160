//! [`Cache`]: a folder of records with files, each checked when it is read, and kept to a size.

use crate::Result;
use motionbox_files::{Files, Folder, Kind, OpenFile};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use std::path::Path;
use std::time::SystemTime;

/// What a cache leaves free on its disk, so that it never takes the room that an export needs.
const SPARE_BYTES: u64 = 1 << 30;

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Several processes can share one. A key's record is written last, and names its files' hashes, so an entry that is
/// torn, damaged or half removed is a miss.
#[derive(Debug)]
pub(crate) struct Cache {
    pub folder: Folder,
    /// In bytes.
    pub limit: Option<u64>,
}

/// A record whose files have not been read yet.
pub(crate) struct Entry<'a, T> {
    pub record: T,
    cache: &'a Cache,
    key: String,
    hashes: Vec<String>,
}

impl Cache {
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<Entry<'_, T>> {
        let bytes = self.used(key)?.read_range(0, 64 << 20).ok()?;
        let (_, json) = bytes.split_at_checked(64).filter(|(hash, json)| *hash == sha256(json).as_bytes())?;
        let (own_key, hashes, record): (String, _, _) = serde_json::from_slice(json).ok()?;
        (own_key == key).then_some(Entry { record, cache: self, key: own_key, hashes })
    }

    /// Does nothing if the files would not fit.
    pub fn put(&self, key: &str, record: &impl Serialize, files: &[&Path]) -> Result<()> {
        let files = files.iter().map(|path| OpenFile::at(path)).collect::<motionbox_files::Result<Vec<_>>>()?;
        let size = files.iter().map(OpenFile::size).sum::<motionbox_files::Result<u64>>()?;
        let free = crate::machine::free_bytes(self.folder.path())?;
        if self.limit.is_some_and(|limit| size > limit / 2 || free < size + SPARE_BYTES) {
            return Ok(());
        }
        let mut hashes = Vec::new();
        for (index, file) in files.iter().enumerate() {
            hashes.push(self.folder.copy(file, &format!("{key}.{index}"), u64::MAX)?.sha256);
        }
        let json = serde_json::to_vec(&(key, hashes, record)).map_err(std::io::Error::from)?;
        Ok(self.folder.write(key, &[sha256(&json).as_bytes(), &json].concat())?)
    }

    pub fn remove(&self, key: &str) {
        let _ = self.folder.remove(key);
    }

    /// Removes the files that were used longest ago, until the rest fits.
    pub fn trim(&self) {
        let mut files = self.folder.list("").unwrap_or_default();
        files.retain(|file| file.kind == Kind::File);
        files.sort_by_key(|file| std::cmp::Reverse(file.changed));
        let mut total = 0;
        for file in files {
            total += file.size.next_multiple_of(4096);
            if self.limit.is_some_and(|limit| total > limit) {
                self.remove(&file.name);
            }
        }
    }

    fn used(&self, name: &str) -> Option<OpenFile> {
        let file = self.folder.open(name).ok()?;
        let _ = file.rewound().map(|own| own.set_modified(SystemTime::now()));
        Some(file)
    }
}

impl<T> Entry<'_, T> {
    /// Copies its files to `names` in `target`, and gives the record if they are whole.
    pub fn restore(self, target: &Folder, names: &[&str]) -> Option<T> {
        let is_whole = |(index, name): (usize, &&str)| {
            let file = self.cache.used(&format!("{}.{index}", self.key));
            let copied = file.and_then(|file| target.copy(&file, name, u64::MAX).ok());
            copied.is_some_and(|digest| self.hashes.get(index) == Some(&digest.sha256))
        };
        names.iter().enumerate().all(is_whole).then_some(self.record)
    }
}
