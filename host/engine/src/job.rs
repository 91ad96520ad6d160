//! [`Job`]: one render under way. Workers draw the segments while a witness plays the film and mixes its sound, and
//! then the video is joined and verified.

use crate::encoder::check_encoder;
use crate::inputs::{Hasher, Inputs};
use crate::machine::{check_space, default_workers};
use crate::mix::{Mixed, Score, mix, tracks};
use crate::page::Page;
use crate::plan::{FOOTAGE_SEGMENT_FRAMES, Plan, SEGMENT_FRAMES};
use crate::queue::Queue;
use crate::render::{Report, no_sound};
use crate::reuse::{Reuse, Segment};
use crate::verify::{AUDIBLE, Stills, verify};
use crate::witness::Witness;
use crate::{
    Capture, Code, Expected, Film, Fonts, Options, Progress, Result, Run, Sound, Stage, encoder, ffmpeg_build,
    sandbox_warning,
};
use motionbox_film::Finding;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

const SOUND: &str = "sound";

pub(crate) struct Job<'a> {
    pub run: &'a Run,
    pub film: &'a Film<'a>,
    pub fonts: &'a Fonts,
    pub options: &'a Options,
    pub folder: &'a Path,
    progress: &'a (dyn Fn(Progress) + Sync),
    pub workers: u32,
    pub reuse: Option<&'a Reuse<'a>>,
    pub hasher: Option<&'a Hasher<'a>>,
    /// Unless it is given, the first page to load makes it, since only the page may know the film's length.
    pub plan: OnceLock<Plan>,
    pub queue: Queue,
    frames_done: AtomicU32,
    frames_reused: AtomicU32,
    /// Of all segments, and of the witness.
    gathered: Mutex<Segment>,
}

impl<'a> Job<'a> {
    pub fn new(
        run: &'a Run,
        film: &'a Film<'a>,
        fonts: &'a Fonts,
        options: &'a Options,
        folder: &'a Path,
        progress: &'a (dyn Fn(Progress) + Sync),
    ) -> Result<Self> {
        let workers = options.workers.unwrap_or_else(|| default_workers(&film.composition));
        check_space(folder, &film.composition, workers)?;
        let (reuse, hasher, plan, queue, frames_done, frames_reused, gathered) = Default::default();
        Ok(Self {
            run,
            film,
            fonts,
            options,
            folder,
            progress,
            workers,
            reuse,
            hasher,
            plan,
            queue,
            frames_done,
            frames_reused,
            gathered,
        })
    }

    pub fn gathered(&self) -> MutexGuard<'_, Segment> {
        self.gathered.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn gather(&self, Segment { inputs, notices }: Segment) {
        let mut gathered = self.gathered();
        gathered.inputs.extend(inputs);
        gathered.notices.extend(notices);
    }

    pub fn advance(&self, frames: u32, expected: &Expected) {
        let frames_done = self.frames_done.fetch_add(frames, Ordering::Relaxed) + frames;
        (self.progress)(Progress { stage: Stage::Rendering, frames_done, expected: Some(*expected) });
    }

    pub fn start_headless(&self) -> Result<Page<'a>> {
        let mut page = Page::start(self.run, self.film, self.fonts, Capture::Screenshot)?.with_stamps()?;
        page.origin.hasher = self.hasher;
        Ok(page)
    }

    /// Loads the film, and refuses one that does not fit the plan or cannot have its sound.
    pub fn load(&self, page: &mut Page<'_>) -> Result<&Plan> {
        let expected = self.options.expected(self.film, page.load()?)?;
        let length = if page.origin.footage.has_video() { FOOTAGE_SEGMENT_FRAMES } else { SEGMENT_FRAMES };
        let plan = self.plan.get_or_init(|| Plan::new(expected, length, self.workers));
        if plan.expected != expected {
            return Err(
                Code::RenderFailed.with("the film's length differs from load to load. Set data-duration on its root.")
            );
        }
        self.options.check_score(self.film, &page.sound(false)?).map(|()| plan)
    }

    /// Has so many workers render what the folder lacks, and leaves the video and its contact sheet there.
    pub fn finish(&self, workers: u32) -> Result<(Report, Inputs)> {
        let stop = |error| self.run.stop(error);
        let enter = |stage| {
            let expected = self.plan.get().map(|plan| plan.expected);
            (self.progress)(Progress { stage, frames_done: expected.map_or(0, |own| own.frames), expected });
        };
        let searched = self.reuse.filter(|reuse| reuse.is_warm);
        if searched.is_none() {
            self.queue.close();
        }
        let witnessed = std::thread::scope(|scope| {
            let witness = scope.spawn(|| {
                // Its own failure waits, since a worker that meets the same fault can say on which frame.
                let seen = self.witness(searched);
                self.queue.close();
                let (stills, findings, score) = seen?;
                Ok((stills, findings, self.mix_sound(score).map_err(stop)?))
            });
            std::thread::scope(|scope| {
                for _ in 0..workers {
                    scope.spawn(move || self.work().map_err(stop));
                }
                // FFmpeg is asked while the browsers start.
                let checked = ffmpeg_build(self.run).and_then(|build| check_encoder(build, self.options.format));
                let notice = checked.map_err(stop).ok().flatten();
                self.gathered().notices.extend(notice.into_iter().chain(sandbox_warning().map(str::to_owned)));
            });
            self.run.check().inspect(|()| enter(Stage::Mixing))?;
            witness.join().expect("the witness does not panic")
        });
        let (stills, findings, mixed) = witnessed.map_err(stop)?;
        let plan = self.plan.get().expect("the witness has loaded the film");
        enter(Stage::Joining);
        encoder::join(self.run, plan, self.folder, mixed.as_ref().map(|_| self.folder.join(SOUND)).as_deref())?;
        enter(Stage::Verifying);
        let path = self.folder.join(plan.expected.format.video_name());
        let (checks, motion) = verify(self.run, &path, plan, &stills, mixed.as_ref())?;

        let Segment { inputs, notices: own } = std::mem::take(&mut *self.gathered());
        let mut notices = Vec::from_iter(own);
        notices.extend(self.film.warnings.iter().map(ToString::to_string).chain(mixed.and_then(|mixed| mixed.notice)));
        let frames_reused = self.frames_reused.load(Ordering::Relaxed);
        Ok((Report { expected: plan.expected, checks, notices, findings, motion, frames_reused }, inputs))
    }

    /// Plays the film. With a cache to search, it decides for each segment whether the workers are to render it.
    fn witness(&self, searched: Option<&Reuse<'_>>) -> Result<(Stills, Vec<Finding>, Score)> {
        let mut page = self.start_headless()?;
        let plan = self.load(&mut page)?;
        let mut witness = Witness::new(&mut page, &plan.expected)?;
        for (index, span) in plan.segments.iter().enumerate() {
            let Some(reuse) = searched else {
                let pixels = witness.visit(&mut page, span)?;
                self.reuse.inspect(|reuse| reuse.witnessed(&plan.expected, index, pixels));
                continue;
            };
            let mut pixels = String::new();
            let notes = page.with_notes(span, |page| witness.visit(page, span).map(|hash| pixels = hash))?;
            let restored = reuse.restore_segment(&plan.expected, index, &notes, &pixels);
            reuse.witnessed(&plan.expected, index, pixels);
            self.queue.decide(restored.is_none());
            if let Some(segment) = restored {
                self.gather(segment);
                self.frames_reused.fetch_add(span.len() as u32, Ordering::Relaxed);
                self.advance(span.len() as u32, &plan.expected);
            }
        }
        let ((stills, findings), score) = (witness.testify(&mut page)?, page.sound(true)?);
        self.gathered().inputs.extend(page.origin.inputs());
        Ok((stills, findings, score))
    }

    /// None for a video without a sound track.
    fn mix_sound(&self, score: Score) -> Result<Option<Mixed>> {
        let Self { run, film, options, .. } = *self;
        let expected = &self.plan.get().expect("the witness has loaded the film").expected;
        let tracks = if options.wants_sound() { tracks(run, film, score.clips)? } else { Vec::new() };
        let mixed =
            (!tracks.is_empty()).then(|| mix(run, film, &tracks, expected, &self.folder.join(SOUND))).transpose()?;
        if options.sound == Sound::Required && mixed.as_ref().is_none_or(|mixed| mixed.peak < AUDIBLE) {
            return Err(no_sound());
        }
        Ok(mixed)
    }
}
