//! The host's side of `wit/`: one module for each interface, over the [`State`] of one call.

mod arguments;
mod files;
mod http;
mod media;
mod process;
mod small;

pub use files::{Destination, Dir, File};

use crate::bindings::motionbox::host::types::{self, Error, Fault};
use crate::call::Call;
use crate::limiter::Limiter;
use crate::{Environment, Tool};
use motionbox_files::FileError;
use serde_json::Value;
use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use wasmtime::component::{ResourceTable, ResourceTableError};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

/// What lasts from one call to the next, and ends with the client's connection.
#[derive(Debug, Default)]
pub(crate) struct Connection {
    /// Keys and values, in the order that they were set.
    values: Mutex<VecDeque<(String, String)>>,
    /// By program and key.
    processes: Mutex<HashMap<(String, String), process::Started>>,
}

pub(crate) struct State {
    pub tool: Arc<Tool>,
    pub call: Arc<Call>,
    pub limiter: Limiter,
    environment: Arc<Environment>,
    connection: Arc<Connection>,
    arguments: Value,
    progress: Box<dyn Fn(String) + Send>,
    handles: ResourceTable,
    wasi: WasiCtx,
}

impl State {
    pub fn new(
        tool: Arc<Tool>,
        environment: Arc<Environment>,
        connection: Arc<Connection>,
        arguments: Value,
        progress: Box<dyn Fn(String) + Send>,
    ) -> Self {
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(tool.limits.handles);
        // Clocks, randomness and stderr. No files, environment or sockets.
        let wasi =
            WasiCtx::builder().inherit_stderr().allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false).build();
        let limiter = Limiter::new(tool.limits.memory_bytes);
        Self { tool, call: Arc::default(), limiter, environment, connection, arguments, progress, handles, wasi }
    }

    /// Traps once the call has been cancelled or has run out of time.
    pub fn check_running(&self) -> wasmtime::Result<()> {
        wasmtime::ensure!(!self.call.is_over(), "the call is over");
        Ok(())
    }

    /// `what` completes "is not granted".
    fn denied(&self, what: impl std::fmt::Display) -> Refusal {
        Error::Denied(format!("{} is not granted {what}", self.tool.descriptor.name)).into()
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
