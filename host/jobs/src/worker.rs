//! A project's job, from its wait in the queue to its outcome.

use crate::launch::Launching;
use crate::project_batch::deliver;
use crate::project_job::{ProjectJob, Record};
use motionbox_files::Folder;
use motionbox_model::{Code, Result};
use motionbox_project::{Native, Progress, Store};
use std::path::Path;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(100);
const POLLS_PER_REPORT: u32 = 20;

/// Does the job in `folder`. Whatever goes wrong with the export is the job's outcome, and no error here.
pub fn work(folder: &Path, launching: &Launching, copy: Option<&Path>) -> Result<()> {
    let job = ProjectJob::new(Record::open(Folder::at(folder)?)?, launching, copy);
    let result = wait_turn(&job.stored).and_then(|()| match (job.stored.claim()?, &job.stored.record.order.batch) {
        (false, _) => Ok(()),
        (true, None) => job.run(),
        (true, Some(_)) => deliver(&job),
    });
    if result.as_ref().is_err_and(|error| error.code == Code::DiskFull) {
        job.stored.give_up_for_space()?;
    }
    result
}

/// Until all the jobs before it have ended, or it has.
fn wait_turn(job: &Record) -> Result<()> {
    let store = Store::<Native>::new(Folder::at(&job.dir.path().join("../../.."))?, None);
    let mut before = store.jobs_before(job)?;
    for poll in 0.. {
        while before.pop_if(|other| !other.is_unfinished()).is_some() {}
        if before.is_empty() || job.should_stop() {
            break;
        } else if poll % POLLS_PER_REPORT == 0 {
            // A report that cannot be written is made up for by the next.
            let _ = job.report(&Progress::default());
        }
        std::thread::sleep(POLL);
    }
    Ok(())
}
