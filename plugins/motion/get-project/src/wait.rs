//! Waiting for a project to change.

use motion_common::{Project, Store};
use motionbox_model::Result;
use motionbox_sdk::{clock, progress};

const REPORT_NS: u64 = 1_000_000_000;

const POLL_MS: u32 = 50;

/// Lets go of the project while it waits, so that edits and a cancellation can go on. `status` is None once it is over.
pub fn wait(
    store: &Store,
    project: Project,
    seconds: f64,
    status: impl Fn() -> Result<Option<String>>,
) -> Result<Project> {
    let id = project.about.id.clone();
    drop(project);
    let (deadline, mut next_report) = (clock::now() + (seconds * 1e9) as u64, 0);
    while let Some(status) = status()?.filter(|_| clock::now() < deadline) {
        if clock::now() >= next_report {
            progress::report(&status);
            next_report = clock::now() + REPORT_NS;
        }
        clock::sleep(POLL_MS);
    }
    store.open(&id)
}
