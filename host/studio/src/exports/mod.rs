//! The routes of a film's exports.

mod download;

pub(crate) use download::download_path;

use crate::opened::Opened;
use crate::rejection::Answer;
use crate::shared::Shared;
use axum::extract::Query;
use axum::routing::get;
use axum::{Json, Router};
use motionbox_files::{Files, optional};
use motionbox_model::Result;
use motionbox_project::{Ended, Job, JobRecord, JobState, Native, timestamp};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;

/// So many of the newest jobs are listed whatever became of them. An older one is listed only with its video.
const RECENT: usize = 2;

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new().route("/exports", get(list))
}

#[derive(Deserialize)]
struct Wanted {
    videos: usize,
}

/// The newest version, and the jobs, newest first, up to the number of videos that is wanted.
async fn list(opened: Opened, Query(wanted): Query<Wanted>) -> Answer<Value> {
    let list = move |opened: &Opened| {
        let project = opened.shared.setup.store.open(opened.project()?.0)?;
        let (mut jobs, mut videos) = (Vec::new(), 0);
        // One damaged record must not cost the others their downloads.
        let views = project.all_jobs().flat_map(|job| view(&opened.shared, &project.about.title, &job?));
        for (index, view) in views.enumerate() {
            let has_video = view.get("downloadUrl").or(view.get("folder")).is_some();
            videos += usize::from(has_video);
            if videos > wanted.videos {
                break;
            }
            jobs.extend(
                (has_video || index < RECENT || view["state"] == "pending" || view["state"] == "running")
                    .then_some(view),
            );
        }
        let version = &project.current;
        let head = json!({ "versionId": version.id, "versionNumber": version.number, "revision": version.revision });
        Ok(json!({ "head": head, "jobs": jobs, "hasMore": videos > wanted.videos }))
    };
    Ok(Json(opened.blocking(list).await?))
}

fn view(shared: &Shared, title: &str, job: &Job<Native>) -> Result<Value> {
    let (status, JobRecord { id, version_number, created_ms, order, .. }) = (job.status()?, &job.record);
    let progress = status.progress.unwrap_or_default();
    let mut view = json!({
        "id": id, "versionNumber": version_number, "createdAt": timestamp(created_ms * 1_000_000), "order": order,
        "state": status.state, "stage": progress.stage, "progress": progress.fraction,
        "expected": progress.expected.as_ref().or(order.expected.as_ref()),
        "secondsLeft": progress.seconds_left, "videosDone": progress.videos_done,
    });
    if status.state == JobState::Pending {
        view["queuePlace"] = shared.setup.store.jobs_before(job)?.len().into();
    }
    if let Some(tally) =
        status.outcome.as_ref().and_then(|outcome| outcome.batch.as_ref()).filter(|tally| tally.done > 0)
    {
        (view["videosDone"], view["folder"]) = (tally.done.into(), json!(job.dir.path().join(Job::<Native>::VIDEOS)));
    }
    match status.outcome.map(|outcome| outcome.ended) {
        Some(Ended::Completed { bytes, copy, .. }) => {
            if let Some(file) = optional(job.dir.open(&job.video_name()))? {
                let name = order.download_name(title, *version_number);
                view["downloadUrl"] = download_path(shared, &file, &name).into();
                view["path"] = json!(file.location());
                view["bytes"] = bytes.into();
                view["copyError"] = json!(copy.and_then(|copy| copy.err()));
            }
        }
        Some(Ended::Failed(error)) => view["error"] = json!(error),
        Some(Ended::Cancelled) | None => {}
    }
    Ok(view)
}
