//! [`Queue`]: the segments that wait for a browser, handed out in order.

use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;

#[derive(Debug, Default)]
pub(crate) struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct State {
    waiting: VecDeque<usize>,
    /// How many segments, from the first, are known to be needed or not.
    decided: usize,
    is_closed: bool,
}

impl Queue {
    fn change(&self, work: impl FnOnce(&mut State)) {
        work(&mut self.state.lock());
        self.changed.notify_all();
    }

    /// For the first segment that is undecided.
    pub fn decide(&self, is_needed: bool) {
        self.change(|state| {
            state.waiting.extend(is_needed.then_some(state.decided));
            state.decided += 1;
        });
    }

    /// All that are undecided are needed.
    pub fn close(&self) {
        self.change(|state| state.is_closed = true);
    }

    /// Waits for the next of `count` segments, which may be known only later. It takes none unless at least `backlog` wait.
    pub fn take(&self, count: impl Fn() -> usize, backlog: usize) -> Option<usize> {
        let mut state = self.state.lock();
        let is_idle = |state: &mut State| state.waiting.len() < backlog && !state.is_closed && state.decided < count();
        self.changed.wait_while(&mut state, is_idle);
        if state.waiting.len().saturating_add(count().saturating_sub(state.decided)) < backlog {
            return None;
        }
        state.waiting.pop_front().or_else(|| {
            state.decided += 1;
            Some(state.decided - 1)
        })
    }
}
