//! `log`, which also takes what a WASI guest prints.

use crate::bindings::motionbox::host::log::Host;
use crate::state::State;

use wasmtime_wasi::p2::OutputStream;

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
