//! `clock`, `ids`, `progress` and `connection`.

use super::{Result, State};
use crate::bindings::motionbox::host::types::Error;
use crate::bindings::motionbox::host::{clock, connection, ids, progress};
use std::collections::HashMap;
use std::sync::{MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

const MAX_VALUE_BYTES: usize = 4096;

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
        (self.progress)(message.chars().take(300).collect());
        Ok(())
    }
}

impl State {
    fn values(&self, key: &String) -> Result<MutexGuard<'_, HashMap<String, String>>> {
        if !self.tool.grants.connection.contains(key) {
            return Err(self.denied(format_args!("the connection's key {key:?}")));
        }
        Ok(self.connection.values.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl connection::Host for State {
    fn get(&mut self, key: String) -> Result<Option<String>> {
        Ok(self.values(&key)?.get(&key).cloned())
    }

    fn set(&mut self, key: String, value: String) -> Result<()> {
        if value.len() > MAX_VALUE_BYTES {
            return Err(Error::OverLimit(format!("a value has at most {MAX_VALUE_BYTES} bytes")).into());
        }
        self.values(&key)?.insert(key, value);
        self.call.note_effect();
        Ok(())
    }
}
