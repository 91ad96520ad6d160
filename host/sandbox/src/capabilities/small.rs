//! `clock`, `ids`, `progress` and `connection`.

use crate::bindings::motionbox::host::types::Error;
use crate::bindings::motionbox::host::{clock, connection, ids, progress};
use crate::state::{Result, State};
use motionbox_registry::is_listed;
use parking_lot::MutexGuard;
use std::collections::VecDeque;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

const MAX_ENTRY_BYTES: usize = 8192;
const MAX_KEYS: usize = 4096;

impl clock::Host for State {
    fn now(&mut self) -> wasmtime::Result<u64> {
        Ok(SystemTime::now().duration_since(UNIX_EPOCH)?.as_nanos() as u64)
    }

    fn sleep(&mut self, milliseconds: u32) -> wasmtime::Result<()> {
        let deadline = Instant::now() + Duration::from_millis(milliseconds.into());
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            self.check_running()?;
            std::thread::sleep(left.min(Duration::from_millis(50)));
        }
        Ok(())
    }
}

impl ids::Host for State {
    fn random_uuid(&mut self) -> wasmtime::Result<String> {
        Ok(uuid::Uuid::new_v4().to_string())
    }
}

impl progress::Host for State {
    fn report(&mut self, message: String) -> wasmtime::Result<()> {
        (self.origin.progress)(crate::call::shortened(&message, 300));
        Ok(())
    }
}

impl State {
    fn values(&self, key: &str) -> Result<MutexGuard<'_, VecDeque<(String, String)>>> {
        if !is_listed(&self.tool.grants.connection, key) {
            return Err(self.denied(format_args!("the connection's key {key:?}")));
        }
        Ok(self.connection().values.lock())
    }
}

impl connection::Host for State {
    fn get(&mut self, key: String) -> Result<Option<String>> {
        let values = self.values(&key)?;
        if self.tool.is_built_in && key == "max-wait-seconds" {
            return Ok(self.environment().max_wait_seconds.map(|seconds| seconds.to_string()));
        }
        Ok(values.iter().rfind(|(own, _)| *own == key).map(|(_, value)| value.clone()))
    }

    fn set(&mut self, key: String, value: String) -> Result<Option<String>> {
        if key.len() + value.len() > MAX_ENTRY_BYTES {
            return Err(Error::OverLimit(format!("a key and its value have at most {MAX_ENTRY_BYTES} bytes")).into());
        }
        let mut values = self.values(&key)?;
        let old = values.iter().rposition(|(own, _)| *own == key).and_then(|place| values.remove(place));
        if values.len() == MAX_KEYS {
            values.pop_front();
        }
        values.push_back((key, value));
        self.call.note_effect();
        Ok(old.map(|(_, value)| value))
    }
}
