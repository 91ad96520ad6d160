//! [`Tail`]: the end of what a child writes.

use std::collections::VecDeque;
use std::io::Read;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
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
                let mut kept = shared.0.lock().unwrap_or_else(PoisonError::into_inner);
                if count == 0 {
                    kept.ended = true;
                    return shared.1.notify_all();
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
        let mut kept = self.0.0.lock().unwrap_or_else(PoisonError::into_inner);
        String::from_utf8_lossy(kept.bytes.make_contiguous()).into_owned()
    }

    /// Whether earlier bytes were dropped.
    pub fn is_cut(&self) -> bool {
        self.0.0.lock().unwrap_or_else(PoisonError::into_inner).cut
    }

    /// The text once the child has exited. The wait is bounded, since a grandchild may still hold the pipe.
    pub fn final_text(&self) -> String {
        let kept = self.0.0.lock().unwrap_or_else(PoisonError::into_inner);
        drop(self.0.1.wait_timeout_while(kept, Duration::from_secs(2), |kept| !kept.ended));
        self.text()
    }
}
