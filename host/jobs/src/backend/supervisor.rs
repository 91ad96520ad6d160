//! [`Supervisor`]: has Slurm run a plan's tasks and then its join, and sends again what was lost.

use super::plan_folder::PlanFolder;
use super::slurm::Slurm;
use super::task::{JOIN, SETTINGS, State, TASK_SUBCOMMAND, states_path};
use motionbox_engine::Settings;
use motionbox_files::Files;
use motionbox_model::{Code, Error, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

/// How often one task may be lost, and how often it may fail, before the export does.
const MAX_LOSSES: u32 = 3;
const MAX_FAILURES: u32 = 2;
const POLL: Duration = Duration::from_millis(500);
/// Between questions to the controller, at first and at most.
const PAUSES: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(30));
/// How long the controller may be away.
const OUTAGE: Duration = Duration::from_secs(600);

/// By a task's name.
pub(super) type States = BTreeMap<String, State>;

pub(super) struct Supervisor<'a> {
    plan: &'a PlanFolder,
    slurm: Slurm<'a>,
    /// A task that says nothing for so long is lost, whatever Slurm thinks of its node.
    silence: Duration,
    /// Hears the tasks' states, and fails if the export is to stop.
    watch: &'a dyn Fn(&States) -> Result<()>,
    states: States,
    /// The nodes that get no more tasks, each with the reason.
    avoided: BTreeMap<String, Error>,
    /// How often each task was lost or failed.
    setbacks: BTreeMap<String, u32>,
}

/// Gives the notices, on what had to be done again.
pub(super) fn supervise(
    plan: &PlanFolder,
    settings: &Settings,
    flags: &str,
    watch: &dyn Fn(&States) -> Result<()>,
) -> Result<Vec<String>> {
    plan.folder.write(SETTINGS, &serde_json::to_vec(settings).map_err(std::io::Error::from)?)?;
    let (slurm, silence) =
        (Slurm::new(&plan.folder, flags)?, Duration::from_secs(settings.stall_seconds.saturating_mul(2)));
    let (states, avoided, setbacks) = Default::default();
    let mut own = Supervisor { plan, slurm, silence, watch, states, avoided, setbacks };
    own.run().inspect_err(|_| own.slurm.cancel_all())?;
    let again =
        (!own.setbacks.is_empty()).then(|| format!("{} of the cluster's tasks had to run again.", own.setbacks.len()));
    Ok(own.avoided.iter().map(|(node, why)| format!("The node {node} was left out: {why}")).chain(again).collect())
}

impl Supervisor<'_> {
    fn is_done(&self, name: &str) -> bool {
        self.states.get(name).is_some_and(|state| state.outcome == Some(Ok(())))
    }

    fn undone(&self) -> Vec<usize> {
        (0..self.plan.tasks()).filter(|task| !self.is_done(&task.to_string())).collect()
    }

    fn run(&mut self) -> Result<()> {
        for attempt in 1.. {
            self.plan.folder.make_folder(&states_path(attempt))?;
            let (array, join) = self.submit(attempt).map_err(|error| self.with_refusals(error))?;
            self.follow(attempt, array.as_deref(), &join)?;
            if self.is_done(JOIN) {
                break;
            }
            self.slurm.cancel(&join);
            let undone: Vec<String> = self.undone().iter().map(usize::to_string).collect();
            let names = if undone.is_empty() { vec![JOIN.to_owned()] } else { undone };
            let before = self.avoided.keys().cloned().collect();
            names.into_iter().try_for_each(|name| self.judge(name, &before))?;
        }
        Ok(())
    }

    /// With every node refused, Slurm says only that none fits.
    fn with_refusals(&self, error: Error) -> Error {
        self.avoided.iter().next().map_or(error.clone(), |(node, why)| {
            why.code.clone().with(format!("no node is left that can render this. On {node}: {why}\n{error}"))
        })
    }

    /// Gives the ids of the array, if any task is left, and of the join.
    fn submit(&self, attempt: u32) -> Result<(Option<String>, String)> {
        let (tasks, avoided, number) = (self.undone(), self.avoided.keys().cloned().collect(), attempt.to_string());
        let array = (!tasks.is_empty()).then(|| self.slurm.submit_array(&tasks, &avoided, &[TASK_SUBCOMMAND, &number]));
        let array = array.transpose()?;
        let join = self.slurm.submit_after(array.as_deref(), &avoided, &[TASK_SUBCOMMAND, &number, JOIN])?;
        Ok((array, join))
    }

    /// Reads the states of the tasks that have begun and not ended. `heard` has when each last changed.
    fn read(&mut self, attempt: u32, heard: &mut BTreeMap<String, Instant>) -> Result<()> {
        let folder = self.plan.folder.folder(&states_path(attempt))?;
        for name in folder.list("")?.into_iter().map(|entry| entry.name).filter(|name| !name.starts_with('.')) {
            let known = self.states.get(&name);
            let read = || serde_json::from_slice::<State>(&folder.read(&name).ok()?).ok();
            let Some(state) = known.is_none_or(|known| known.outcome.is_none()).then(read).flatten() else { continue };
            if state.outcome.is_some() {
                heard.remove(&name);
            } else if known.is_none_or(|known| known.beats != state.beats) {
                heard.insert(name.clone(), Instant::now());
            }
            self.states.insert(name, state);
        }
        Ok(())
    }

    /// Until the join has ended, or can no longer start.
    fn follow(&mut self, attempt: u32, array: Option<&str>, join: &str) -> Result<()> {
        let (began, mut heard) = (Instant::now(), BTreeMap::new());
        let (mut asked, mut answered) = (began, began);
        loop {
            let mut live = None;
            if asked.elapsed() > (began.elapsed() / 20).clamp(PAUSES.0, PAUSES.1) {
                match self.slurm.live_jobs(false) {
                    Ok(jobs) => (live, answered) = (Some(jobs), Instant::now()),
                    Err(error) if answered.elapsed() > OUTAGE => return Err(error),
                    Err(_) => {}
                }
                asked = Instant::now();
            }
            // After the question, so that a task that has just ended is not taken for lost.
            self.read(attempt, &mut heard)?;
            (self.watch)(&self.states)?;
            let awaited = if self.undone().is_empty() { Some(join) } else { array };
            let has_ended = self.states.get(JOIN).is_some_and(|state| state.outcome.is_some());
            if has_ended || live.is_some_and(|live| awaited.is_none_or(|id| !live.contains(id))) {
                return Ok(());
            }
            for (name, _) in heard.extract_if(.., |_, since| since.elapsed() > self.silence) {
                self.slurm.cancel(&array.filter(|_| name != JOIN).map_or(join.to_owned(), |id| format!("{id}_{name}")));
            }
            std::thread::sleep(POLL);
        }
    }

    /// Decides whether a task that did not end well is sent again. `before` are the nodes that it was not to run on.
    fn judge(&mut self, name: String, before: &BTreeSet<String>) -> Result<()> {
        const OF_A_NODE: [Code; 4] =
            [Code::NodeMismatch, Code::BrowserUnavailable, Code::FfmpegUnavailable, Code::DiskFull];
        let State { node, outcome, .. } = self.states.remove(&name).unwrap_or_default();
        let (error, most) = match outcome {
            Some(Err(error)) if OF_A_NODE.contains(&error.code) && !node.is_empty() && !before.contains(&node) => {
                self.avoided.insert(node, error);
                return Ok(());
            }
            Some(Err(error)) => (error, MAX_FAILURES),
            _ => {
                let log = self.plan.folder.read(&format!("log-{name}.txt")).unwrap_or_default();
                let log = String::from_utf8_lossy(&log[log.len().saturating_sub(1000)..]);
                let advice = "Every node must see motionbox and --cluster-dir at the same paths, and allow the time and the memory";
                let message = format!("task {name} was lost {MAX_LOSSES} times. {advice}. It printed: {}", log.trim());
                (Code::ClusterFailed.with(message), MAX_LOSSES)
            }
        };
        let count = self.setbacks.entry(name).or_default();
        *count += 1;
        if *count < most { Ok(()) } else { Err(error) }
    }
}
