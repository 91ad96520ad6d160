//! [`Job`]: an export's folder, through which the tools and the worker tell each other its state.
//!
//! No lock guards it. Each file has one writer, or is claimed by whoever creates it first.

use crate::{Expected, Host, Lock, Order, record, timestamp};
use motionbox_files::{FileError, Files, Rename, Sharing};
use motionbox_model::{Check, Code, Error, Finding, Levels, Qa, Result, Stage, Tally};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::time::Duration;

pub(crate) const RECORD: &str = "job.json";
/// Held from before the job is visible until its worker exits.
pub(crate) const WORKER_LOCK: &str = "worker.lock";
/// Created by the worker as it starts, or by a cancellation that comes first.
const CLAIM: &str = "claim.json";
const PROGRESS: &str = "progress.json";
const CANCEL: &str = "cancel";
const NO_SPACE: &str = "disk-full";
const OUTCOME: &str = "outcome.json";

/// A live worker reports several times a second, whatever its render is doing.
const SILENCE_LIMIT_SECONDS: u64 = 30;

/// What was asked for. It never changes.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct JobRecord {
    pub id: String,
    pub project_id: String,
    pub version_id: String,
    pub version_number: u32,
    pub revision: String,
    pub created_ms: u64,
    #[serde(flatten)]
    pub order: Order,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    pub stage: Stage,
    /// From 0 to 1.
    pub fraction: f64,
    pub expected: Option<Expected>,
    pub seconds_left: Option<u32>,
    /// How many of a batch's videos have ended since it was checked.
    pub videos_done: Option<usize>,
    pub reported_ms: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Ended {
    /// `copy` is where the copy that was asked for went, or why it could not.
    Completed {
        bytes: u64,
        sha256: String,
        copy: Option<std::result::Result<String, Error>>,
    },
    Failed(Error),
    Cancelled,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Outcome {
    pub ended: Ended,
    pub ended_at: String,
    pub verification: Vec<Check>,
    pub notices: Vec<String>,
    #[serde(default)]
    pub findings: Vec<Finding>,
    #[serde(default)]
    pub qa: Option<Qa>,
    pub levels: Option<Levels>,
    pub batch: Option<Tally>,
    pub progress: Option<Progress>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Pending,
    Running,
    Cancelling,
    Cancelled,
    Completed,
    Failed,
}

#[derive(Debug, Clone)]
pub struct Status {
    pub state: JobState,
    pub progress: Option<Progress>,
    /// Present once the job has ended.
    pub outcome: Option<Outcome>,
}

pub struct Job<H: Host> {
    pub dir: H::Dir,
    pub record: JobRecord,
}

impl<H: Host> Job<H> {
    /// The name of a completed job's contact sheet.
    pub const SHEET: &str = "contact-sheet.jpg";

    pub const POSTER: &str = "poster.jpg";

    /// A batch's items, and the folder of its videos.
    pub const ITEMS: &str = "items.json";
    pub const VIDEOS: &str = "videos";

    /// What its worker printed.
    pub const LOG: &str = "log.txt";

    /// The name of a completed job's video.
    pub fn video_name(&self) -> String {
        format!("film.{}", self.record.order.format.extension())
    }

    /// The name of its subtitle file, if it was asked for one.
    pub fn captions_name(&self) -> Option<String> {
        self.record.order.captions.map(|format| format!("film.{}", format.extension()))
    }

    pub fn open(dir: H::Dir) -> Result<Self> {
        Ok(Self { record: record::read(&dir, RECORD)?, dir })
    }

    pub fn status(&self) -> Result<Status> {
        let outcome = match self.outcome()? {
            Some(outcome) => outcome,
            None => match self.live_status()? {
                Ok(status) => return Ok(status),
                // The worker may have ended well a moment ago, in which case its outcome stands.
                Err(lost) => self.end(lost.clone()).or_else(|_| self.outcome().map(|first| first.unwrap_or(lost)))?,
            },
        };
        let state = match outcome.ended {
            Ended::Completed { .. } => JobState::Completed,
            Ended::Failed(_) => JobState::Failed,
            Ended::Cancelled => JobState::Cancelled,
        };
        Ok(Status { state, progress: outcome.progress.clone(), outcome: Some(outcome) })
    }

    pub fn is_unfinished(&self) -> bool {
        self.status().is_ok_and(|status| status.outcome.is_none())
    }

    fn outcome(&self) -> Result<Option<Outcome>> {
        record::find(&self.dir, OUTCOME)
    }

    /// The status while there is a worker, or else the outcome that its loss means.
    fn live_status(&self) -> Result<std::result::Result<Status, Outcome>> {
        // It is written unflushed, so a loss of power can tear it.
        let read_progress = || record::find::<Progress>(&self.dir, PROGRESS).unwrap_or(None);
        let is_silent = |progress: &Option<Progress>| {
            let heard_ms = progress.as_ref().map_or(self.record.created_ms, |progress| progress.reported_ms);
            H::now() / 1_000_000 > heard_ms + SILENCE_LIMIT_SECONDS * 1000
        };
        // After the machine has slept, a healthy worker needs a moment to report again.
        let grace = if is_silent(&read_progress()) { Duration::from_secs(1) } else { Duration::ZERO };
        let (lock, progress) = (self.dir.lock(WORKER_LOCK, Sharing::Shared, grace), read_progress());
        let (code, what) = match lock {
            Ok(_) if self.dir.stat(NO_SPACE)?.is_some() => {
                (Code::DiskFull, format!("found the disk of {} full. Free some room", self.dir.location()))
            }
            Ok(_) => (
                Code::WorkerLost,
                "exited before the job ended (a sandbox may end it with the command that asked for it)".to_owned(),
            ),
            Err(FileError::Busy(_)) if !grace.is_zero() && is_silent(&progress) => {
                (Code::WorkerStalled, format!("gave no sign of life for {SILENCE_LIMIT_SECONDS} s"))
            }
            Err(FileError::Busy(_)) => {
                let state = match (self.dir.stat(CLAIM)?, self.dir.stat(CANCEL)?) {
                    (None, _) => JobState::Pending,
                    (Some(_), None) => JobState::Running,
                    (Some(_), Some(_)) => JobState::Cancelling,
                };
                return Ok(Ok(Status { state, progress, outcome: None }));
            }
            Err(error) => return Err(error.into()),
        };
        let message = format!("the export's worker {what}. Request the export again with a new requestId.");
        Ok(Err(Outcome { progress, ..Self::plain_outcome(Ended::Failed(code.with(message))) }))
    }

    pub fn plain_outcome(ended: Ended) -> Outcome {
        Outcome {
            ended,
            ended_at: timestamp(H::now()),
            verification: Vec::new(),
            notices: Vec::new(),
            findings: Vec::new(),
            qa: None,
            levels: None,
            batch: None,
            progress: None,
        }
    }

    /// Creates a record unless it exists, and says whether this call did.
    fn write_first(&self, name: &str, content: &impl Serialize) -> Result<bool> {
        let draft = format!(".{}.partial", H::new_id());
        self.dir.write(&draft, &record::bytes(content))?;
        let placed = self.dir.sync(&draft).and_then(|()| self.dir.rename(&draft, &self.dir, name, Rename::IfAbsent));
        self.dir.remove(&draft)?;
        match placed {
            Ok(()) => Ok(self.dir.sync("").map(|()| true)?),
            Err(FileError::Exists(_)) => Ok(false),
            Err(error) => Err(error.into()),
        }
    }

    /// Ends the job, unless it has ended. Returns the outcome that stands.
    pub fn end(&self, outcome: Outcome) -> Result<Outcome> {
        if self.write_first(OUTCOME, &outcome)? { Ok(outcome) } else { record::read(&self.dir, OUTCOME) }
    }

    /// Ends a pending job, or asks a running one to stop. A job that has ended is left alone.
    pub fn cancel(&self) -> Result<()> {
        if self.status()?.outcome.is_none() {
            self.dir.write(CANCEL, b"")?;
            if self.write_first(CLAIM, &"cancel")? {
                self.end(Self::plain_outcome(Ended::Cancelled))?;
            }
        }
        Ok(())
    }

    /// Gives its lock, if it was waiting its turn when its worker went, so that another can take over.
    pub fn adopt(&self) -> Result<Option<Lock<H>>> {
        let was_waiting = || -> Result<bool> {
            Ok(self.dir.stat(PROGRESS)?.is_some() && self.dir.stat(CLAIM)?.is_none() && !self.should_stop())
        };
        let lock = was_waiting()?.then(|| self.dir.lock(WORKER_LOCK, Sharing::Exclusive, Duration::ZERO).ok());
        lock.flatten().map(|lock| self.report(&Progress::default()).map(|()| lock)).transpose()
    }

    /// For the worker: makes the job running, unless it was cancelled first.
    pub fn claim(&self) -> Result<bool> {
        self.write_first(CLAIM, &"worker")
    }

    /// For the worker, if it cannot write an outcome: says why by a file's name, which takes no room.
    pub fn give_up_for_space(&self) -> Result<()> {
        for name in [&self.video_name(), Self::SHEET] {
            self.dir.remove(name)?;
        }
        Ok(self.dir.append(NO_SPACE, b"")?)
    }

    /// For the worker: publishes its progress, which is also its sign of life.
    pub fn report(&self, progress: &Progress) -> Result<()> {
        Ok(self
            .dir
            .write(PROGRESS, &record::bytes(&Progress { reported_ms: H::now() / 1_000_000, ..progress.clone() }))?)
    }

    /// For the worker: whether the job was cancelled, given up for stalled, or removed.
    pub fn should_stop(&self) -> bool {
        let exists = |name| matches!(self.dir.stat(name), Ok(Some(_)));
        exists(CANCEL) || exists(OUTCOME) || !exists(RECORD)
    }
}
