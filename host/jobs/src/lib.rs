//! An export's one lifecycle, [`export`], and the two kinds of job that go through it: a project's, in a worker of
//! its own, and a folder's, in the command that asked for it.

mod folder_job;
mod fraction;
mod launch;
mod lifecycle;
mod outcome;
mod worker;

pub use {
    folder_job::FolderJob,
    launch::{SUBCOMMAND, launch},
    lifecycle::{Exported, Order, Task, export},
    worker::work,
};
