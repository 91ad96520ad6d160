//! [`render`]: what an export is asked for, and what it gives.

use crate::inputs::Hasher;
use crate::job::Job;
use crate::mix::Score;
use crate::reuse::Reuse;
use crate::{Check, Code, Error, Expected, Film, Fonts, Format, Motion, Program, Quality, Result, Run, rate_for};
use motionbox_child::Scratch;
use motionbox_files::{Files, Folder, OpenFile};
use motionbox_film::{Dialect, Finding, FrameRate};
use serde::{Deserialize, Serialize};
use std::ops::Deref;

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub format: Format,
    pub quality: Quality,
    pub sound: Sound,
    /// In place of the film's own.
    pub rate: Option<FrameRate>,
    /// Whether a WebM or a MOV has alpha, and the page's background is cleared. By default it keeps what the film
    /// paints and has alpha elsewhere, unless the film is om's.
    pub transparent: Option<bool>,
    /// The part to render, in seconds.
    pub start: Option<f64>,
    pub end: Option<f64>,
    /// How many browsers run at once. By default it follows the machine and the film.
    pub workers: Option<u32>,
    /// What tells this film from others, such as its folder. Without it, nothing is reused or kept.
    pub reuse_as: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sound {
    /// A sound track if the film has sound.
    #[default]
    Optional,
    /// Fail unless something is audible.
    Required,
    /// No sound track.
    Silent,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Loading,
    Rendering,
    Mixing,
    Joining,
    Verifying,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::Loading => "loading",
            Self::Rendering => "rendering",
            Self::Mixing => "mixing",
            Self::Joining => "joining",
            Self::Verifying => "verifying",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Progress {
    pub stage: Stage,
    pub frames_done: u32,
    /// Known once the film has loaded.
    pub expected: Option<Expected>,
}

/// What is known of a video.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub expected: Expected,
    pub checks: Vec<Check>,
    /// What the engine changed or gave up, for the person to know.
    pub notices: Vec<String>,
    /// What looks wrong in the film's text, layout first.
    #[serde(deserialize_with = "crate::inspector::read_findings")]
    pub findings: Vec<Finding>,
    /// None if the video does not decode.
    pub motion: Option<Motion>,
    /// How many frames came from an earlier export.
    pub frames_reused: u32,
}

/// A video in a scratch folder. Its files go when this is dropped.
#[derive(Debug)]
pub struct Rendered {
    pub(crate) report: Report,
    pub(crate) scratch: Scratch,
}

impl Deref for Rendered {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.report
    }
}

impl Rendered {
    /// The video, only if it passed every check.
    pub fn verified(&self) -> Result<OpenFile> {
        let failed = self.checks.iter().filter(|check| !check.passed);
        let failed: Vec<String> = failed.map(|check| format!("{}: {}", check.name, check.detail)).collect();
        if !failed.is_empty() {
            return Err(Code::VerificationFailed.with(format!("the encoded video is wrong. {}", failed.join("; "))));
        }
        Ok(OpenFile::at(&self.scratch.path().join(self.expected.format.video_name()))?)
    }

    /// Puts the verified video in place atomically and durably.
    pub fn save(&self, folder: &Folder, name: &str) -> Result<motionbox_files::Digest> {
        let digest = folder.copy(&self.verified()?, name, u64::MAX)?;
        folder.sync(name)?;
        Ok(digest)
    }

    /// A JPEG of up to 36 frames, spread over the video.
    pub fn contact_sheet(&self) -> Result<OpenFile> {
        Ok(OpenFile::at(&self.scratch.path().join(crate::qa::sheet_name(1)))?)
    }
}

pub(crate) fn no_sound() -> Error {
    Code::VerificationFailed.with(
        "sound is required, but nothing in the film is audible. Add an <audio> element, unmute a video, or export with audio optional.",
    )
}

impl Options {
    pub(crate) fn expected(&self, film: &Film<'_>, seconds: f64) -> Result<Expected> {
        let whole = Expected {
            format: self.format,
            has_alpha: film.is_transparent,
            ..Expected::new(&film.composition, seconds)
        };
        whole.within(self.start, self.end)
    }

    pub(crate) fn wants_sound(&self) -> bool {
        self.sound != Sound::Silent && self.format != Format::Gif
    }

    /// Refuses, before any frame is rendered, a film that cannot have the sound that it should.
    pub(crate) fn check_score(&self, film: &Film<'_>, score: &Score) -> Result<()> {
        if score.lacks_soundtrack && self.wants_sound() {
            return Err(Code::RenderFailed.with(
                "the film declares sound with OM.sfx or OM.music, which only om can synthesise. Let om write assets/sound.wav and its <audio id=\"om-sound\">, or export with audio silent.",
            ));
        }
        // A script may yet make some.
        let is_silent = score.clips.is_empty() && !film.outline.has_scripts;
        if self.sound == Sound::Required && is_silent { Err(no_sound()) } else { Ok(()) }
    }

    /// The film as these options show it.
    fn applied<'a>(&self, film: &Film<'a>) -> Result<Film<'a>> {
        let can_be_transparent = [Format::Webm, Format::Mov].contains(&self.format);
        let problem = match self.format {
            Format::Gif if self.sound == Sound::Required => "a GIF has no sound, so audio cannot be required",
            _ if self.transparent == Some(true) && !can_be_transparent => "only WebM and MOV can be transparent",
            _ => {
                let is_wanted = self.transparent.unwrap_or(film.composition.dialect != Dialect::Om);
                let (is_transparent, clears_background) =
                    (can_be_transparent && is_wanted, self.transparent == Some(true));
                let mut film = Film { is_transparent, clears_background, ..film.clone() };
                film.composition.rate = rate_for(film.composition.rate, self.rate, self.format == Format::Gif)?;
                film.composition.duration.map(|seconds| self.expected(&film, seconds)).transpose()?;
                return Ok(film);
            }
        };
        Err(Code::InvalidArgument.with(problem))
    }
}

pub fn render(run: &Run, film: &Film<'_>, options: &Options, progress: &(dyn Fn(Progress) + Sync)) -> Result<Rendered> {
    let (film, fonts) = &prepare(run, film, options, progress)?;
    let (scratch, hasher) = (Scratch::new()?, Hasher::new(run, film, fonts));
    let reuse = Reuse::open(run, film, fonts, options, &hasher, &Folder::at(scratch.path())?);
    let name = options.format.video_name();
    if let Some(report) = reuse.as_ref().and_then(|reuse| reuse.restore_video(&name)) {
        let Report { expected, .. } = report;
        progress(Progress { stage: Stage::Verifying, frames_done: expected.frames, expected: Some(expected) });
        return Ok(Rendered { report: Report { frames_reused: expected.frames, ..report }, scratch });
    }
    let mut job = Job::new(run, film, fonts, options, scratch.path(), progress)?;
    (job.reuse, job.hasher) = (reuse.as_ref(), reuse.as_ref().map(|reuse| reuse.hasher));
    let (report, inputs) = job.finish(job.workers)?;
    match &reuse {
        Some(reuse) if report.checks.iter().all(|check| check.passed) => reuse.keep_video(&name, &report, &inputs),
        // A segment may be stale in a way that nothing foresaw.
        Some(reuse) if reuse.distrust() => {
            return render(run, film, &Options { reuse_as: None, ..options.clone() }, progress);
        }
        _ => {}
    }
    Ok(Rendered { report, scratch })
}

/// The film as the options show it, and its fonts.
pub(crate) fn prepare<'a>(
    run: &Run,
    film: &Film<'a>,
    options: &Options,
    progress: &dyn Fn(Progress),
) -> Result<(Film<'a>, Fonts)> {
    let film = options.applied(film)?;
    for program in [Program::Chromium, Program::Ffmpeg, Program::Ffprobe] {
        run.settings().find(program)?;
    }
    progress(Progress { stage: Stage::Loading, frames_done: 0, expected: None });
    film.prepare(run).map(|fonts| (film, fonts))
}
