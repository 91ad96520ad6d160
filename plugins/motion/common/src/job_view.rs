//! [`JobView`]: an export as it stands now.

use crate::{Guest, Project, store};
use motionbox_files::{Files, optional};
use motionbox_model::{
    BATCH_RESULTS, BATCH_SHEET, Check, Error, Finding, Format, Levels, Qa, Quality, Result, Size, Tally,
};
use motionbox_project::{Ended, Expected, Job, JobState, timestamp};
use motionbox_sdk::media;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

/// In a list, longer variables are left out.
const BRIEF_BYTES: usize = 1000;

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct JobView {
    id: String,
    project_id: String,
    version_id: String,
    version_number: u32,
    revision: String,
    entry: String,
    quality: Quality,
    format: Format,
    /// What the film is laid out at. A batch of several sizes has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    #[schemars(default)]
    variables: Map<String, Value>,
    created_at: String,
    /// Null if the entry file has no root.
    expected: Option<Expected>,
    state: JobState,
    /// queued, checking, loading, rendering, mixing, joining, verifying, saving or done. A job that stopped keeps its last.
    stage: String,
    /// From 0 to 1.
    progress: f64,
    /// While it waits: how many exports are before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    queue_place: Option<usize>,
    /// While it runs: an estimate from its pace so far.
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds_left: Option<u32>,
    /// For rows and sizes. A list of jobs leaves its videos out.
    #[serde(skip_serializing_if = "Option::is_none")]
    batch: Option<Tally>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ended_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
    #[serde(flatten)]
    video: Option<Video>,
    /// Each check of the encoded file. A list of jobs leaves it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    verification: Option<Vec<Check>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notices: Vec<String>,
    /// Cut-off, covered or faint text first, then swapped fonts and missing glyphs. At most 30.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    qa: Option<Qa>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Video {
    /// The verified video, or a batch's list of all its videos. Only a completed job has it.
    path: String,
    /// Null where nothing can serve it, or if the file was deleted.
    download_url: Option<String>,
    /// The path of one JPEG with frames from all through the video, or with one of each video of a batch.
    #[serde(skip_serializing_if = "Option::is_none")]
    contact_sheet: Option<String>,
    /// The path of the subtitle file that captions asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    captions: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    poster: Option<String>,
    /// Measured in the encoded file.
    #[serde(skip_serializing_if = "Option::is_none")]
    loudness: Option<Levels>,
    bytes: u64,
    sha256: String,
    /// The copy that outputPath asked for, or the folder of a batch's copies.
    #[serde(skip_serializing_if = "Option::is_none")]
    output_path: Option<String>,
    /// Why that copy could not be made.
    #[serde(skip_serializing_if = "Option::is_none")]
    output_error: Option<Error>,
}

impl JobView {
    pub fn of(project: &Project, job: &Job<Guest>) -> Result<Self> {
        let (status, record) = (job.status()?, job.record.clone());
        let progress = status.progress.unwrap_or_default();
        let (is_waiting, scale) = (status.state == JobState::Pending, record.order.scale.unwrap_or(1));
        let queue_place = is_waiting.then(|| Ok::<_, Error>(store()?.jobs_before(job)?.len())).transpose()?;
        let own_size = |video: &Expected| Size { width: video.width / scale, height: video.height / scale };
        let mut view = Self {
            size: record.order.size.or(record.order.expected.as_ref().map(own_size)).map(Into::into),
            variables: record.order.variables,
            queue_place: queue_place.filter(|place| *place > 0),
            seconds_left: progress.seconds_left.filter(|_| status.state == JobState::Running),
            batch: record.order.batch.map(|tally| Tally { done: progress.videos_done.unwrap_or(0), ..tally }),
            id: record.id,
            project_id: record.project_id,
            version_id: record.version_id,
            version_number: record.version_number,
            revision: record.revision,
            entry: record.order.entry,
            quality: record.order.quality,
            format: record.order.format,
            created_at: timestamp(record.created_ms * 1_000_000),
            expected: progress.expected.or(record.order.expected),
            state: status.state,
            stage: progress.stage.to_string(),
            progress: progress.fraction,
            ended_at: None,
            error: None,
            video: None,
            verification: Some(Vec::new()),
            notices: Vec::new(),
            findings: Vec::new(),
            qa: None,
        };
        let Some(outcome) = status.outcome else { return Ok(view) };
        (view.ended_at, view.verification, view.notices) =
            (Some(outcome.ended_at), Some(outcome.verification), outcome.notices);
        (view.findings, view.qa, view.batch) = (outcome.findings, outcome.qa, outcome.batch.or(view.batch));
        match outcome.ended {
            Ended::Completed { bytes, sha256, copy } => {
                let name = job.record.order.download_name(&project.about.title, view.version_number);
                let file = optional(job.dir.open(&job.video_name()))?;
                let download_url = file.map(|file| media::download_url(&file, &name)).transpose()?.flatten();
                let path_of = |name: &str| format!("{}/{name}", job.dir.location());
                let (is_one, listed) =
                    (view.batch.is_none(), |name| path_of(&format!("{}/{name}", Job::<Guest>::VIDEOS)));
                let (path, contact_sheet) = match is_one {
                    true => (path_of(&job.video_name()), view.qa.as_ref().map(|_| path_of(Job::<Guest>::SHEET))),
                    false => (listed(BATCH_RESULTS), Some(listed(BATCH_SHEET))),
                };
                let (output_path, output_error) =
                    (copy.clone().and_then(|copy| copy.ok()), copy.and_then(|copy| copy.err()));
                let (captions, loudness) =
                    (job.captions_name().filter(|_| is_one).map(|name| path_of(&name)), outcome.levels);
                let poster = job.record.order.poster.filter(|_| is_one).map(|_| path_of(Job::<Guest>::POSTER));
                view.video = Some(Video {
                    path,
                    download_url,
                    contact_sheet,
                    captions,
                    poster,
                    loudness,
                    bytes,
                    sha256,
                    output_path,
                    output_error,
                });
            }
            Ended::Failed(failure) => view.error = Some(failure),
            Ended::Cancelled => {}
        }
        Ok(view)
    }

    /// For a list.
    pub fn brief(self) -> Self {
        let error = self.error.map(|error| Error { message: error.message.chars().take(300).collect(), ..error });
        let variables = Some(self.variables).filter(|all| serde_json::json!(all).to_string().len() <= BRIEF_BYTES);
        let (variables, batch) =
            (variables.unwrap_or_default(), self.batch.map(|all| Tally { videos: Vec::new(), ..all }));
        Self {
            verification: None,
            notices: Vec::new(),
            findings: Vec::new(),
            qa: None,
            error,
            variables,
            batch,
            ..self
        }
    }
}
