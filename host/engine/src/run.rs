//! [`Run`]: one piece of work, its child processes, and the first reason that it stopped for.

use crate::warm::Spare;
use crate::{Code, Error, FfmpegBuild, MediaInfo, Program, Result, Settings};
use motionbox_child::{Confinement, Group, Scratch, command_line};
use motionbox_packages::Packages;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::mpsc::RecvTimeoutError;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::ThreadId;
use std::time::{Duration, Instant};

/// Steps block on pipes to children. Stopping the run kills the children, which ends every such wait.
#[derive(Debug, Clone)]
pub struct Run(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    settings: Settings,
    group: Arc<Group>,
    /// A headless browser that no page is using.
    spare: Mutex<Option<Spare>>,
    is_warm: bool,
    packages: Arc<Packages>,
    learnt: Learnt,
    state: Mutex<State>,
}

/// What a run finds out once, for all its browsers.
#[derive(Debug, Default)]
pub(crate) struct Learnt {
    pub browser: OnceLock<Result<PathBuf>>,
    pub ffmpeg: OnceLock<Result<FfmpegBuild>>,
    /// By URL.
    pub media: Mutex<HashMap<String, Arc<OnceLock<Result<MediaInfo>>>>>,
    /// Holds the files that its pages make.
    pub made: OnceLock<Result<Scratch>>,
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
    pub fn new(settings: &Settings) -> Result<Self> {
        Ok(Self::within(settings, Arc::new(Group::new()?), None, false))
    }

    /// One whose stills leave their browser for a successor.
    pub(crate) fn warm(settings: &Settings) -> Result<Self> {
        Ok(Self::within(settings, Arc::new(Group::new()?), None, true))
    }

    pub(crate) fn is_warm(&self) -> bool {
        self.0.is_warm
    }

    /// A new run that takes over this one's spare browser, if it has one that was not stopped.
    pub(crate) fn successor(&self) -> Option<Self> {
        let mut spare = self.spare().take().filter(|_| self.check().is_ok())?;
        (!spare.browser.has_exited())
            .then(|| Self::within(self.settings(), Arc::clone(&self.0.group), Some(spare), true))
    }

    pub(crate) fn spare(&self) -> MutexGuard<'_, Option<Spare>> {
        self.0.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn within(settings: &Settings, group: Arc<Group>, spare: Option<Spare>, is_warm: bool) -> Self {
        let (packages, spare) = (Arc::new(settings.packages()), Mutex::new(spare));
        let run = Self(Arc::new(Shared {
            settings: settings.clone(),
            group,
            spare,
            is_warm,
            packages,
            learnt: Learnt::default(),
            state: Mutex::default(),
        }));
        let watched = Arc::downgrade(&run.0);
        std::thread::spawn(move || {
            while let Some(shared) = watched.upgrade() {
                Self(shared).stop_if_stalled();
                std::thread::sleep(Duration::from_millis(200));
            }
        });
        run
    }

    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub(crate) fn learnt(&self) -> &Learnt {
        &self.0.learnt
    }

    pub fn cancel(&self) {
        self.stop(Code::Cancelled.with("the work was cancelled"));
    }

    /// Ends the run and its children. Returns the first failure, since later ones are only its effects.
    pub(crate) fn stop(&self, error: Error) -> Error {
        let first = self.state().failure.get_or_insert(error).clone();
        self.0.group.kill();
        first
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.state().failure.clone().map_or(Ok(()), Err)
    }

    /// Does a step that must end within the stall limit. `what` completes "stalled while".
    pub(crate) fn step<T>(&self, what: impl Into<String>, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.check()?;
        let id = {
            let mut state = self.state();
            state.next_step += 1;
            let id = state.next_step;
            state.steps.insert(id, (what.into(), Instant::now(), std::thread::current().id()));
            id
        };
        let result = work();
        self.state().steps.remove(&id);
        self.check().and(result)
    }

    /// Says that this thread's steps have got further, so that their time begins again.
    pub(crate) fn advance(&self) {
        let own = std::thread::current().id();
        self.state().steps.values_mut().filter(|step| step.2 == own).for_each(|step| step.1 = Instant::now());
    }

    /// Does work that may wait on the network.
    pub(crate) fn fetch<T: Send + 'static>(&self, work: impl FnOnce(&Packages) -> T + Send + 'static) -> Result<T> {
        let packages = Arc::clone(&self.0.packages);
        self.wait_for(move || work(&packages))
    }

    /// Does work that has timeouts of its own. A stop ends the wait at once, and leaves the work to those.
    pub(crate) fn wait_for<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
        let (done, result) = std::sync::mpsc::channel();
        std::thread::spawn(move || done.send(work()));
        self.state().waits += 1;
        let outcome = loop {
            match (result.recv_timeout(Duration::from_millis(50)), self.check()) {
                (_, Err(stopped)) => break Err(stopped),
                (Ok(value), _) => break Ok(value),
                (Err(RecvTimeoutError::Timeout), _) => {}
                (Err(RecvTimeoutError::Disconnected), _) => {
                    break Err(Code::Io.with("a download or a trial ended abruptly"));
                }
            }
        };
        self.state().waits -= 1;
        outcome
    }

    pub(crate) fn command(&self, program: Program) -> Result<Command> {
        Ok(Command::new(self.settings().find(program)?))
    }

    /// Takes the command, so that this process's copies of the child's pipe ends close with it.
    pub(crate) fn spawn(
        &self,
        program: Program,
        mut command: Command,
        confinement: Option<&Confinement>,
    ) -> Result<Process> {
        // A browser is many processes, and what is started may be only a script that waits for them.
        let own = (program == Program::Chromium).then(|| self.0.group.subgroup()).transpose();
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
            let (name, line) = (program.name(), command_line(&command));
            program.code().with(format!("{name} did not start: {error}. The command was: {line}"))
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stop_if_stalled(&self) {
        let limit = self.settings().stall_seconds;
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
            self.stop(Code::Stalled.with(format!(
                "stalled for {limit} s while {what}. Look for a script that never ends; if the work is only slow, raise --stall-seconds."
            )));
        }
    }
}

/// A child that is killed and reaped when it is dropped.
#[derive(Debug)]
pub(crate) struct Process {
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
