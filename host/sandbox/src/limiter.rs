//! [`Limiter`]: one budget for all of a call's memories and tables. Wasmtime's own limits each one separately.

use wasmtime::{ResourceLimiter, Result, bail};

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
