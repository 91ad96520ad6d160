//! [`Call`]: what is known of one run of a component.

use motionbox_child::Run;
use parking_lot::Mutex;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use tokio::sync::Notify;
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;

const KEPT_DENIALS: usize = 20;

pub(crate) fn shortened(text: &str, characters: usize) -> String {
    text.chars().take(characters).collect()
}

/// What the thread that runs a component shares with the task that waits for it.
#[derive(Debug, Default)]
pub(crate) struct Call {
    is_over: AtomicBool,
    pub over: Notify,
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
        let (kept, total) = &mut *self.denials.lock();
        *total += 1;
        kept.extend((kept.len() < KEPT_DENIALS).then(|| shortened(message, 300)));
    }

    pub fn denials(&self) -> (Vec<String>, u64) {
        self.denials.lock().clone()
    }

    /// Has the end of the call cancel `run`.
    pub fn attach(&self, run: Option<Run>) {
        *self.run.lock() = run;
        if self.is_over() {
            self.end();
        }
    }

    pub fn end(&self) {
        self.is_over.store(true, Ordering::SeqCst);
        self.over.notify_one();
        if let Some(run) = self.run.lock().take() {
            run.cancel();
        }
    }
}

const MAX_LOG_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub(crate) struct Log(pub MemoryOutputPipe);

impl Default for Log {
    fn default() -> Self {
        Self(MemoryOutputPipe::new(MAX_LOG_BYTES))
    }
}

impl Log {
    /// Without control characters, which a terminal would obey.
    pub fn lines(&self) -> Vec<String> {
        String::from_utf8_lossy(&self.0.contents()).lines().map(|line| line.replace(char::is_control, " ")).collect()
    }

    pub fn print(&self, tool: &str) {
        for line in self.lines() {
            let _ = writeln!(std::io::stderr(), "{tool}: {line}");
        }
    }
}
