//! [`Call`]: one run of a component, and the limits on its time.

use crate::bindings::{Plugin, PluginPre};
use crate::capabilities::{Log, State};
use motionbox_engine::Run;
use rustix::time::{ClockId, clock_gettime};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use tokio::sync::Notify;
use wasmtime::{Engine, Store, UpdateDeadline, bail, format_err};

/// How often running guest code is interrupted to check its limits.
const TICK: Duration = Duration::from_millis(10);
const KEPT_DENIALS: usize = 20;

pub(crate) fn shortened(text: &str, characters: usize) -> String {
    text.chars().take(characters).collect()
}

/// What the thread that runs a component shares with the task that waits for it.
#[derive(Debug, Default)]
pub(crate) struct Call {
    is_over: AtomicBool,
    over: Notify,
    has_effect: AtomicBool,
    /// The engine's work that the guest is waiting for.
    run: Mutex<Option<Run>>,
    /// The first ones, and the count of all.
    denials: Mutex<(Vec<String>, u64)>,
    pub log: Log,
    /// The media type and the bytes of each.
    pub images: Mutex<Vec<(&'static str, Vec<u8>)>>,
}

impl Call {
    pub fn is_over(&self) -> bool {
        self.is_over.load(Ordering::SeqCst)
    }

    /// Noted before a capability changes anything, so that a call that traps can say whether it may have.
    pub fn note_effect(&self) {
        self.set_effect(true);
    }

    /// Returns what was noted before.
    pub fn set_effect(&self, has_effect: bool) -> bool {
        self.has_effect.swap(has_effect, Ordering::SeqCst)
    }

    pub fn has_effect(&self) -> bool {
        self.has_effect.load(Ordering::SeqCst)
    }

    pub fn note_denial(&self, message: &str) {
        let (kept, total) = &mut *self.denials.lock().unwrap_or_else(PoisonError::into_inner);
        *total += 1;
        kept.extend((kept.len() < KEPT_DENIALS).then(|| shortened(message, 300)));
    }

    pub fn denials(&self) -> (Vec<String>, u64) {
        self.denials.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Has the end of the call cancel `run`.
    pub fn attach(&self, run: Option<Run>) {
        *self.run.lock().unwrap_or_else(PoisonError::into_inner) = run;
        if self.is_over() {
            self.end();
        }
    }

    fn end(&self) {
        self.is_over.store(true, Ordering::SeqCst);
        self.over.notify_one();
        if let Some(run) = self.run.lock().unwrap_or_else(PoisonError::into_inner).take() {
            run.cancel();
        }
    }
}

struct EndOnDrop(Arc<Call>, Engine);

impl Drop for EndOnDrop {
    fn drop(&mut self) {
        self.0.end();
        // A guest that is computing only notices at its next epoch.
        self.1.increment_epoch();
    }
}

/// Instantiates a component and runs `work` on it. Dropping the future stops the guest and its children.
///
/// Capabilities block, so the guest has a thread of its own, and this task keeps the time.
pub(crate) async fn run<T: Send + 'static>(
    plugin: PluginPre<State>,
    state: State,
    work: impl AsyncFnOnce(Plugin, &mut Store<State>) -> wasmtime::Result<T> + Send + 'static,
) -> wasmtime::Result<T> {
    let (call, limits, engine) = (Arc::clone(&state.call), state.tool.limits, plugin.engine().clone());
    let _end = EndOnDrop(Arc::clone(&call), engine.clone());
    let mut guest = tokio::task::spawn_blocking(move || {
        let mut store = Store::new(plugin.engine(), state);
        store.limiter(|state| &mut state.limiter);
        let (mut used, mut last) = (Duration::ZERO, thread_time());
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(move |store| {
            store.data().check_running()?;
            // A longer gap was spent in the host.
            let before = std::mem::replace(&mut last, thread_time());
            used += last.saturating_sub(before).min(TICK);
            if used.as_millis() > limits.cpu_ms.into() {
                bail!("it passed its limit of {} ms of CPU time", limits.cpu_ms);
            }
            Ok(UpdateDeadline::Yield(1))
        });
        tokio::runtime::Handle::current().block_on(async {
            tokio::select! {
                biased;
                () = call.over.notified() => Err(format_err!("the call is over")),
                result = async { work(plugin.instantiate_async(&mut store).await?, &mut store).await } => result,
            }
        })
    });
    let start = Instant::now();
    while start.elapsed().as_millis() < limits.wall_ms.into() {
        match tokio::time::timeout(TICK, &mut guest).await {
            Ok(ended) => return ended?,
            Err(_) => engine.increment_epoch(),
        }
    }
    bail!("it passed its limit of {} ms of wall time", limits.wall_ms)
}

/// The CPU time of this thread, which neither a wait nor a busy machine adds to.
fn thread_time() -> Duration {
    clock_gettime(ClockId::ThreadCPUTime).try_into().unwrap_or_default()
}
