//! [`render`]: the stages from a film to a verified MP4.

use crate::mix::{mix, tracks};
use crate::verify::{AUDIBLE, verify};
use crate::workers::render_segments;
use crate::{Check, Code, Error, Expected, Film, Program, Quality, Result, Run, encoder};
use motionbox_child::Scratch;
use motionbox_files::{Files, Folder, OpenFile};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub quality: Quality,
    pub sound: Sound,
    /// How many browsers run at once. By default it follows the machine and the film.
    pub workers: Option<u32>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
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

/// A video in a scratch folder, with the results of its checks. The file goes when this is dropped.
#[derive(Debug)]
pub struct Rendered {
    pub expected: Expected,
    pub checks: Vec<Check>,
    /// What the engine changed or gave up, for the person to know.
    pub notices: Vec<String>,
    path: PathBuf,
    _scratch: Scratch,
}

impl Rendered {
    /// The video, only if it passed every check.
    pub fn verified(&self) -> Result<OpenFile> {
        let failed = self.checks.iter().filter(|check| !check.passed);
        let failed: Vec<String> = failed.map(|check| format!("{}: {}", check.name, check.detail)).collect();
        if !failed.is_empty() {
            return Err(Code::VerificationFailed.with(format!("the encoded video is wrong. {}", failed.join("; "))));
        }
        Ok(OpenFile::at(&self.path)?)
    }

    /// Puts the verified video in place atomically and durably.
    pub fn save(&self, folder: &Folder, name: &str) -> Result<motionbox_files::Digest> {
        let digest = folder.copy(&self.verified()?, name, u64::MAX)?;
        folder.sync(name)?;
        Ok(digest)
    }
}

pub(crate) fn no_sound() -> Error {
    Code::VerificationFailed.with(
        "sound is required, but nothing in the film is audible. Add an <audio> element, unmute a video, or export with audio optional.",
    )
}

pub fn render(run: &Run, film: &Film<'_>, options: &Options, report: &(dyn Fn(Progress) + Sync)) -> Result<Rendered> {
    for program in [Program::Chromium, Program::Ffmpeg, Program::Ffprobe] {
        run.settings().find(program)?;
    }
    let scratch = Scratch::new()?;
    let folder = scratch.path();
    report(Progress { stage: Stage::Loading, frames_done: 0, expected: None });
    let (plan, captured) = render_segments(run, film, options, folder, report)?;
    let expected = plan.expected;
    let enter = |stage| report(Progress { stage, frames_done: expected.frames, expected: Some(expected) });
    let mut notices: Vec<String> = film.warnings.iter().map(ToString::to_string).collect();
    notices.extend(
        captured.fallback.map(|cause| format!("Frames were captured as screenshots, which is slower, because {cause}")),
    );

    enter(Stage::Mixing);
    let sound_path = folder.join("sound.m4a");
    let tracks = if options.sound == Sound::Silent { Vec::new() } else { tracks(run, film, captured.sound)? };
    let mixed = (!tracks.is_empty()).then(|| mix(run, film, &tracks, expected.seconds(), &sound_path)).transpose()?;
    if options.sound == Sound::Required && mixed.is_none_or(|mixed| mixed.peak < AUDIBLE) {
        return Err(no_sound());
    }
    if let Some(decibels) = mixed.and_then(|mixed| mixed.lowered) {
        notices.push(format!("The mix peaked above -1 dBFS, so all of it was turned down by {decibels:.1} dB."));
    }

    enter(Stage::Joining);
    let path = encoder::join(run, &plan, folder, mixed.map(|_| sound_path.as_path()))?;
    enter(Stage::Verifying);
    let checks = verify(run, &path, &expected, &captured.samples, mixed)?;
    Ok(Rendered { expected, checks, notices, path, _scratch: scratch })
}
