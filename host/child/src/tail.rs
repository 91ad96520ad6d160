//! [`Tail`]: the end of what a child writes.

use parking_lot::{Condvar, Mutex};
use std::collections::VecDeque;
use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

/// Drains a pipe in the background and keeps its last bytes.
#[derive(Debug, Clone)]
pub struct Tail(Arc<(Mutex<Kept>, Condvar)>);

#[derive(Debug, Default)]
struct Kept {
    bytes: VecDeque<u8>,
    cut: bool,
    ended: bool,
}

impl Tail {
    pub fn follow(mut pipe: impl Read + Send + 'static, capacity: usize) -> Self {
        let tail = Self(Arc::default());
        let shared = Arc::clone(&tail.0);
        std::thread::spawn(move || {
            let mut block = [0; 8192];
            loop {
                let count = pipe.read(&mut block).unwrap_or(0);
                let mut kept = shared.0.lock();
                if count == 0 {
                    kept.ended = true;
                    shared.1.notify_all();
                    return;
                }
                kept.bytes.extend(&block[..count]);
                let excess = kept.bytes.len().saturating_sub(capacity);
                kept.bytes.drain(..excess);
                kept.cut |= excess > 0;
            }
        });
        tail
    }

    /// What has been kept so far.
    pub fn text(&self) -> String {
        let mut kept = self.0.0.lock();
        String::from_utf8_lossy(kept.bytes.make_contiguous()).into_owned()
    }

    /// Whether earlier bytes were dropped.
    pub fn is_cut(&self) -> bool {
        self.0.0.lock().cut
    }

    /// The text once the child has exited. The wait is bounded, since a grandchild may still hold the pipe.
    pub fn final_text(&self) -> String {
        self.0.1.wait_while_for(&mut self.0.0.lock(), |kept| !kept.ended, Duration::from_secs(2));
        self.text()
    }
}
