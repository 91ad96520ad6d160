//! Rendering a plan's segments, with several browsers taking them in order from one queue.

use crate::encoder::start_segment;
use crate::machine::{check_space, cores, default_workers};
use crate::mix::Score;
use crate::page::Page;
use crate::picture::Picture;
use crate::plan::Plan;
use crate::{Capture, Code, Film, Fonts, Options, Program, Progress, Result, Run, Stage};
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, mpsc};

/// Frames in flight between a browser and its encoder.
const BUFFERS: usize = 4;

/// What rendering learned besides the pictures.
#[derive(Debug, Default)]
pub(crate) struct Captured {
    pub sound: Score,
    pub notices: BTreeSet<String>,
}

struct Workers<'a> {
    run: &'a Run,
    film: &'a Film<'a>,
    fonts: &'a Fonts,
    options: &'a Options,
    folder: &'a Path,
    report: &'a (dyn Fn(Progress) + Sync),
    count: u32,
    /// Made by the first page to load, since only the page may know the film's length.
    plan: OnceLock<Plan>,
    next_segment: AtomicUsize,
    frames_done: AtomicU32,
    captured: Mutex<Captured>,
}

/// Leaves the encoded segments in `folder`.
pub(crate) fn render_segments(
    run: &Run,
    film: &Film<'_>,
    fonts: &Fonts,
    options: &Options,
    folder: &Path,
    report: &(dyn Fn(Progress) + Sync),
) -> Result<(Plan, Captured)> {
    let count = options.workers.unwrap_or_else(|| default_workers(&film.composition));
    check_space(folder, &film.composition, count)?;
    let (plan, next_segment, frames_done, captured) = Default::default();
    let workers =
        Workers { run, film, fonts, options, folder, report, count, plan, next_segment, frames_done, captured };
    std::thread::scope(|scope| {
        for index in 0..count {
            let workers = &workers;
            scope.spawn(move || workers.work(index).map_err(|error| run.stop(error)));
        }
    });
    run.check()?;
    let captured = std::mem::take(&mut *workers.captured());
    Ok((workers.plan.into_inner().expect("a worker that succeeds has a plan"), captured))
}

impl<'a> Workers<'a> {
    fn captured(&self) -> MutexGuard<'_, Captured> {
        self.captured.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn start_page(&self, index: u32) -> Result<Page<'a>> {
        let start = |capture, prefix| {
            Page::start(self.run, self.film, self.fonts, &self.folder.join(format!("{prefix}{index}")), capture)
        };
        match self.run.settings().capture {
            // A screen has no alpha.
            _ if self.film.is_transparent => start(Capture::Screenshot, "s"),
            Capture::Auto if cfg!(target_os = "linux") && self.run.settings().find(Program::Xvfb).is_ok() => {
                start(Capture::Framebuffer, "f").or_else(|error| {
                    let notice = format!("Frames were captured as screenshots, which is slower, because {error}");
                    self.captured().notices.insert(notice);
                    start(Capture::Screenshot, "s")
                })
            }
            Capture::Framebuffer => start(Capture::Framebuffer, "f"),
            Capture::Auto | Capture::Screenshot => start(Capture::Screenshot, "s"),
        }
    }

    fn work(&self, index: u32) -> Result<()> {
        let mut page = self.start_page(index)?;
        let expected = self.options.expected(self.film, page.load()?)?;
        let plan = self.plan.get_or_init(|| Plan::new(expected, self.count));
        if plan.expected != expected {
            return Err(
                Code::RenderFailed.with("the film's length differs from load to load. Set data-duration on its root.")
            );
        }
        self.options.check_score(&page.sound()?)?;
        loop {
            let segment = self.next_segment.fetch_add(1, Ordering::Relaxed);
            if segment >= plan.segments.len() {
                self.captured().notices.append(&mut page.origin.footage.notices);
                return Ok(());
            }
            page.drop_stills()?;
            self.render_segment(&mut page, plan, segment)?;
            // This page has now passed every frame, so it knows each tweened gain.
            if segment + 1 == plan.segments.len() {
                self.captured().sound = page.sound()?;
            }
        }
    }

    fn render_segment(&self, page: &mut Page<'_>, plan: &Plan, index: usize) -> Result<()> {
        let expected = &plan.expected;
        let threads = cores().div_ceil(self.count).min(8);
        let mut encoder = start_segment(self.run, expected, self.options.quality, threads, self.folder, index)?;
        let ((to_encoder, filled), (to_browser, empty)) = (mpsc::channel::<Picture>(), mpsc::channel());
        for _ in 0..BUFFERS {
            to_browser.send(Picture::new(expected)).expect("the receiver is in scope");
        }
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let written = filled.iter().try_for_each(|picture| {
                    encoder.write(&picture.bytes)?;
                    let _ = to_browser.send(picture);
                    Ok(())
                });
                written.and_then(|()| encoder.finish()).map_err(|error| self.run.stop(error))
            });
            // The loop is cut short only if the encoder failed, which has stopped the run.
            let captured = plan.segments[index].clone().zip(&empty).try_for_each(|(frame, mut picture)| {
                page.show(frame)?;
                page.capture(&mut picture)?;
                let _ = to_encoder.send(picture);
                let done = self.frames_done.fetch_add(1, Ordering::Relaxed) + 1;
                (self.report)(Progress { stage: Stage::Rendering, frames_done: done, expected: Some(*expected) });
                Ok(())
            });
            let stopped = captured.map_err(|error| self.run.stop(error));
            drop(to_encoder);
            stopped
        })?;
        self.run.check()
    }
}
