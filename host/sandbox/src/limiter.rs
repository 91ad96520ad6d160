//! What a call may still use.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use wasmtime::{ResourceLimiter, Result, bail};

/// A number of bytes, which its clones share.
#[derive(Debug, Clone)]
pub(crate) struct Budget(Arc<AtomicU64>);

impl Budget {
    pub fn new(bytes: u64) -> Self {
        Self(Arc::new(bytes.into()))
    }

    pub fn get(&self) -> u64 {
        self.0.load(SeqCst)
    }

    pub fn set(&self, bytes: u64) {
        self.0.store(bytes, SeqCst);
    }

    /// Takes nothing, and gives false, if fewer are left.
    pub fn take(&self, bytes: u64) -> bool {
        self.0.try_update(SeqCst, SeqCst, |left| left.checked_sub(bytes)).is_ok()
    }
}

/// One limit for all of a call's memories and tables. Wasmtime's own limits each one separately.
#[derive(Debug)]
pub(crate) struct Limiter {
    limit: usize,
    used: usize,
}

impl Limiter {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: 0 }
    }

    fn take(&mut self, bytes: usize) -> Result<bool> {
        self.used = self.used.saturating_add(bytes);
        if self.used > self.limit {
            bail!("it passed its limit of {} bytes of memory", self.limit);
        }
        Ok(true)
    }
}

impl ResourceLimiter for Limiter {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        self.take(desired - current)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        self.take((desired - current).saturating_mul(size_of::<usize>()))
    }

    fn instances(&self) -> usize {
        256
    }

    fn memories(&self) -> usize {
        8
    }
}
