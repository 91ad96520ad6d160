//! [`Queue`]: the segments that wait for a browser, handed out in order.

use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::ops::Range;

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
    /// `share` says how many it wants of those that are left. It gets fewer if they do not follow each other.
    pub fn take(
        &self,
        count: impl Fn() -> usize,
        backlog: usize,
        share: impl Fn(usize) -> usize,
    ) -> Option<Range<usize>> {
        let mut state = self.state.lock();
        let is_idle = |state: &mut State| state.waiting.len() < backlog && !state.is_closed && state.decided < count();
        self.changed.wait_while(&mut state, is_idle);
        let left = state.waiting.len().saturating_add(count().saturating_sub(state.decided));
        if left < backlog {
            return None;
        }
        let Some(&first) = state.waiting.front() else {
            let first = state.decided;
            state.decided += share(left);
            return Some(first..state.decided);
        };
        let length = state.waiting.iter().zip(first..).take(share(left)).take_while(|(own, next)| *own == next).count();
        state.waiting.drain(..length);
        Some(first..first + length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn each_needed_segment_is_taken_once_and_in_order(
            decisions in prop::collection::vec(any::<bool>(), 0..30),
            undecided in 0..30usize,
            longest in 1..8usize,
        ) {
            let (queue, count) = (Queue::default(), decisions.len() + undecided);
            decisions.iter().for_each(|is_needed| queue.decide(*is_needed));
            queue.close();
            let runs = Vec::from_iter(std::iter::from_fn(|| queue.take(|| count, 1, |left| (left / 3).clamp(1, longest))));
            let needed = (0..count).filter(|index| decisions.get(*index).is_none_or(|is_needed| *is_needed));
            prop_assert!(runs.iter().all(|run| (1..=longest).contains(&run.len())));
            prop_assert!(runs.into_iter().flatten().eq(needed));
        }
    }
}
