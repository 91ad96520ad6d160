//! Running a component, within the limits on its time.

use crate::call::Call;
use crate::state::State;
use rustix::time::{ClockId, clock_gettime};
use std::sync::Arc;
use std::time::{Duration, Instant};
use wasmtime::component::{Instance, InstancePre};
use wasmtime::{Engine, Store, UpdateDeadline, bail, format_err};

/// How often running guest code is interrupted to check its limits.
const TICK: Duration = Duration::from_millis(10);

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
    plugin: InstancePre<State>,
    state: State,
    work: impl AsyncFnOnce(Instance, &mut Store<State>) -> wasmtime::Result<T> + Send + 'static,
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
