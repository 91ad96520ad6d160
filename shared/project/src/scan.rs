//! Reading what is on disk now, without hashing again the files that have not changed.

use crate::{Blob, Host, Manifest, record};
use motionbox_files::{Entry, Files, Kind, is_ignored_folder, join, optional};
use motionbox_model::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const NAME: &str = "history/hashes.json";
const LARGE_BYTES: u64 = 1 << 20;

/// Size, identity and change time.
type Stamp = (u64, u64, u64);

/// The hashes of files, each valid for as long as the file's stamp stays the same. Only a cache.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Hashes {
    film: BTreeMap<String, (Stamp, String)>,
    /// The blobs that were found to match their names.
    blobs: BTreeMap<String, Stamp>,
    #[serde(skip)]
    is_stale: bool,
}

fn stamp(entry: &Entry) -> Stamp {
    (entry.size, entry.identity, entry.changed)
}

/// A file written again within one tick of its disk's clock keeps its stamp, so a fresh stamp proves nothing.
fn has_settled<H: Host>(entry: &Entry) -> bool {
    let tick = if entry.changed.is_multiple_of(1_000_000_000) { 2_000_000_000 } else { 20_000_000 };
    entry.changed + tick < H::now()
}

/// Those of these files that are large and still being written. Each version of one would take its whole size.
pub(crate) fn growing<H: Host>(film: &H::Dir, paths: Vec<String>) -> Vec<String> {
    const QUIET_MS: u32 = 300;
    let is_fresh =
        |entry: &Entry| entry.size >= LARGE_BYTES && entry.changed + u64::from(QUIET_MS) * 1_000_000 > H::now();
    let stat = |path: &str| film.stat(path).ok().flatten();
    let fresh: Vec<_> =
        paths.into_iter().filter_map(|path| Some((stamp(&stat(&path).filter(is_fresh)?), path))).collect();
    if !fresh.is_empty() {
        H::sleep(QUIET_MS);
    }
    fresh
        .into_iter()
        .filter(|(was, path)| stat(path).is_none_or(|now| stamp(&now) != *was))
        .map(|(_, path)| path)
        .collect()
}

/// What a walk of a film's folder finds, by path.
#[derive(Debug, Default)]
pub struct Listing {
    pub files: Vec<(String, Entry)>,
    /// Ignored folders, links and special files.
    pub skipped: Vec<(String, Kind)>,
}

/// Stops early, once more than `limit` files are found.
pub fn walk(film: &impl Files, limit: usize) -> Result<Listing> {
    let (mut listing, mut folders) = (Listing::default(), vec![String::new()]);
    while let Some(folder) = folders.pop().filter(|_| listing.files.len() <= limit) {
        for entry in optional(film.list(&folder))?.unwrap_or_default() {
            let path = join(&folder, &entry.name);
            match entry.kind {
                Kind::File => listing.files.push((path, entry)),
                Kind::Folder if !is_ignored_folder(&path) => folders.push(path),
                kind => listing.skipped.push((path, kind)),
            }
        }
    }
    Ok(listing)
}

impl Hashes {
    pub fn load(project: &impl Files) -> Self {
        record::find(project, NAME).ok().flatten().unwrap_or_default()
    }

    /// Keeps what concerns the `current` files, and large blobs. A cache that cannot be written only costs time.
    pub fn store(&mut self, project: &impl Files, current: &Manifest) {
        if std::mem::take(&mut self.is_stale) {
            let wanted: std::collections::BTreeSet<&String> = current.values().map(|blob| &blob.sha256).collect();
            self.blobs.retain(|hash, (size, ..)| *size >= LARGE_BYTES || wanted.contains(hash));
            let _ = project.write(NAME, &record::bytes(self));
        }
    }

    pub fn scan<H: Host>(&mut self, film: &H::Dir) -> Result<Manifest> {
        let mut known = std::mem::take(&mut self.film);
        let mut manifest = Manifest::new();
        for (path, entry) in walk(film, usize::MAX)?.files {
            let (blob, is_kept) = match known.remove(&path).filter(|(was, _)| *was == stamp(&entry)) {
                Some((_, sha256)) => (Blob { sha256, size: entry.size }, true),
                None => {
                    let settled = has_settled::<H>(&entry);
                    let Some(digest) = optional(film.digest(&path))? else { continue };
                    self.is_stale |= settled;
                    (digest.into(), settled)
                }
            };
            if is_kept {
                self.film.insert(path.clone(), (stamp(&entry), blob.sha256.clone()));
            }
            manifest.insert(path, blob);
        }
        Ok(manifest)
    }

    /// Whether a blob's bytes match its name.
    pub fn is_intact<H: Host>(&mut self, blobs: &H::Dir, blob: &Blob) -> bool {
        let Ok(Some(entry)) = blobs.stat(&blob.sha256) else { return false };
        if self.blobs.get(&blob.sha256) == Some(&stamp(&entry)) {
            return true;
        }
        let settled = has_settled::<H>(&entry);
        let is_intact =
            entry.size == blob.size && blobs.digest(&blob.sha256).is_ok_and(|found| found.sha256 == blob.sha256);
        if is_intact && settled {
            self.blobs.insert(blob.sha256.clone(), stamp(&entry));
            self.is_stale = true;
        }
        is_intact
    }
}
