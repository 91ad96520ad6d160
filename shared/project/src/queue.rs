//! A project's export jobs, and the queue in which those of a data folder take turns.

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

/// How many jobs may be unfinished at once. Each has a process.
const MAX_QUEUE: usize = 100;

/// Lists the jobs that may be unfinished, oldest first, each by its project and its number.
fn queue_path() -> String {
    format!("{INDEX}/queue.json")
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
    /// Oldest first. Some may have ended, and one that cannot be read holds up no other.
    pub fn queue(&self) -> Result<Vec<Job<H>>> {
        let listed = record::find::<Vec<(String, u32)>>(&self.dir, &queue_path())?.unwrap_or_default();
        let open =
            |(project, number)| Job::open(self.dir.folder(&format!("{project}/{}", job_path(number))).ok()?).ok();
        Ok(listed.into_iter().filter_map(open).collect())
    }

    pub(crate) fn unfinished_jobs(&self) -> Result<Vec<Job<H>>> {
        Ok(self.queue()?.into_iter().filter(Job::is_unfinished).collect())
    }

    /// Those that must end before this one starts, oldest first.
    pub fn jobs_before(&self, job: &Job<H>) -> Result<Vec<Job<H>>> {
        let mut queue = self.queue()?;
        queue.truncate(queue.iter().position(|other| other.record.id == job.record.id).unwrap_or(0));
        queue.retain(Job::is_unfinished);
        Ok(queue)
    }

    pub(crate) fn busy(job: &Job<H>, cause: &str) -> Error {
        let JobRecord { id, project_id, .. } = &job.record;
        let message =
            format!("{cause}. Wait for export {id} of project {project_id} with motion_get_project, or cancel it.");
        Code::ExportBusy.with(message).with("jobId", id.as_str()).with("projectId", project_id.as_str())
    }

    /// Adds a pending job for the current version, and remembers its id as the request's result.
    /// The job is alive for as long as the lock is held, so the caller hands it to the worker.
    pub fn add_job(
        &self,
        project: &mut Project<H>,
        request: &Request,
        order: Order,
        items: Option<&[u8]>,
    ) -> Result<(Job<H>, Lock<H>)> {
        let (_lock, queue) = (self.lock_index()?, self.unfinished_jobs()?);
        if queue.len() >= MAX_QUEUE {
            return Err(Self::busy(&queue[0], &format!("the queue is full, with {MAX_QUEUE} exports")));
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
        items.map(|bytes| dir.write(Job::<H>::ITEMS, bytes).and_then(|()| dir.sync(Job::<H>::ITEMS))).transpose()?;
        let worker_lock = dir.lock(WORKER_LOCK, Sharing::Exclusive, Duration::ZERO)?;
        dir.sync("")?;
        batch.keep("job", job_path(number));
        let listed =
            queue.iter().map(|job| &job.record).chain([&record]).map(|own| (&own.project_id, number_in(&own.id)));
        record::replace(&self.dir, &queue_path(), &listed.collect::<Vec<_>>())?;
        project.head.exports = number;
        project.commit(batch, request, &record.id)?;
        let dir = project.dir.folder(&job_path(number)).map_err(|error| Error::from(error).interrupted())?;
        Ok((Job { dir, record }, worker_lock))
    }
}
