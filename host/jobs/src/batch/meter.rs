//! [`Meter`]: how far a batch has come.

use crate::lifecycle::with_heartbeat;
use motionbox_model::{Code, Result};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

/// Hears how many videos were there before, how many are to be made, and how many of those have ended, with the shares
/// of those under way. It says whether to go on.
pub type Watcher<'a> = &'a (dyn Fn(usize, usize, f64) -> bool + Sync);

#[derive(Default)]
pub(crate) struct Meter {
    state: Mutex<State>,
    is_stopped: AtomicBool,
}

#[derive(Default)]
struct State {
    kept: usize,
    wanted: usize,
    ended: f64,
    /// By item.
    shares: HashMap<usize, f64>,
}

impl Meter {
    /// Does work, of which a watcher hears from its start to its end.
    pub fn watch<T>(watcher: Watcher<'_>, work: impl FnOnce(&Self) -> T) -> T {
        let meter = Self::default();
        let beat = || {
            let state = meter.state.lock();
            let (kept, wanted, done) = (state.kept, state.wanted, state.ended + state.shares.values().sum::<f64>());
            drop(state);
            if !watcher(kept, wanted, done) {
                meter.stop();
            }
        };
        with_heartbeat(beat, || work(&meter))
    }

    pub fn begin(&self, kept: usize, wanted: usize) {
        *self.state.lock() = State { kept, wanted, ..State::default() };
    }

    pub fn set_share(&self, item: usize, share: f64) {
        self.state.lock().shares.insert(item, share);
    }

    pub fn end(&self, item: usize) {
        let mut state = self.state.lock();
        state.shares.remove(&item);
        state.ended += 1.0;
    }

    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    pub fn check(&self) -> Result<()> {
        let is_stopped = self.is_stopped.load(Ordering::Relaxed);
        if is_stopped { Err(Code::Cancelled.with("the work was cancelled")) } else { Ok(()) }
    }
}
