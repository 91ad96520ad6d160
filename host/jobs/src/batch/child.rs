//! [`Child`]: the job of one video of a batch.

use super::meter::Meter;
use super::order::Batch;
use super::shelf::{Record, Shelf};
use crate::fraction::fraction;
use crate::lifecycle::Job;
use crate::source::Source;
use motionbox_engine::{Progress, Rendered, Report};
use motionbox_files::Files;
use motionbox_media::Ffmpeg;
use motionbox_model::{Result, sha256};

/// How many findings and notices a video keeps.
const KEPT: usize = 30;

pub(super) struct Child<'a> {
    pub source: &'a Source,
    pub batch: &'a Batch,
    pub shelf: &'a Shelf,
    pub meter: &'a Meter,
    /// That of its item.
    pub index: usize,
}

impl Job for Child<'_> {
    type Saved = ();

    fn open(&self) -> Result<Source> {
        Ok(self.source.clone())
    }

    fn heartbeat(&self, progress: Progress) -> bool {
        self.meter.set_share(self.index, fraction(progress));
        self.meter.check().is_ok()
    }

    fn save(&self, ffmpeg: &Ffmpeg, video: &Rendered) -> Result<()> {
        let (Self { batch, shelf, .. }, Report { expected, findings, notices, .. }) = (self, &video.report);
        let item = &batch.items[self.index];
        let sides = batch.sides.make(ffmpeg, video, &batch.options)?;
        let hashes = [video.digest(&video.verified()?)?.sha256].into_iter().chain(sides.iter().map(sha256));
        let record = Record {
            key: batch.key(item),
            inputs: video.inputs.clone(),
            files: batch.names(item).into_iter().zip(hashes).collect(),
            replaced: Vec::new(),
            expected: *expected,
            findings: findings.iter().take(KEPT).cloned().collect(),
            notices: notices.iter().take(KEPT).cloned().collect(),
        };
        shelf.put(record, |place, name| match place {
            0 => video.save(ffmpeg, &shelf.folder, name),
            _ => Ok(shelf.folder.write(name, &sides[place - 1])?),
        })
    }
}
