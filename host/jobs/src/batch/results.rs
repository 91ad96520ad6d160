//! [`Delivered`]: what a batch came to, with its list and its contact sheet.

use super::order::Batch;
use super::shelf::Shelf;
use motionbox_cache::key_of;
use motionbox_engine::write_gallery;
use motionbox_files::Files;
use motionbox_media::Ffmpeg;
use motionbox_model::{BATCH_RESULTS, BATCH_SHEET, Code, Delivery, Error, Result};
use std::collections::{BTreeMap, BTreeSet};

/// By item.
pub(crate) type Failures = BTreeMap<usize, Error>;

const SHEET_KEY: &str = "sheet";

pub struct Delivered {
    /// One for each item.
    pub videos: Vec<Delivery>,
    pub notices: BTreeSet<String>,
    /// How many were there already.
    pub kept: usize,
}

impl Delivered {
    /// Every item that has not failed is on the shelf. A sheet of the same videos is taken from any of the `others`.
    pub(crate) fn gather(
        ffmpeg: &Ffmpeg,
        batch: &Batch,
        (shelf, others): (&Shelf, &[&Shelf]),
        mut failures: Failures,
    ) -> Result<Self> {
        let (mut videos, mut notices, mut shown, mut hashes) = (Vec::new(), BTreeSet::new(), Vec::new(), Vec::new());
        for (index, item) in batch.items.iter().enumerate() {
            let mut video = item.delivery();
            video.error = video.error.or(failures.remove(&index));
            match video.error.is_none().then(|| shelf.record(&item.name)) {
                Some(Some(mut record)) => {
                    video.path = Some(format!("{}/{}", shelf.folder.location(), item.name));
                    video.findings = record.findings;
                    notices.extend(record.notices);
                    shown.push((&*item.name, record.expected));
                    hashes.push(record.files.swap_remove(0).1);
                }
                Some(None) => video.error = Some(Code::IoFailed.with("its record is gone. Run the batch again.")),
                None => {}
            }
            videos.push(video);
        }
        let (key, names) = (key_of(&(hashes, batch.options.poster_at)), [BATCH_SHEET.to_owned()]);
        let restore = |other: &&Shelf| {
            let entry = other.records.get::<String>(SHEET_KEY).filter(|entry| entry.record == key);
            entry.and_then(|entry| entry.restore(&shelf.folder, &names)).is_some()
        };
        if let Some((_, first)) = shown.first() {
            if ![shelf].iter().chain(others).any(restore) {
                let time = batch.options.poster_at.map(|_| batch.options.poster_time(first)).transpose()?;
                write_gallery(ffmpeg, &shelf.folder, &shown, time, BATCH_SHEET)?;
            }
            shelf.records.put(SHEET_KEY, &key, &[shelf.folder.path().join(BATCH_SHEET)])?;
        } else {
            shelf.folder.remove(BATCH_SHEET)?;
        }
        let delivered = Self { videos, notices, kept: 0 };
        delivered.write(shelf).map(|()| delivered)
    }

    pub(crate) fn write(&self, shelf: &Shelf) -> Result<()> {
        let list = serde_json::to_vec_pretty(&self.videos).map_err(std::io::Error::from)?;
        Ok(shelf.folder.write(BATCH_RESULTS, &list)?)
    }
}
