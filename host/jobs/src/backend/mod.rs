//! [`Backend`]: where an export's frames are drawn, on this machine or on a cluster.

mod kubernetes;
mod plan_folder;
mod slurm;
mod supervisor;
mod task;

pub use {
    kubernetes::write_kubernetes,
    plan_folder::{PlanFolder, Planning},
    task::{TASK_SUBCOMMAND, run_cluster_task},
};

use crate::batch::{Batch, Delivered, Delivering, Failures, Meter, Watcher};
use crate::source::Source;
use motionbox_browser::Pool;
use motionbox_child::Scratch;
use motionbox_engine::{Options, Progress, RenderCache, Rendered, Reporter, Settings, render};
use motionbox_files::Folder;
use motionbox_model::{Code, Result, Stage};
use motionbox_page::{Film, Toolchain};
use serde::{Deserialize, Serialize};
use slurm::{MOST_TASKS, Slurm};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use supervisor::{States, supervise};

#[derive(Debug, Clone, Copy, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scheduler {
    Slurm,
}

/// Its JSON has the names of the command line's flags.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Backend {
    /// None for this machine.
    pub cluster: Option<Scheduler>,
    /// A folder that the nodes see too.
    pub cluster_dir: Option<PathBuf>,
    /// Flags for `sbatch`.
    pub sbatch: String,
    pub segment_seconds: u32,
}

impl Backend {
    /// A folder for one export's plan, which goes with its owner, and how that is to be cut.
    fn workplace(&self, source: &Source) -> Result<(Scratch, Folder, Planning)> {
        Slurm::check()?;
        let unnamed = || Code::ClusterFailed.with("name a folder that the nodes share with --cluster-dir");
        let shared = Folder::create(self.cluster_dir.as_ref().ok_or_else(unnamed)?)?;
        let scratch = Scratch::within(shared.path())?;
        // What lies on the same disk as that folder, the nodes see too.
        let disk = |folder: &Folder| folder.path().metadata().ok().map(|found| found.dev());
        let copies_film = !matches!(source, Source::Folder(own) if disk(own) == disk(&shared));
        let planning = Planning { segment_seconds: self.segment_seconds, most_tasks: MOST_TASKS, copies_film };
        Folder::at(scratch.path()).map(|folder| (scratch, folder, planning)).map_err(Into::into)
    }

    /// With a `name`, this machine reuses the film's earlier segments.
    pub fn render(
        &self,
        (settings, tools): (&Settings, &Toolchain),
        (source, film): (&Source, &Film<'_>),
        (options, name): (&Options, Option<&str>),
        progress: Reporter<'_>,
    ) -> Result<Rendered> {
        if self.cluster.is_none() {
            return render(
                tools,
                film,
                options,
                name.and_then(|name| RenderCache::open(settings, name)).as_ref(),
                progress,
            );
        }
        let (_scratch, folder, planning) = self.workplace(source)?;
        progress(Progress { stage: Stage::Loading, ..Progress::default() });
        let plan = PlanFolder::write(&folder, tools, (source, film), options, planning)?;
        let watch = |states: &States| {
            let segments = states.iter().filter(|(name, _)| *name != task::JOIN);
            let frames_done = segments.map(|(_, state)| state.progress.frames_done).sum();
            let stage = if states.is_empty() { Stage::Queued } else { Stage::Rendering };
            let (stage, stage_done) = match states.get(task::JOIN).map(|join| join.progress) {
                Some(Progress { stage: own @ (Stage::Joining | Stage::Verifying), stage_done, .. }) => {
                    (own, stage_done)
                }
                Some(_) => (Stage::Mixing, 0.0),
                None => (stage, 0.0),
            };
            progress(Progress { stage, frames_done, stage_done, expected: Some(plan.plan().expected) });
            tools.run.check()
        };
        let notices = supervise(&plan, settings, &self.sbatch, &watch)?;
        let mut video = Rendered::fetch(&folder)?;
        video.report.notices.extend(notices);
        Ok(video)
    }

    /// Makes those of a batch's videos that are missing.
    pub fn deliver(&self, all: &Delivering<'_>, watcher: Watcher<'_>) -> Result<Delivered> {
        Meter::watch(watcher, |meter| {
            let (missing, mut failures) = all.missing(meter, 0..all.batch.items.len())?;
            let refused = all.batch.items.iter().filter(|item| item.refusal.is_some()).count();
            let kept = all.batch.items.len() - refused - failures.len() - missing.len();
            let delivered = if self.cluster.is_none() || missing.is_empty() {
                failures.extend(all.render(meter, missing)?);
                all.finish(failures, &[])
            } else {
                self.deliver_by_cluster(all, meter, &missing, failures)
            };
            delivered.map(|delivered| Delivered { kept, ..delivered })
        })
    }

    fn deliver_by_cluster(
        &self,
        all: &Delivering<'_>,
        meter: &Meter,
        missing: &[usize],
        mut failures: Failures,
    ) -> Result<Delivered> {
        let (_scratch, folder, planning) = self.workplace(all.source)?;
        let items = missing.iter().map(|index| all.batch.items[*index].clone()).collect();
        let tools = || meter.check().and_then(|()| all.settings.toolchain(Some(&Pool::default())));
        let plan =
            PlanFolder::write_batch(&folder, &tools, all.source, Batch { items, ..all.batch.clone() }, planning)?;
        let watch = |states: &States| {
            meter.set_share(0, states.values().map(|state| state.videos).sum());
            meter.check()
        };
        let supervised = supervise(&plan, all.settings, &self.sbatch, &watch);
        // What was made is kept even if the rest was not, so that the next run does only that.
        let (shelf, tools, mut own) =
            (plan.shelf()?, all.settings.toolchain(None)?, plan.failures().unwrap_or_default());
        for (place, (index, item)) in missing.iter().zip(&plan.batch().expect("it is a batch's").items).enumerate() {
            let changed = || Code::RenderFailed.with("the film changed while it was rendered. Run the batch again.");
            let found =
                item.refusal.clone().or(own.remove(&place)).map_or_else(|| all.find(&tools, *index, &[&shelf]), Err);
            failures.extend(found.map_or_else(Some, |is_there| (!is_there).then(changed)).map(|error| (*index, error)));
        }
        let notices = supervised?;
        let mut delivered = all.finish(failures, &[&shelf])?;
        delivered.notices.extend(notices);
        Ok(delivered)
    }
}
