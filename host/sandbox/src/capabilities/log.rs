//! `log`, which also takes what a WASI guest prints.

use super::State;
use crate::bindings::motionbox::host::log::Host;
use std::io::Write;
use wasmtime_wasi::p2::OutputStream;
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;

const MAX_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub(crate) struct Log(pub(super) MemoryOutputPipe);

impl Default for Log {
    fn default() -> Self {
        Self(MemoryOutputPipe::new(MAX_BYTES))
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

impl Host for State {
    fn write(&mut self, line: String) -> wasmtime::Result<()> {
        let (mut pipe, mut bytes) = (self.call.log.0.clone(), (line + "\n").into_bytes());
        if let Ok(room) = pipe.check_write() {
            bytes.truncate(room);
            let _ = pipe.write(bytes.into());
        }
        Ok(())
    }
}
