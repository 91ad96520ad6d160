//! [`Cache`]: a folder of records with files, each checked when it is read, and kept to a size.

use motionbox_files::{Digest, Files, Folder, Kind, OpenFile, Rename};
use motionbox_model::{Result, sha256};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::path::PathBuf;
use std::time::SystemTime;

/// What a cache leaves free on its disk, so that it never takes the room that an export needs.
const SPARE_BYTES: u64 = 1 << 30;

/// Several processes can share one. A key's record is written last, and names its files' hashes, so an entry that is
/// torn, damaged or half removed is a miss.
#[derive(Debug)]
pub struct Cache {
    pub folder: Folder,
    /// In bytes.
    pub limit: Option<u64>,
}

/// A record whose files have not been read yet.
pub struct Entry<'a, T> {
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

    /// Gives the files' digests, or none if they would not fit. The files must not be written again.
    pub fn put(&self, key: &str, record: &impl Serialize, files: &[PathBuf]) -> Result<Vec<Digest>> {
        let files = files.iter().map(|path| OpenFile::at(path)).collect::<motionbox_files::Result<Vec<_>>>()?;
        let size = files.iter().map(OpenFile::size).sum::<motionbox_files::Result<u64>>()?;
        let free = self.folder.free_bytes()?;
        if self.limit.is_some_and(|limit| size > limit / 2 || free < size + SPARE_BYTES) {
            return Ok(Vec::new());
        }
        let keep = |(index, file)| self.keep(file, &format!("{key}.{index}"));
        let digests = files.iter().enumerate().map(keep).collect::<motionbox_files::Result<Vec<_>>>()?;
        let hashes: Vec<_> = digests.iter().map(|digest| &digest.sha256).collect();
        let json = serde_json::to_vec(&(key, hashes, record)).map_err(std::io::Error::from)?;
        self.folder.write(key, &[sha256(&json).as_bytes(), &json].concat())?;
        Ok(digests)
    }

    /// By a link if it can. A folder with no limit is shared with other machines, and a link would keep our group.
    fn keep(&self, file: &OpenFile, name: &str) -> motionbox_files::Result<Digest> {
        let draft = format!(".{}.partial", uuid::Uuid::new_v4());
        if self.limit.is_none() || std::fs::hard_link(file.location(), self.folder.path().join(&draft)).is_err() {
            return self.folder.copy(file, name, u64::MAX);
        }
        self.folder.rename(&draft, &self.folder, name, Rename::Replace)?;
        file.digest()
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
    /// Copies its files to `names` in `target`, and gives the record and their digests if they are whole.
    pub fn restore(self, target: &Folder, names: &[String]) -> Option<(T, Vec<Digest>)> {
        let copy = |(index, name): (usize, &String)| {
            let copied = target.copy(&self.cache.used(&format!("{}.{index}", self.key))?, name, u64::MAX).ok();
            copied.filter(|digest| self.hashes.get(index) == Some(&digest.sha256))
        };
        let digests = names.iter().enumerate().map(copy).collect::<Option<_>>()?;
        Some((self.record, digests))
    }
}
