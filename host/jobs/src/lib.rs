//! An export's one lifecycle, [`export`], and the jobs that go through it: a project's, which waits its turn in a worker
//! of its own; a folder's, in the command that asked for it; and each video of a [`Batch`]. A [`Backend`] renders them,
//! here or on a cluster.

mod backend;
mod batch;
mod folder_job;
mod fraction;
mod launch;
mod lifecycle;
mod outcome;
mod project_batch;
mod project_job;
mod sides;
mod source;
mod worker;

pub use {
    backend::{Backend, PlanFolder, Planning, Scheduler, TASK_SUBCOMMAND, run_cluster_task, write_kubernetes},
    batch::{Batch, Delivered, Delivering, Shelf, Watcher},
    folder_job::FolderJob,
    launch::{Launching, SUBCOMMAND},
    lifecycle::{Exported, Make, Order, export},
    sides::Sides,
    source::Source,
    worker::work,
};
