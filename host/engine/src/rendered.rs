//! [`Rendered`]: what an export gives.

use motionbox_child::Scratch;
use motionbox_files::{Digest, Files, Folder, OpenFile};
use motionbox_media::sheet_name;
use motionbox_model::{Check, Code, Finding, Levels, Result, Subtitle, VideoSpec};
use motionbox_picture::Motion;
use serde::{Deserialize, Serialize};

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
        Ok(OpenFile::at(&self.scratch.path().join(self.report.expected.format.video_name()))?)
    }

    pub fn digest(&self) -> Result<Digest> {
        self.digest.clone().map_or_else(|| Ok(self.verified()?.digest()?), Ok)
    }

    /// Puts the verified video in place atomically and durably.
    pub fn save(&self, folder: &Folder, name: &str) -> Result<()> {
        folder.clone_file(&self.verified()?, name)?;
        Ok(folder.sync(name)?)
    }

    /// A JPEG of up to 36 frames, spread over the video.
    pub fn contact_sheet(&self) -> Result<OpenFile> {
        Ok(OpenFile::at(&self.scratch.path().join(sheet_name(1)))?)
    }
}
