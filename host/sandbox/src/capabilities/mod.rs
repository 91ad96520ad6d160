//! The host's side of `wit/`: one module for each interface, over the [`State`] of one call.

mod arguments;
mod files;
mod http;
mod log;
mod media;
mod process;
mod small;
mod started;
mod tools;

pub use files::{Destination, Dir, File};
pub(crate) use log::Log;

use crate::bindings::motionbox::host::types::{self, Error, Fault};
use crate::call::Call;
use crate::limiter::Limiter;
use crate::toolbox::Origin;
use crate::{Environment, Tool, Toolbox};
use motionbox_child::Scratch;
use motionbox_files::{Digest, FileError};
use serde_json::Value;
use std::cell::{Cell, OnceCell};
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use wasmtime::component::{ResourceTable, ResourceTableError};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

const BLOCK_BYTES: u64 = 4096;

/// What lasts from one call to the next, and ends with the client's connection.
#[derive(Debug, Default)]
pub(crate) struct Connection {
    /// Keys and values, in the order that they were set.
    values: Mutex<VecDeque<(String, String)>>,
    /// By program and key.
    processes: Mutex<HashMap<(String, String), started::Started>>,
}

pub(crate) struct State {
    pub tool: Arc<Tool>,
    pub call: Arc<Call>,
    pub limiter: Limiter,
    toolbox: Arc<Toolbox>,
    origin: Origin,
    arguments: Value,
    handles: ResourceTable,
    wasi: WasiCtx,
    /// How many more bytes it may write.
    disk_left: Cell<u64>,
    /// Made when it is first needed, and shared with the call's programs.
    scratch: OnceCell<Arc<Scratch>>,
}

impl State {
    pub fn new(toolbox: Arc<Toolbox>, tool: Arc<Tool>, call: Arc<Call>, origin: Origin, arguments: Value) -> Self {
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(tool.limits.handles);
        // Clocks, randomness and the log. No files, environment or sockets.
        let mut wasi = WasiCtx::builder();
        wasi.stdout(call.log.0.clone()).stderr(call.log.0.clone());
        let wasi = wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false).build();
        let (limiter, disk_left) = (Limiter::new(tool.limits.memory_bytes), tool.limits.disk_bytes.into());
        Self { tool, call, limiter, toolbox, origin, arguments, handles, wasi, disk_left, scratch: OnceCell::new() }
    }

    fn environment(&self) -> &Environment {
        &self.toolbox.environment
    }

    fn connection(&self) -> &Connection {
        &self.toolbox.connections[usize::from(self.tool.is_built_in)]
    }

    fn scratch_folder(&self) -> Result<&Arc<Scratch>> {
        if let Some(scratch) = self.scratch.get() {
            return Ok(scratch);
        }
        let made = Scratch::new().map_err(|error| Error::Other(format!("cannot make a scratch folder: {error}")))?;
        Ok(self.scratch.get_or_init(|| Arc::new(made)))
    }

    /// Counts a write against the call's limit. An empty file takes room too.
    fn spend(&self, bytes: u64) -> Result<()> {
        let left = self.disk_left.get().checked_sub(bytes.max(BLOCK_BYTES));
        let passed = || wasmtime::format_err!("it passed its limit of {} bytes written", self.tool.limits.disk_bytes);
        self.disk_left.set(left.ok_or_else(passed)?);
        Ok(())
    }

    /// Counts a write of unknown size. `write` is given the most that it may write, which is at most `limit`.
    fn spend_up_to(&self, limit: u64, write: impl FnOnce(u64) -> Result<Digest>) -> Result<Digest> {
        let left = self.disk_left.get();
        self.spend(0)?;
        let written = write(limit.min(left))?;
        self.disk_left.set(left.saturating_sub(written.size.max(BLOCK_BYTES)));
        Ok(written)
    }

    /// Traps once the call has been cancelled or has run out of time.
    pub fn check_running(&self) -> wasmtime::Result<()> {
        wasmtime::ensure!(!self.call.is_over(), "the call is over");
        Ok(())
    }

    fn not_granted(&self, what: impl std::fmt::Display) -> String {
        format!("{} is not granted {what}", self.tool.descriptor.name)
    }

    /// `what` completes "is not granted".
    fn denied(&self, what: impl std::fmt::Display) -> Refusal {
        Error::Denied(self.not_granted(what)).into()
    }

    /// Must come before anything that changes the world.
    fn begin_effect(&self) -> Result<()> {
        self.call.note_effect();
        Ok(self.check_running()?)
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.handles }
    }
}

type Result<T> = std::result::Result<T, Refusal>;

/// Either an error that the guest can handle, or a trap that ends its call.
#[derive(Debug)]
pub enum Refusal {
    Guest(Error),
    Trap(wasmtime::Error),
}

impl types::Host for State {
    fn convert_error(&mut self, refusal: Refusal) -> wasmtime::Result<Error> {
        if let Refusal::Guest(Error::Denied(message)) = &refusal {
            self.call.note_denial(message);
        }
        match refusal {
            Refusal::Guest(error) => Ok(error),
            Refusal::Trap(trap) => Err(trap),
        }
    }
}

fn failed(code: &str, message: String) -> Refusal {
    Error::Failed(Fault { code: code.to_owned(), message }).into()
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Guest(error)
    }
}

impl From<wasmtime::Error> for Refusal {
    fn from(trap: wasmtime::Error) -> Self {
        Self::Trap(trap)
    }
}

impl From<ResourceTableError> for Refusal {
    fn from(error: ResourceTableError) -> Self {
        match error {
            ResourceTableError::Full => Self::Trap(wasmtime::format_err!("it passed its limit of open handles")),
            other => Self::Trap(other.into()),
        }
    }
}

impl From<FileError> for Refusal {
    fn from(error: FileError) -> Self {
        Self::Guest(match error {
            FileError::Denied(message) => Error::Denied(message),
            FileError::NotFound(message) => Error::NotFound(message),
            FileError::Exists(message) => Error::Exists(message),
            FileError::Busy(message) => Error::Busy(message),
            FileError::NoSpace(message) => Error::NoSpace(message),
            FileError::OverLimit(message) => Error::OverLimit(message),
            FileError::Other(message) => Error::Other(message),
        })
    }
}

impl From<motionbox_engine::Error> for Refusal {
    fn from(error: motionbox_engine::Error) -> Self {
        failed(error.code.name(), error.message)
    }
}
