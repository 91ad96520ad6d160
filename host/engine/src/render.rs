//! [`render`]: the stages from a film to a verified video.

use crate::mix::{Mixed, Score, mix, tracks};
use crate::verify::{AUDIBLE, fresh_stills, verify};
use crate::workers::render_segments;
use crate::{Check, Code, Error, Expected, Film, Format, Motion, Program, Quality, Result, Run, encoder, rate_for};
use motionbox_child::Scratch;
use motionbox_files::{Files, Folder, OpenFile};
use motionbox_film::{Dialect, Finding, FrameRate};
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub format: Format,
    pub quality: Quality,
    pub sound: Sound,
    /// In place of the film's own.
    pub rate: Option<FrameRate>,
    /// Whether a WebM or a MOV has alpha. By default it has, unless the film is om's.
    pub transparent: Option<bool>,
    /// The part to render, in seconds.
    pub start: Option<f64>,
    pub end: Option<f64>,
    /// How many browsers run at once. By default it follows the machine and the film.
    pub workers: Option<u32>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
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

/// A video in a scratch folder, with the results of its checks. Its files go when this is dropped.
#[derive(Debug)]
pub struct Rendered {
    pub expected: Expected,
    pub checks: Vec<Check>,
    /// What the engine changed or gave up, for the person to know.
    pub notices: Vec<String>,
    /// What looks wrong in the film's fonts.
    pub findings: Vec<Finding>,
    /// None if the video does not decode.
    pub motion: Option<Motion>,
    path: PathBuf,
    scratch: Scratch,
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

    /// A JPEG of up to 36 frames, spread over the video.
    pub fn contact_sheet(&self) -> Result<OpenFile> {
        Ok(OpenFile::at(&self.scratch.path().join(crate::qa::sheet_name(1)))?)
    }
}

fn no_sound() -> Error {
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

    fn wants_sound(&self) -> bool {
        self.sound != Sound::Silent && self.format != Format::Gif
    }

    /// Refuses, before any frame is rendered, a film that cannot have the sound that it should.
    pub(crate) fn check_score(&self, score: &Score) -> Result<()> {
        if score.lacks_soundtrack && self.wants_sound() {
            return Err(Code::RenderFailed.with(
                "the film declares sound with OM.sfx or OM.music, which only om can synthesise. Let om write assets/sound.wav and its <audio id=\"om-sound\">, or export with audio silent.",
            ));
        }
        if self.sound == Sound::Required && score.clips.is_empty() { Err(no_sound()) } else { Ok(()) }
    }

    /// The film as these options show it.
    fn applied<'a>(&self, film: &Film<'a>) -> Result<Film<'a>> {
        let can_be_transparent = [Format::Webm, Format::Mov].contains(&self.format);
        let problem = match self.format {
            Format::Gif if self.sound == Sound::Required => "a GIF has no sound, so audio cannot be required",
            _ if self.transparent == Some(true) && !can_be_transparent => "only WebM and MOV can be transparent",
            _ => {
                let is_wanted = self.transparent.unwrap_or(film.composition.dialect != Dialect::Om);
                let mut film = Film { is_transparent: can_be_transparent && is_wanted, ..film.clone() };
                film.composition.rate = rate_for(film.composition.rate, self.rate, self.format == Format::Gif)?;
                film.composition.duration.map(|seconds| self.expected(&film, seconds)).transpose()?;
                return Ok(film);
            }
        };
        Err(Code::InvalidArgument.with(problem))
    }
}

pub fn render(run: &Run, film: &Film<'_>, options: &Options, report: &(dyn Fn(Progress) + Sync)) -> Result<Rendered> {
    let film = &options.applied(film)?;
    for program in [Program::Chromium, Program::Ffmpeg, Program::Ffprobe] {
        run.settings().find(program)?;
    }
    let scratch = Scratch::new()?;
    let folder = scratch.path();
    report(Progress { stage: Stage::Loading, frames_done: 0, expected: None });
    let fonts = film.prepare(run)?;
    let (plan, captured) = render_segments(run, film, &fonts, options, folder, report)?;
    let expected = plan.expected;
    let enter = |stage| report(Progress { stage, frames_done: expected.frames, expected: Some(expected) });
    let mut notices = motionbox_film::value_problems(&film.outline.variables, &film.values);
    notices.extend(
        fonts.notices.iter().cloned().chain(captured.notices).chain(film.warnings.iter().map(ToString::to_string)),
    );

    let (path, (checks, motion), findings) = std::thread::scope(|scope| {
        let stills = scope.spawn(|| fresh_stills(run, film, &fonts, &plan, folder).map_err(|error| run.stop(error)));
        let finish = || {
            enter(Stage::Mixing);
            let sound_path = folder.join("sound");
            let mixed = mix_sound(run, film, options, captured.sound, &expected, &sound_path)?;
            notices.extend(mixed.as_ref().and_then(|mixed| mixed.notice.clone()));
            enter(Stage::Joining);
            let path = encoder::join(run, &plan, folder, mixed.as_ref().map(|_| sound_path.as_path()))?;
            enter(Stage::Verifying);
            let mut findings = Vec::new();
            let samples = || {
                let samples;
                (samples, findings) = stills.join().expect("taking stills does not panic")?;
                Ok(samples)
            };
            let verdict = verify(run, &path, &plan, samples, mixed.as_ref())?;
            Ok((path, verdict, findings))
        };
        finish().map_err(|error| run.stop(error))
    })?;
    Ok(Rendered { expected, checks, notices, findings, motion, path, scratch })
}

/// None for a video without a sound track.
fn mix_sound(
    run: &Run,
    film: &Film<'_>,
    options: &Options,
    score: Score,
    expected: &Expected,
    path: &Path,
) -> Result<Option<Mixed>> {
    let tracks = if options.wants_sound() { tracks(run, film, score.clips)? } else { Vec::new() };
    let mixed = (!tracks.is_empty()).then(|| mix(run, film, &tracks, expected, path)).transpose()?;
    if options.sound == Sound::Required && mixed.as_ref().is_none_or(|mixed| mixed.peak < AUDIBLE) {
        return Err(no_sound());
    }
    Ok(mixed)
}
