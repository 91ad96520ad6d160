//! [`Rendered`]: what an export gives.

use crate::sequence::Sequence;
use motionbox_cache::Cache;
use motionbox_child::Scratch;
use motionbox_files::{Digest, Files, Folder, OpenFile};
use motionbox_media::{Ffmpeg, probe, sheet_name, write_poster};
use motionbox_model::{Check, Code, Finding, Format, Levels, Result, Subtitle, VideoSpec};
use motionbox_page::Inputs;
use motionbox_picture::Motion;
use serde::{Deserialize, Serialize};

const LEFT: &str = "video";

/// What is known of a video.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub expected: VideoSpec,
    pub checks: Vec<Check>,
    /// What the engine changed or gave up, for the person to know.
    pub notices: Vec<String>,
    /// What looks wrong in the film's text, layout first.
    pub findings: Vec<Finding>,
    /// None if the video does not decode.
    pub motion: Option<Motion>,
    /// Of the encoded file, if it has sound.
    pub levels: Option<Levels>,
    /// In the video's own time.
    pub subtitles: Vec<Subtitle>,
    /// How many frames came from an earlier export.
    pub frames_reused: u32,
}

/// A video in a scratch folder. Its files go when this is dropped.
#[derive(Debug)]
pub struct Rendered {
    pub report: Report,
    /// What the film loaded, if the render kept account of that.
    pub inputs: Inputs,
    pub(crate) scratch: Scratch,
    /// The video's, if the cache has worked it out.
    pub(crate) digest: Option<Digest>,
}

impl Rendered {
    /// The video, only if it passed every check.
    pub fn verified(&self) -> Result<OpenFile> {
        let failed = self.report.checks.iter().filter(|check| !check.passed);
        let failed: Vec<String> = failed.map(|check| format!("{}: {}", check.name, check.detail)).collect();
        if !failed.is_empty() {
            return Err(Code::VerificationFailed.with(format!("the encoded video is wrong. {}", failed.join("; "))));
        }
        Ok(OpenFile::at(&self.scratch.path().join(self.report.expected.format.scratch_name()))?)
    }

    /// Of the file that holds it, as it was saved.
    pub fn digest(&self, saved: &OpenFile) -> Result<Digest> {
        let known = self.digest.clone().filter(|_| self.report.expected.format != Format::Png);
        known.map_or_else(|| Ok(saved.digest()?), Ok)
    }

    /// Puts the verified video in place atomically and durably. A PNG sequence is a folder, unless `name` is a ZIP's.
    pub fn save(&self, ffmpeg: &Ffmpeg, folder: &Folder, name: &str) -> Result<()> {
        let (video, Report { expected, levels, .. }) = (self.verified()?, &self.report);
        let sequence = Sequence { ffmpeg, video, first: expected.first, has_sound: levels.is_some() };
        match (expected.format, Format::of_name(name)) {
            (Format::Png, Some(Format::Png)) => sequence.save_zip(folder, name)?,
            (Format::Png, _) => sequence.save_folder(folder, name)?,
            _ => folder.clone_file(&sequence.video, name)?,
        }
        Ok(folder.sync(name)?)
    }

    /// Its frame at a time of its own, as a `png` or a `jpg`.
    pub fn poster(&self, ffmpeg: &Ffmpeg, time: f64, extension: &str) -> Result<OpenFile> {
        let (file, path) = (self.verified()?, self.scratch.path().join(format!("poster.{extension}")));
        let video = probe(ffmpeg, &file, "the video")?.video.expect("it has been verified");
        write_poster(ffmpeg, (&file, &video), time, &path)?;
        Ok(OpenFile::at(&path)?)
    }

    /// Leaves a verified video in a shared folder, for [`Self::fetch`] on another machine.
    pub fn leave(&self, shared: &Folder) -> Result<()> {
        let files = [self.verified()?, self.contact_sheet()?].map(|file| file.location().to_owned());
        Cache { folder: shared.clone(), limit: None }.put(LEFT, &self.report, &files).map(drop)
    }

    pub fn fetch(shared: &Folder) -> Result<Self> {
        let (cache, scratch) = (Cache { folder: shared.clone(), limit: None }, Scratch::new()?);
        let (folder, entry) = (Folder::at(scratch.path())?, cache.get::<Report>(LEFT));
        let restored = entry.and_then(|entry| {
            let names = [entry.record.expected.format.scratch_name(), sheet_name(1)];
            entry.restore(&folder, &names)
        });
        let lost = || Code::IoFailed.with(format!("the joined video cannot be read from {}", shared.location()));
        let (report, digests) = restored.ok_or_else(lost)?;
        Ok(Self { report, inputs: Inputs::new(), scratch, digest: digests.into_iter().next() })
    }

    /// A JPEG of up to 36 frames, spread over the video.
    pub fn contact_sheet(&self) -> Result<OpenFile> {
        Ok(OpenFile::at(&self.scratch.path().join(sheet_name(1)))?)
    }
}
