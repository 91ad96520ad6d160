//! One task of a plan on a cluster's node, and the [`State`] by which it is followed.

use super::plan_folder::PlanFolder;
use crate::lifecycle::with_heartbeat;
use motionbox_engine::{Progress, Settings};
use motionbox_files::{Files, Folder};
use motionbox_model::{Code, Result};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::path::Path;

/// Takes the plan's folder, the number of the try, and a task's number or [`JOIN`].
pub const TASK_SUBCOMMAND: &str = "cluster-task";
pub(super) const JOIN: &str = "join";
/// In the plan's folder.
pub(super) const SETTINGS: &str = "settings.json";
/// A shared disk is spared most beats.
const BEATS_PER_WRITE: u64 = 10;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct State {
    pub node: String,
    /// It grows for as long as the task lives.
    pub beats: u64,
    /// Of a segment, or of the join.
    pub progress: Progress,
    /// How many of a batch's videos have ended.
    pub videos: f64,
    pub outcome: Option<Result<()>>,
}

/// Where the tasks of one try keep their states, each under its name.
pub(super) fn states_path(attempt: u32) -> String {
    format!("try-{attempt}")
}

pub fn run_cluster_task(path: &Path, attempt: u32, name: &str) -> Result<()> {
    let (folder, node) = (Folder::at(path)?, std::env::var("SLURMD_NODENAME").unwrap_or_default());
    let (states, state) = (folder.folder(&states_path(attempt))?, Mutex::new(State { node, ..State::default() }));
    let write = |state: &State| states.write(name, &serde_json::to_vec(state).expect("it has only string keys"));
    let beat = || {
        let mut state = state.lock();
        state.beats += 1;
        let due = (state.beats % BEATS_PER_WRITE == 1).then(|| state.clone());
        drop(state);
        let _ = due.as_ref().map(write);
    };
    let outcome = with_heartbeat(beat, || {
        let settings: Settings = serde_json::from_slice(&folder.read(SETTINGS)?)
            .map_err(|cause| Code::NodeMismatch.with(format!("this machine has another motionbox: {cause}")))?;
        let (plan, report) = (PlanFolder::open(path, None)?, |progress| state.lock().progress = progress);
        match (name.parse(), plan.batch()) {
            (Ok(index), None) => plan.render_segment(&settings, index, &report),
            (Ok(index), Some(_)) => plan.render_rows(&settings, index, &|kept, _, done| {
                state.lock().videos = kept as f64 + done;
                true
            }),
            (Err(_), Some(_)) => plan.join_rows(&settings).map(drop),
            (Err(_), None) => {
                let tools = plan.settings(&settings).toolchain(None)?;
                plan.plan().join(&tools, &plan.read_film()?, &folder, &report)?.leave(&folder)
            }
        }
    });
    write(&State { outcome: Some(outcome.clone()), ..state.into_inner() })?;
    outcome
}
