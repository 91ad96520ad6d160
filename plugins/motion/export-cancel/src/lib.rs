//! `motion_export_cancel`.

use motion_common::{Id, JobView, RequestId, Uuid, store};
use motionbox_model::{Error, Result};
use motionbox_sdk::{Annotations, Tool, export_tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Input {
    project_id: Uuid,
    request_id: RequestId,
    job_id: Id,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    job: JobView,
    #[serde(skip_serializing_if = "Option::is_none")]
    replayed: Option<bool>,
}

pub struct ExportCancel;
export_tool!(ExportCancel);

impl Tool for ExportCancel {
    const NAME: &str = "motion_export_cancel";
    const DESCRIPTION: &str = "Cancels an export, and returns the job. A pending job becomes cancelled. A running one becomes cancelling, then cancelled once its processes have exited. A job that has ended stays as it is.";
    const ANNOTATIONS: Annotations = Annotations::ADDS;
    type Input = Input;
    type Output = Output;
    type Error = Error;

    fn run(input: Input) -> Result<Output> {
        let request = input.request_id.of(Self::NAME);
        let mut project = store()?.open(&input.project_id)?;
        let replayed = project.replay::<String>(&request)?.map(|_| true);
        let job = project.job(&input.job_id)?;
        let mut cancel = || {
            if replayed.is_none() {
                // Cancelling twice is harmless, so it comes before the ledger's entry.
                job.cancel()?;
                project.commit(project.begin()?, &request, &job.record.id)?;
            }
            JobView::of(&project, &job)
        };
        let job = cancel().map_err(|mut failure| {
            failure.applied = motionbox_model::Applied::Unknown;
            failure
        })?;
        Ok(Output { job, replayed })
    }
}
