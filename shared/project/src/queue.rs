//! A project's export jobs, and the rule that a data folder runs one at a time.

use crate::ids::{number_in, numbered_id};
use crate::job::{RECORD, WORKER_LOCK};
use crate::store::INDEX;
use crate::{EXPORTS, Host, Job, JobRecord, Lock, Order, Project, Request, Store, record};
use motionbox_files::{Files, Sharing, optional};
use motionbox_model::{Code, Error, Result};
use std::time::Duration;

fn job_path(number: u32) -> String {
    format!("{EXPORTS}/{number}")
}

/// Names the project and the number of the job last asked for.
fn latest_path() -> String {
    format!("{INDEX}/latest-export.json")
}

impl<H: Host> Project<H> {
    pub fn job(&self, id: &str) -> Result<Job<H>> {
        let number = number_in(id).filter(|number| (1..=self.head.exports).contains(number));
        let job = number.map(|number| self.job_number(number)).transpose()?.flatten().filter(|job| job.record.id == id);
        job.ok_or_else(|| {
            Code::JobNotFound
                .with(format!("this project has no export job {id}. motion_get_project lists its exports."))
        })
    }

    /// None if someone deleted the job's folder.
    fn job_number(&self, number: u32) -> Result<Option<Job<H>>> {
        optional(self.dir.folder(&job_path(number)))?.map(Job::open).transpose()
    }

    /// Newest first.
    pub fn all_jobs(&self) -> impl Iterator<Item = Result<Job<H>>> {
        (1..=self.head.exports).rev().filter_map(|number| self.job_number(number).transpose())
    }

    /// The newest jobs, newest first, and how many there were in all.
    pub fn jobs(&self, limit: usize) -> Result<(Vec<Job<H>>, usize)> {
        Ok((self.all_jobs().take(limit).collect::<Result<_>>()?, self.head.exports as usize))
    }
}

impl<H: Host> Store<H> {
    /// The job that is pending or running, if any is.
    pub(crate) fn active_job(&self) -> Result<Option<Job<H>>> {
        let Some((project, number)) = record::find::<(String, u32)>(&self.dir, &latest_path())? else {
            return Ok(None);
        };
        let job =
            optional(self.dir.folder(&format!("{project}/{}", job_path(number))))?.map(Job::<H>::open).transpose()?;
        Ok(match job {
            Some(job) if job.status()?.outcome.is_none() => Some(job),
            _ => None,
        })
    }

    pub(crate) fn busy(job: &Job<H>) -> Error {
        let JobRecord { id, project_id, .. } = &job.record;
        let message = format!(
            "export {id} of project {project_id} has not ended, and one runs at a time. Wait for it with motion_get_project, or cancel it."
        );
        Code::ExportBusy.with(message).with("jobId", id.as_str()).with("projectId", project_id.as_str())
    }

    /// Adds a pending job for the current version, and remembers its id as the request's result.
    /// The job is alive for as long as the lock is held, so the caller hands it to the worker.
    pub fn add_job(&self, project: &mut Project<H>, request: &Request, order: Order) -> Result<(Job<H>, Lock<H>)> {
        let _lock = self.lock_index()?;
        if let Some(job) = self.active_job()? {
            return Err(Self::busy(&job));
        }
        let number = project.head.exports + 1;
        let record = JobRecord {
            id: numbered_id::<H>(number),
            project_id: project.about.id.clone(),
            version_id: project.current.id.clone(),
            version_number: project.current.number,
            revision: project.current.revision.clone(),
            created_ms: H::now() / 1_000_000,
            order,
        };
        let mut batch = project.begin()?;
        batch.dir.make_folder("job")?;
        let dir = batch.dir.folder("job")?;
        record::replace(&dir, RECORD, &record)?;
        let worker_lock = dir.lock(WORKER_LOCK, Sharing::Exclusive, Duration::ZERO)?;
        dir.sync("")?;
        batch.keep("job", job_path(number));
        record::replace(&self.dir, &latest_path(), &(&record.project_id, number))?;
        project.head.exports = number;
        project.commit(batch, request, &record.id)?;
        let dir = project.dir.folder(&job_path(number)).map_err(|error| Error::from(error).interrupted())?;
        Ok((Job { dir, record }, worker_lock))
    }
}
