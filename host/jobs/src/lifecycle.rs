//! [`export`]: checking, rendering, verifying and saving, with a heartbeat throughout.

use crate::source::Source;
use motionbox_engine::{Progress, Rendered, Report, Reporter};
use motionbox_film::Variables;
use motionbox_media::Ffmpeg;
use motionbox_model::{Result, Stage};
use motionbox_page::{Film, Toolchain};
use parking_lot::Mutex;
use std::borrow::Borrow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

const HEARTBEAT: Duration = Duration::from_millis(100);

/// How a film that has passed lint becomes a video.
pub type Make<'a> = &'a dyn Fn(&Toolchain, &Source, &Film<'_>, Reporter<'_>) -> Result<Rendered>;

pub struct Order<'a> {
    pub entry: &'a str,
    pub variables: Variables,
    pub make: Make<'a>,
}

/// Where an export's film comes from, who hears of its progress, and where its video goes.
pub trait Job: Sync {
    type Saved;

    fn open(&self) -> Result<Source>;
    /// Refuses, before any frame is drawn, a place that could not take the video.
    fn check_destination(&self) -> Result<()> {
        Ok(())
    }
    /// Returns whether the job is to go on.
    fn heartbeat(&self, progress: Progress) -> bool;
    fn save(&self, ffmpeg: &Ffmpeg, video: &Rendered) -> Result<Self::Saved>;
}

pub struct Exported<T> {
    pub saved: Result<T>,
    /// Of any video that was made, even one that failed verification.
    pub report: Option<Report>,
    pub progress: Progress,
}

/// Does work, and beats from its start to its end.
pub(crate) fn with_heartbeat<T>(beat: impl Fn() + Send, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            loop {
                beat();
                if done.recv_timeout(HEARTBEAT) != Err(RecvTimeoutError::Timeout) {
                    break beat();
                }
            }
        });
        work()
    })
}

/// If it owns the toolchain, no child process is left when it returns.
pub fn export<J: Job>(tools: Result<impl Borrow<Toolchain>>, job: &J, order: Order<'_>) -> Exported<J::Saved> {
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
        let film = Film::read(&files, order.entry, tools.packages.network, order.variables)?;
        job.check_destination()?;
        let video = (order.make)(tools, &files, &film, &advance)?;
        let saved = video.verified().inspect(|_| enter(Stage::Saving)).and_then(|_| job.save(&tools.ffmpeg, &video));
        report = Some(video.report);
        saved.inspect(|_| enter(Stage::Done))
    };
    let saved = tools.and_then(|tools| {
        let tools @ Toolchain { run, .. } = tools.borrow();
        let beat = || {
            if !job.heartbeat(latest()) {
                run.cancel();
            }
        };
        with_heartbeat(beat, || stages(tools))
    });
    let saved = saved.inspect_err(|error| tracing::error!("{}: {error}", error.code));
    Exported { saved, report, progress: latest() }
}
