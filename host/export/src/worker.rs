//! A job's run, from its claim to its outcome.

use crate::translate::{describe, options};
use motionbox_engine::{self as engine, Code, Film, FilmFiles, Run, Settings, Stage};
use motionbox_files::{Files, Folder, OpenFile};
use motionbox_project::{Ended, Expected, Failure, Frozen, Native, Outcome, Progress};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How often the worker reports, and looks for a cancellation.
const HEARTBEAT: Duration = Duration::from_millis(100);

type Job = motionbox_project::Job<Native>;

struct Version(Frozen);

impl FilmFiles for Version {
    fn open_exact(&self, path: &str) -> motionbox_files::Result<OpenFile> {
        self.0.open(path)
    }

    fn in_other_case(&self, path: &str) -> Option<String> {
        self.0.paths().find(|own| *own != path && own.to_lowercase() == path.to_lowercase()).cloned()
    }
}

struct Worker {
    job: Job,
    progress: Mutex<Progress>,
}

/// Does the job in `folder`. Whatever goes wrong with the export is the job's outcome, and no error here.
pub fn work(folder: &Path, settings: &Settings, copy: Option<&Path>) -> anyhow::Result<()> {
    let job = Job::open(Folder::at(folder)?)?;
    let worker = Worker { job, progress: Mutex::new(Progress { stage: "checking".into(), ..Progress::default() }) };
    let result = see_through(&worker, settings, copy);
    if result.as_ref().is_err_and(|error| error.code == Code::NoSpace.name()) {
        worker.job.give_up_for_space()?;
    }
    Ok(result?)
}

fn see_through(worker: &Worker, settings: &Settings, copy: Option<&Path>) -> motionbox_project::Result<()> {
    if !worker.job.claim()? {
        return Ok(());
    }
    let mut outcome = Job::plain_outcome(Ended::Cancelled);
    // The run is dropped, and with it every child, before the outcome is written.
    let result = Run::new(settings)
        .map_err(failure)
        .and_then(|run| worker.watched(&run, || worker.export(&run, copy, &mut outcome)));
    let ended = match result {
        Ok(completed) => completed,
        Err(_) if worker.job.should_stop() => Ended::Cancelled,
        Err(failure) => Ended::Failed(failure),
    };
    let progress = Some(worker.progress().clone());
    let Outcome { verification, notices, findings, qa, .. } = outcome;
    let standing =
        worker.job.end(Outcome { verification, notices, findings, qa, progress, ..Job::plain_outcome(ended) })?;
    if !matches!(standing.ended, Ended::Completed { .. }) {
        worker.job.dir.remove(&worker.job.video_name())?;
        worker.job.dir.remove(Job::SHEET)?;
    }
    Ok(())
}

fn failure(error: engine::Error) -> Failure {
    Failure { code: error.code.name().to_owned(), message: error.message }
}

impl Worker {
    fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn enter(&self, stage: &str, fraction: f64) {
        let mut progress = self.progress();
        // Browsers report out of order.
        (progress.stage, progress.fraction) =
            (stage.to_owned(), progress.fraction.max((fraction * 1000.0).floor() / 1000.0));
    }

    /// Does `work` while another thread keeps the heartbeat.
    fn watched<T>(&self, run: &Run, work: impl FnOnce() -> T) -> T {
        std::thread::scope(|scope| {
            let (_working, done) = mpsc::channel::<()>();
            scope.spawn(move || {
                loop {
                    // A report that cannot be written is made up for by the next.
                    let progress = self.progress().clone();
                    let _ = self.job.report(&progress);
                    if self.job.should_stop() {
                        run.cancel();
                    }
                    if done.recv_timeout(HEARTBEAT) != Err(RecvTimeoutError::Timeout) {
                        break;
                    }
                }
            });
            work()
        })
    }

    fn export(&self, run: &Run, copy: Option<&Path>, outcome: &mut Outcome) -> Result<Ended, Failure> {
        let record = &self.job.record;
        let frozen =
            Frozen::of(&self.job).map_err(|error| Failure { code: error.code.to_owned(), message: error.message })?;
        let files = Version(frozen);
        let order = &record.order;
        let film =
            Film::read(&files, &order.entry, run.settings().network, order.variables.clone()).map_err(failure)?;
        // The folder of the project's exports.
        let project = motionbox_files::split(&self.job.dir.location()).0.to_owned();
        let rendered =
            engine::render(run, &film, &options(order, project), &|progress| self.note(progress)).map_err(failure)?;
        describe(&rendered, outcome);
        let video = rendered.verified().map_err(failure)?;

        self.enter("saving", 0.98);
        let sheet = rendered.contact_sheet().and_then(|sheet| Ok(self.job.dir.copy(&sheet, Job::SHEET, u64::MAX)?));
        sheet.map_err(failure)?;
        let digest = rendered.save(&self.job.dir, &self.job.video_name()).map_err(failure)?;
        // The last chance to cancel. From here the job completes, whatever is asked.
        if self.job.should_stop() {
            return Err(failure(Code::Cancelled.with("the work was cancelled")));
        }
        let copy = copy.map(|path| {
            Folder::place_new(path, |folder, draft| folder.copy(&video, draft, u64::MAX))
                .map(|_| path.display().to_string())
                .map_err(|error| failure(error.into()))
        });
        self.enter("done", 1.0);
        Ok(Ended::Completed { bytes: digest.size, sha256: digest.sha256, copy })
    }

    fn note(&self, engine::Progress { stage, frames_done, expected }: engine::Progress) {
        let share = expected.map_or(0.0, |expected| f64::from(frames_done) / f64::from(expected.frames));
        self.enter(stage.name(), if stage == Stage::Verifying { 0.94 } else { 0.9 * share });
        self.progress().expected = expected.map(|expected| Expected {
            width: expected.width,
            height: expected.height,
            fps: expected.rate.per_second(),
            duration: Some(expected.seconds()),
            frames: Some(expected.frames),
            audio: self.job.record.order.audio,
        });
    }
}
