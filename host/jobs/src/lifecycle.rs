//! [`export`]: checking, rendering, verifying and saving, with a heartbeat throughout.

use motionbox_engine::{Options, Plan, Progress, RenderCache, Rendered, Report, Settings, render};
use motionbox_files::Folder;
use motionbox_film::Variables;
use motionbox_model::{Result, Stage};
use motionbox_page::{Film, FilmFiles, Toolchain};
use parking_lot::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const HEARTBEAT: Duration = Duration::from_millis(100);

pub struct Order<'a> {
    pub entry: &'a str,
    pub variables: Variables,
    pub task: Task<'a>,
}

pub enum Task<'a> {
    /// With the name under which the film's segments are reused, if they are to be.
    Render(Options, Option<String>),
    /// The segments of a plan, from a shared folder.
    Join(&'a Plan, &'a Folder),
}

/// Where an export's film comes from, who hears of its progress, and where its video goes.
pub trait Job: Sync {
    type Files: FilmFiles;
    type Saved;

    fn open(&self) -> Result<Self::Files>;
    /// Refuses, before any frame is drawn, a place that could not take the video.
    fn check_destination(&self) -> Result<()> {
        Ok(())
    }
    /// Returns whether the job is to go on.
    fn heartbeat(&self, progress: Progress) -> bool;
    fn save(&self, video: &Rendered) -> Result<Self::Saved>;
}

pub struct Exported<T> {
    pub saved: Result<T>,
    /// Of any video that was made, even one that failed verification.
    pub report: Option<Report>,
    pub progress: Progress,
}

/// No child process is left when it returns.
pub fn export<J: Job>(settings: &Settings, job: &J, order: Order<'_>) -> Exported<J::Saved> {
    let (progress, mut report) = (Mutex::new(Progress { stage: Stage::Checking, ..Progress::default() }), None);
    let advance = |Progress { stage, frames_done, stage_done, expected }| {
        let mut now = progress.lock();
        if stage != now.stage {
            tracing::info!("{stage}");
        }
        // Browsers report out of order.
        let frames_done = frames_done.max(now.frames_done);
        *now = Progress { stage, frames_done, stage_done, expected: expected.or(now.expected) };
    };
    let (latest, enter) = (|| *progress.lock(), |stage| advance(Progress { stage, ..Progress::default() }));
    let stages = |tools: &Toolchain| {
        let files = job.open()?;
        let film = Film::read(&files, order.entry, settings.network, order.variables)?;
        job.check_destination()?;
        let video = match order.task {
            Task::Render(options, name) => {
                let cache = name.and_then(|name| RenderCache::open(settings, &name));
                render(tools, &film, &options, cache.as_ref(), &advance)
            }
            Task::Join(plan, shared) => plan.join(tools, &film, shared, &advance),
        }?;
        let saved = video.verified().inspect(|_| enter(Stage::Saving)).and_then(|_| job.save(&video));
        report = Some(video.report);
        saved.inspect(|_| enter(Stage::Done))
    };
    let saved = settings.toolchain(None).and_then(|tools| {
        std::thread::scope(|scope| {
            let ((_working, done), run) = (mpsc::channel::<()>(), &tools.run);
            scope.spawn(move || {
                loop {
                    if !job.heartbeat(latest()) {
                        run.cancel();
                    }
                    if done.recv_timeout(HEARTBEAT) != Err(RecvTimeoutError::Timeout) {
                        break job.heartbeat(latest());
                    }
                }
            });
            stages(&tools)
        })
    });
    let saved = saved.inspect_err(|error| tracing::error!("{}: {error}", error.code));
    Exported { saved, report, progress: latest() }
}
