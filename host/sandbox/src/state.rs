//! [`State`]: all that the capabilities of one call work on.

use crate::bindings::Refusal;
use crate::bindings::motionbox::host::types::{self, Error};
use crate::call::Call;
use crate::limiter::{Budget, Limiter};
use crate::started::Started;
use crate::wasi_http::Requests;
use crate::{Environment, Tool};
use motionbox_browser::Pool;
use motionbox_child::Scratch;
use motionbox_files::Digest;
use motionbox_registry::Access;
use parking_lot::Mutex;
use serde_json::{Map, Value};
use std::cell::OnceCell;
use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use wasmtime::component::ResourceTable;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

pub(crate) const BLOCK_BYTES: u64 = 4096;

/// What lasts from one call to the next, and ends with the client's connection.
#[derive(Debug, Default)]
pub(crate) struct Connection {
    /// Keys and values, in the order that they were set.
    pub values: Mutex<VecDeque<(String, String)>>,
    /// By program and key.
    pub processes: Mutex<HashMap<(String, String), Started>>,
}

/// What all calls share.
pub(crate) struct Shared {
    pub environment: Environment,
    /// That of the operator's tools, and that of the built-in ones.
    pub connections: [Connection; 2],
    pub browsers: Pool,
}

pub(crate) type NestedCall = Pin<Box<dyn Future<Output = motionbox_model::Result<Value>> + Send>>;

/// The toolbox, as a running call sees it.
pub(crate) trait Dispatcher: Send + Sync {
    fn shared(&self) -> &Shared;
    fn is_read_only(&self, name: &str) -> bool;
    fn call_nested(self: Arc<Self>, origin: Origin, name: String, arguments: Map<String, Value>) -> NestedCall;
}

/// Who made a call.
#[derive(Clone)]
pub(crate) struct Origin {
    /// The tool, unless it was the client.
    pub caller: Option<String>,
    /// How many calls this one is inside.
    pub depth: usize,
    pub progress: Arc<dyn Fn(String) + Send + Sync>,
    /// If a tool made it, all that the paths in its arguments may lie in.
    pub lent: Option<Vec<(PathBuf, Access)>>,
}

impl Origin {
    pub fn client(progress: impl Fn(String) + Send + Sync + 'static) -> Self {
        Self { caller: None, depth: 0, progress: Arc::new(progress), lent: None }
    }
}

pub(crate) struct State {
    pub tool: Arc<Tool>,
    pub call: Arc<Call>,
    pub limiter: Limiter,
    pub toolbox: Arc<dyn Dispatcher>,
    pub origin: Origin,
    pub arguments: Value,
    pub handles: ResourceTable,
    wasi: WasiCtx,
    http: (WasiHttpCtx, Requests),
    /// How many more bytes it may write.
    pub disk_left: Budget,
    /// Made when it is first needed, and shared with the call's programs.
    pub scratch: OnceCell<Arc<Scratch>>,
}

impl State {
    pub fn new(
        toolbox: Arc<dyn Dispatcher>,
        tool: Arc<Tool>,
        call: Arc<Call>,
        origin: Origin,
        arguments: Value,
        wasi: WasiCtx,
    ) -> Self {
        let mut handles = ResourceTable::new();
        handles.set_max_capacity(tool.limits.handles);
        let (limiter, disk_left) = (Limiter::new(tool.limits.memory_bytes), Budget::new(tool.limits.disk_bytes));
        let http = (WasiHttpCtx::new(), Requests::new(Arc::clone(&tool), Arc::clone(&call)));
        Self {
            tool,
            call,
            limiter,
            toolbox,
            origin,
            arguments,
            handles,
            wasi,
            http,
            disk_left,
            scratch: OnceCell::new(),
        }
    }

    pub fn environment(&self) -> &Environment {
        &self.toolbox.shared().environment
    }

    pub fn connection(&self) -> &Connection {
        &self.toolbox.shared().connections[usize::from(self.tool.is_built_in)]
    }

    pub fn scratch_folder(&self) -> Result<&Arc<Scratch>> {
        if let Some(scratch) = self.scratch.get() {
            return Ok(scratch);
        }
        let made = Scratch::new().map_err(|error| Error::Other(format!("cannot make a scratch folder: {error}")))?;
        Ok(self.scratch.get_or_init(|| Arc::new(made)))
    }

    /// Counts a write against the call's limit. An empty file takes room too.
    pub fn spend(&self, bytes: u64) -> Result<()> {
        let (is_spent, limit) = (self.disk_left.take(bytes.max(BLOCK_BYTES)), self.tool.limits.disk_bytes);
        is_spent.then_some(()).ok_or_else(|| wasmtime::format_err!("it passed its limit of {limit} bytes written"))?;
        Ok(())
    }

    /// Counts a write of unknown size. `write` is given the most that it may write, which is at most `limit`.
    pub fn spend_up_to(&self, limit: u64, write: impl FnOnce(u64) -> Result<Digest>) -> Result<Digest> {
        let left = self.disk_left.get();
        self.spend(0)?;
        let written = write(limit.min(left))?;
        self.disk_left.set(left.saturating_sub(written.size.max(BLOCK_BYTES)));
        Ok(written)
    }

    /// Traps once the call has been cancelled, has run out of time, or has lost its tool.
    pub fn check_running(&self) -> wasmtime::Result<()> {
        wasmtime::ensure!(!self.call.is_over(), "the call is over");
        wasmtime::ensure!(!self.tool.is_withdrawn.load(Ordering::SeqCst), "the operator has removed or changed it");
        Ok(())
    }

    pub fn not_granted(&self, what: impl std::fmt::Display) -> String {
        format!("{} is not granted {what}", self.tool.descriptor.name)
    }

    /// `what` completes "is not granted".
    pub fn denied(&self, what: impl std::fmt::Display) -> Refusal {
        Error::Denied(self.not_granted(what)).into()
    }

    /// Must come before anything that changes the world.
    pub fn begin_effect(&self) -> Result<()> {
        self.call.note_effect();
        Ok(self.check_running()?)
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.handles }
    }
}

impl WasiHttpView for State {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        WasiHttpCtxView { ctx: &mut self.http.0, hooks: &mut self.http.1, table: &mut self.handles }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Refusal>;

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
