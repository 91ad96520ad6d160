//! [`JobView`]: an export as it stands now.

use crate::{Guest, Project};
use motionbox_files::{Files, optional};
use motionbox_model::{Check, Error, Finding, Format, Levels, Qa, Quality, Result};
use motionbox_project::{Ended, Expected, Job, JobState, timestamp};
use motionbox_sdk::media;
use schemars::JsonSchema;
use serde::Serialize;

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
    created_at: String,
    /// Null if the entry file has no root.
    expected: Option<Expected>,
    state: JobState,
    /// queued, checking, loading, rendering, mixing, joining, verifying, saving or done. A job that stopped keeps its last.
    stage: String,
    /// From 0 to 1.
    progress: f64,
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
    /// The verified video. Only a completed job has it.
    path: String,
    /// Null where nothing can serve it, or if the file was deleted.
    download_url: Option<String>,
    /// The path of one JPEG with frames from all through the video.
    #[serde(skip_serializing_if = "Option::is_none")]
    contact_sheet: Option<String>,
    /// The path of the subtitle file that captions asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    captions: Option<String>,
    /// Measured in the encoded file.
    #[serde(skip_serializing_if = "Option::is_none")]
    loudness: Option<Levels>,
    bytes: u64,
    sha256: String,
    /// The copy that outputPath asked for.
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
        let mut view = Self {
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
        (view.findings, view.qa) = (outcome.findings, outcome.qa);
        match outcome.ended {
            Ended::Completed { bytes, sha256, copy } => {
                let name = job.record.order.download_name(&project.about.title, view.version_number);
                let file = optional(job.dir.open(&job.video_name()))?;
                let download_url = file.map(|file| media::download_url(&file, &name)).transpose()?.flatten();
                let path_of = |name: &str| format!("{}/{name}", job.dir.location());
                let (path, contact_sheet) =
                    (path_of(&job.video_name()), view.qa.as_ref().map(|_| path_of(Job::<Guest>::SHEET)));
                let (output_path, output_error) =
                    (copy.clone().and_then(|copy| copy.ok()), copy.and_then(|copy| copy.err()));
                let (captions, loudness) = (job.captions_name().map(|name| path_of(&name)), outcome.levels);
                view.video = Some(Video {
                    path,
                    download_url,
                    contact_sheet,
                    captions,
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
        Self { verification: None, notices: Vec::new(), findings: Vec::new(), qa: None, error, ..self }
    }
}
