//! [`Shelf`]: a batch's folder, with a record of what each video in it was made from.

use motionbox_cache::{Cache, key_of};
use motionbox_files::{Files, Folder, OpenFile, optional, split};
use motionbox_model::{Code, Finding, Result, VideoSpec};
use motionbox_page::Inputs;
use serde::{Deserialize, Serialize};

const RECORDS: &str = ".motionbox-batch";

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    pub key: String,
    pub inputs: Inputs,
    /// Each one's name and SHA-256, the video's first.
    pub files: Vec<(String, String)>,
    /// The hashes of the files that these take the place of, which a crash may have left.
    pub replaced: Vec<String>,
    pub expected: VideoSpec,
    pub findings: Vec<Finding>,
    pub notices: Vec<String>,
}

/// Several machines can fill one, each with other videos.
pub struct Shelf {
    pub folder: Folder,
    pub(crate) records: Cache,
}

impl Shelf {
    pub fn open(folder: Folder) -> Result<Self> {
        folder.make_folder(RECORDS)?;
        Ok(Self { records: Cache { folder: folder.folder(RECORDS)?, limit: None }, folder })
    }

    pub(crate) fn record(&self, video: &str) -> Option<Record> {
        self.records.get(&key_of(&video)).map(|entry| entry.record)
    }

    /// Whether its files are there, as they were made.
    pub(crate) fn has(&self, record: &Record) -> bool {
        record.files.iter().all(|(name, hash)| self.folder.digest(name).is_ok_and(|found| found.sha256 == *hash))
    }

    /// Gives the hashes of the files that have a video's names now. It refuses any that no batch put there, since a cell
    /// may name anything.
    pub(crate) fn check_room(&self, names: &[String]) -> Result<Vec<String>> {
        let record = self.record(&names[0]);
        let own = || record.iter().flat_map(|own| own.files.iter().map(|(_, hash)| hash).chain(&own.replaced));
        let mut hashes = Vec::new();
        for name in names {
            let Some(found) = optional(self.folder.digest(name))? else { continue };
            if !own().any(|hash| *hash == found.sha256) {
                let place = self.folder.location();
                let message = format!("{place}/{name} exists, and is not as a batch left it. Move it away.");
                return Err(Code::PathNotAllowed.with(message));
            }
            hashes.push(found.sha256);
        }
        Ok(hashes)
    }

    /// `write` puts the file of each place in the record's list under its name.
    pub(crate) fn put(&self, record: Record, write: impl Fn(usize, &str) -> Result<()>) -> Result<()> {
        let names: Vec<String> = record.files.iter().map(|(name, _)| name.clone()).collect();
        let record = Record { replaced: self.check_room(&names)?, ..record };
        self.records.put(&key_of(&names[0]), &record, &[])?;
        self.folder.make_folder(split(&names[0]).0)?;
        names.iter().enumerate().try_for_each(|(place, name)| write(place, name))
    }

    /// Takes a copy of another's video.
    pub(crate) fn take(&self, other: &Self, record: Record) -> Result<()> {
        let copy =
            |file: OpenFile, name: &str| self.folder.clone_file(&file, name).and_then(|()| self.folder.sync(name));
        self.put(record, |_, name| Ok(copy(other.folder.open(name)?, name)?))
    }
}
