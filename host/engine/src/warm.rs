//! [`Warm`]: a headless browser that a server keeps from one still to the next.

use crate::browser::Browser;
use crate::{Result, Run, Settings};
use motionbox_child::Scratch;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// How long it is kept unused.
const IDLE: Duration = Duration::from_secs(120);

/// A browser with one empty tab, and nothing left of any film.
#[derive(Debug)]
pub(crate) struct Spare {
    pub browser: Browser,
    /// Its profile.
    pub _home: Scratch,
}

#[derive(Debug, Default)]
pub struct Warm(Arc<Mutex<Option<(Run, Instant)>>>);

impl Warm {
    /// A run that has the kept browser, unless another call has it.
    pub fn take(&self, settings: &Settings) -> Result<Run> {
        let kept = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        kept.and_then(|(run, _)| run.successor()).map_or_else(|| Run::warm(settings), Ok)
    }

    pub fn keep(&self, run: &Run) {
        let Some(next) = run.successor() else { return };
        let replaced = self.0.lock().unwrap_or_else(PoisonError::into_inner).replace((next, Instant::now()));
        drop(replaced);
        let kept = Arc::downgrade(&self.0);
        std::thread::spawn(move || {
            std::thread::sleep(IDLE);
            let slot = kept.upgrade()?;
            let idle =
                slot.lock().unwrap_or_else(PoisonError::into_inner).take_if(|(_, since)| since.elapsed() >= IDLE);
            idle.map(drop)
        });
    }
}
