//! [`Run`]: one piece of work, its child processes, and the first reason that it stopped for.

use crate::{Confinement, Group, Program, command_line};
use motionbox_model::{Code, Error, Result};
use parking_lot::{Mutex, MutexGuard};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, DerefMut};
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::thread::ThreadId;
use std::time::{Duration, Instant};

/// Steps block on pipes to children. Stopping the run kills the children, which ends every such wait.
#[derive(Debug, Clone)]
pub struct Run(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    stall_seconds: u64,
    group: Arc<Group>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    failure: Option<Error>,
    /// The steps under way, oldest first.
    steps: BTreeMap<u64, (String, Instant, ThreadId)>,
    /// How many waits are under way for work that has limits of its own. Their time is nobody's stall.
    waits: u32,
    next_step: u64,
}

impl Run {
    pub fn new(stall_seconds: u64) -> Result<Self> {
        Ok(Self::within(stall_seconds, Arc::new(Group::new()?)))
    }

    /// A new run that takes over this one's children, unless this one was stopped.
    pub fn successor(&self) -> Option<Self> {
        self.check().ok().map(|()| Self::within(self.0.stall_seconds, Arc::clone(&self.0.group)))
    }

    fn within(stall_seconds: u64, group: Arc<Group>) -> Self {
        let run = Self(Arc::new(Shared { stall_seconds, group, state: Mutex::default() }));
        let watched = Arc::downgrade(&run.0);
        std::thread::spawn(move || {
            while let Some(shared) = watched.upgrade() {
                Self(shared).stop_if_stalled();
                std::thread::sleep(Duration::from_millis(200));
            }
        });
        run
    }

    /// How long one step may take.
    pub fn stall_seconds(&self) -> u64 {
        self.0.stall_seconds
    }

    pub fn cancel(&self) {
        self.stop(Code::Cancelled.with("the work was cancelled"));
    }

    /// Ends the run and its children. Returns the first failure, since later ones are only its effects.
    pub fn stop(&self, error: Error) -> Error {
        let first = self.state().failure.get_or_insert(error).clone();
        self.0.group.kill();
        first
    }

    pub fn check(&self) -> Result<()> {
        self.state().failure.clone().map_or(Ok(()), Err)
    }

    /// Does a step that must end within the stall limit. `what` completes "stalled while".
    pub fn step<T>(&self, what: impl Into<String>, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check()?;
        let id = {
            let mut state = self.state();
            state.next_step += 1;
            let id = state.next_step;
            state.steps.insert(id, (what.into(), Instant::now(), std::thread::current().id()));
            id
        };
        let (begun, result) = (Instant::now(), work());
        if let Some((what, ..)) = self.state().steps.remove(&id) {
            tracing::debug!("{what} took {:.1?}", begun.elapsed());
        }
        self.check().and(result)
    }

    /// Says that this thread's steps have got further, so that their time begins again.
    pub fn advance(&self) {
        let own = std::thread::current().id();
        self.state().steps.values_mut().filter(|step| step.2 == own).for_each(|step| step.1 = Instant::now());
    }

    /// Does work that has timeouts of its own. A stop ends the wait at once, and leaves the work to those.
    pub fn wait_for<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let (done, result) = std::sync::mpsc::channel();
        std::thread::spawn(move || done.send(work()));
        self.state().waits += 1;
        let outcome = loop {
            match (result.recv_timeout(Duration::from_millis(50)), self.check()) {
                (_, Err(stopped)) => break Err(stopped),
                (Ok(value), _) => break Ok(value),
                (Err(RecvTimeoutError::Timeout), _) => {}
                (Err(RecvTimeoutError::Disconnected), _) => {
                    break Err(Code::IoFailed.with("a download or a trial ended abruptly"));
                }
            }
        };
        self.state().waits -= 1;
        outcome
    }

    /// Takes the command, so that this process's copies of the child's pipe ends close with it.
    pub fn spawn(&self, program: &Program, mut command: Command, confinement: Option<&Confinement>) -> Result<Process> {
        tracing::info!("starting {}", command_line(&command));
        let own = program.has_own_group.then(|| self.0.group.subgroup()).transpose();
        let spawn = || {
            let group = own?;
            let child = group.as_ref().unwrap_or(&self.0.group).spawn(&mut command)?;
            Ok(Process { child, group })
        };
        let started = match confinement {
            Some(confinement) => confinement.apply(spawn),
            None => spawn(),
        };
        self.check()?;
        started.map_err(|error| {
            let (name, line) = (program.name, command_line(&command));
            program.missing.clone().with(format!("{name} did not start: {error}. The command was: {line}"))
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock()
    }

    fn stop_if_stalled(&self) {
        let limit = self.0.stall_seconds;
        let stalled = {
            let mut state = self.state();
            if state.waits > 0 {
                state.steps.values_mut().for_each(|(_, start, _)| *start = Instant::now());
            }
            let older =
                |seconds| state.steps.values().filter(move |(_, start, _)| start.elapsed().as_secs() >= seconds);
            // Several pages meet the same endless script, and only some know its frame.
            older(limit).next().map(|_| older(limit / 2).map(|(what, ..)| what.clone()).collect::<BTreeSet<_>>())
        };
        if let Some(what) = stalled.map(|steps| Vec::from_iter(steps).join(" and ")) {
            self.stop(Code::RenderStalled.with(format!(
                "stalled for {limit} s while {what}. Look for a script that never ends; if the work is only slow, raise --stall-seconds."
            )));
        }
    }
}

/// A child that is killed and reaped when it is dropped.
#[derive(Debug)]
pub struct Process {
    child: Child,
    /// If it has one to itself.
    pub group: Option<Arc<Group>>,
}

impl Deref for Process {
    type Target = Child;

    fn deref(&self) -> &Child {
        &self.child
    }
}

impl DerefMut for Process {
    fn deref_mut(&mut self) -> &mut Child {
        &mut self.child
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.group.as_ref().inspect(|group| group.kill());
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
