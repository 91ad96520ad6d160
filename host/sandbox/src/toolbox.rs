//! [`Toolbox`]: the one registry that gates both discovery and dispatch.

use crate::audit::Record;
use crate::bindings::Plugin;
use crate::call::{Call, shortened};
use crate::compiler::Compiler;
use crate::schema::Schemas;
use crate::state::{Dispatcher, NestedCall, Origin, Shared, State};
use crate::{Component, Environment, RegistryFile, Tool, functions, runner, wasi_context};
use anyhow::{Context, Result};
use motionbox_model::{Applied, Code, Error};
use motionbox_registry::{Descriptor, Interfaces};
use parking_lot::Mutex;
use serde_json::{Map, Value};
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use tokio::sync::{OnceCell, Semaphore, oneshot};
use wasmtime::component::InstancePre;

/// Further calls wait their turn, which bounds the threads and the memory of guests.
const MAX_CONCURRENT_CALLS: usize = 64;

pub struct Toolbox {
    listed: Mutex<Listed>,
    shared: Shared,
    compiler: Arc<OnceLock<Result<Compiler>>>,
    turns: Semaphore,
}

struct Listed {
    slots: Arc<[Arc<Slot>]>,
    /// Where the operator's tools come from.
    registry: Option<RegistryFile>,
}

impl Slot {
    fn new(tool: Tool) -> Arc<Self> {
        Arc::new(Self { tool: Arc::new(tool), schemas: OnceLock::new(), compiled: OnceCell::new() })
    }
}

/// Nothing is compiled before a tool's first call.
struct Slot {
    tool: Arc<Tool>,
    schemas: OnceLock<Result<Schemas>>,
    compiled: OnceCell<InstancePre<State>>,
}

/// What a call that succeeded gives.
#[derive(Debug, Clone)]
pub struct Reply {
    pub value: Value,
    /// The media type and the bytes of each.
    pub images: Vec<(&'static str, Vec<u8>)>,
}

#[derive(Debug)]
pub struct Inspection {
    pub interfaces: Interfaces,
    pub offer: Offer,
}

#[derive(Debug)]
pub enum Offer {
    /// With what it asks for, in the registry's form.
    Tool { descriptor: Box<Descriptor>, grants: Value, limits: Value },
    /// Each with its descriptor, or why it cannot be a tool.
    Functions(Vec<(String, Result<Descriptor>)>),
}

impl Toolbox {
    /// The tools' names differ. Those that are not built in are what `registry` last gave.
    pub fn new(tools: Vec<Tool>, registry: Option<RegistryFile>, environment: Environment) -> Self {
        let (connections, compiler, browsers) = Default::default();
        Self {
            listed: Mutex::new(Listed { slots: tools.into_iter().map(Slot::new).collect(), registry }),
            shared: Shared { environment, connections, browsers },
            compiler,
            turns: Semaphore::new(MAX_CONCURRENT_CALLS),
        }
    }

    /// As the registry has them at this moment.
    fn slots(&self) -> Arc<[Arc<Slot>]> {
        let Listed { slots, registry } = &mut *self.listed.lock();
        if let Some(tools) = registry.as_mut().and_then(|file| file.reload(&self.shared.environment.workspaces)) {
            let (mut new, mut old): (Vec<_>, Vec<_>) = slots.iter().cloned().partition(|slot| slot.tool.is_built_in);
            for tool in tools {
                let same = old.extract_if(.., |slot| slot.tool.fingerprint == tool.fingerprint).next();
                new.push(same.unwrap_or_else(|| Slot::new(tool)));
            }
            old.iter().for_each(|slot| slot.tool.is_withdrawn.store(true, Ordering::SeqCst));
            *slots = new.into();
        }
        Arc::clone(slots)
    }

    /// In the registry's order.
    pub fn tools(&self) -> Vec<Arc<Tool>> {
        self.slots().iter().map(|slot| Arc::clone(&slot.tool)).collect()
    }

    /// Dropping the future stops the call. `progress` is given each message that the tool reports.
    pub async fn call(
        self: &Arc<Self>,
        name: &str,
        arguments: Map<String, Value>,
        progress: impl Fn(String) + Send + Sync + 'static,
    ) -> Result<Reply, Error> {
        self.call_from(Origin::client(progress), name, arguments).await
    }

    async fn call_from(
        self: &Arc<Self>,
        origin: Origin,
        name: &str,
        arguments: Map<String, Value>,
    ) -> Result<Reply, Error> {
        let mut record = Record::begin(self.shared.environment.audit.as_ref(), name, origin.caller.as_deref());
        let outcome = self.dispatch(origin.clone(), &record.call, name, arguments).await;
        record.outcome = outcome.as_ref().map_or_else(|failure| failure.code.to_string(), |_| "ok".to_owned());
        record.call.log.print(name);
        outcome
    }

    async fn dispatch(
        self: &Arc<Self>,
        origin: Origin,
        call: &Arc<Call>,
        name: &str,
        arguments: Map<String, Value>,
    ) -> Result<Reply, Error> {
        let slot = self.slots().iter().find(|slot| slot.tool.descriptor.name == name).cloned();
        let Some(Slot { tool, schemas, compiled }) = slot.as_deref() else {
            let name = shortened(name, 128);
            return Err(Code::McpToolNotExposed
                .with(format!("{name:?} is not a tool of this server. Use one that tools/list gives.")));
        };
        let unusable = |error: &anyhow::Error| Code::ToolFailed.with(format!("{name} cannot be loaded: {error:#}"));
        let Schemas { input, output } =
            (schemas.get_or_init(|| Schemas::compile(&tool.descriptor)).as_ref()).map_err(unusable)?;
        let arguments = Value::Object(arguments);
        input.check(&arguments).map_err(|mismatch| {
            Code::InvalidArgument
                .with(format!("{}. Correct that, and call again.", mismatch.message))
                .with("field", mismatch.field)
        })?;
        let plugin = compiled.get_or_try_init(|| self.compile(tool)).await.map_err(|error| unusable(&error))?;

        // A nested call runs in its caller's turn. Waiting for another could wait for ever.
        let _turn = if origin.depth == 0 { Some(self.turns.acquire().await) } else { None };
        let (text, function) = (arguments.to_string(), tool.function.clone());
        let state = self.state(plugin, tool, call, origin, arguments).map_err(|error| unusable(&error))?;
        let ended = runner::run(plugin.clone(), state, async move |instance, store| match function {
            Some(path) => functions::call(instance, store, &path).await,
            None => {
                let plugin = Plugin::new(&mut *store, &instance)?;
                Ok(plugin.motionbox_host_tool().call_call(store, &text).await?.map_err(Error::from))
            }
        })
        .await;
        let broken = |cause: String| {
            let applied = if call.has_effect() { Applied::Unknown } else { Applied::No };
            let message = format!(
                "{name} failed: {cause}. Other calls are unaffected; if it took a requestId, retry with the same one."
            );
            Error { applied, ..Code::ToolFailed.with(message) }
        };
        let result = ended.map_err(|trap| broken(with_last_words(&trap, call)))?;
        let size_of = |Error { code, message, details, .. }: &Error| {
            code.to_string().len() + message.len() + serde_json::to_string(details).map_or(0, |text| text.len())
        };
        let size = result.as_ref().map_or_else(size_of, String::len);
        if size > tool.limits.result_bytes {
            return Err(broken(format!("its result has {size} bytes, and its limit is {}", tool.limits.result_bytes)));
        }
        let object =
            serde_json::from_str(&result?).map_err(|error| broken(format!("its result is no JSON object: {error}")))?;
        let value = Value::Object(object);
        let checked = output.as_ref().map_or(Ok(()), |schema| schema.check(&value));
        let images = std::mem::take(&mut *call.images.lock());
        checked
            .map(|()| Reply { value, images })
            .map_err(|mismatch| broken(format!("its result breaks its own schema: {}", mismatch.message)))
    }

    /// Asks a component to describe itself, granting it nothing.
    pub async fn inspect(self: &Arc<Self>, component: Vec<u8>) -> Result<Inspection> {
        let interfaces = Interfaces::of(&component)?;
        let (name, description, input_schema, output_schema, annotations) = Default::default();
        let descriptor = Descriptor { name, description, input_schema, output_schema, annotations };
        let tool = Arc::new(Tool::new(descriptor, Component::Checked(component.into())));
        let (plugin, call, limits) = (self.compile(&tool).await?, Arc::<Call>::default(), tool.limits);
        if !interfaces.is_tool() {
            return Ok(Inspection { interfaces, offer: Offer::Functions(functions::offered(plugin.component())) });
        }
        let state = self.state(&plugin, &tool, &call, Origin::client(drop), Value::Null)?;
        let described = runner::run(plugin, state, async |instance, store| {
            Plugin::new(&mut *store, &instance)?.motionbox_host_tool().call_describe(store).await
        });
        let text = described
            .await
            .map_err(|trap| anyhow::anyhow!("its describe failed: {}", with_last_words(&trap, &call)))?;
        anyhow::ensure!(text.len() <= limits.result_bytes, "its description is over {} bytes", limits.result_bytes);
        let parsed = serde_json::from_str(&text).and_then(|descriptor| Ok((descriptor, text.parse::<Value>()?)));
        let (descriptor, whole) = parsed.context("its description is malformed")?;
        let asked = |name| whole.get(name).cloned().unwrap_or_else(|| Map::new().into());
        Ok(Inspection {
            interfaces,
            offer: Offer::Tool { descriptor, grants: asked("grants"), limits: asked("limits") },
        })
    }

    fn state(
        self: &Arc<Self>,
        plugin: &InstancePre<State>,
        tool: &Arc<Tool>,
        call: &Arc<Call>,
        origin: Origin,
        arguments: Value,
    ) -> Result<State> {
        let kind = plugin.component().component_type();
        let has_files = kind.imports(plugin.engine()).any(|(name, _)| name.starts_with("wasi:filesystem/"));
        let wasi = wasi_context::context(tool, call, has_files)?;
        Ok(State::new(Arc::<Self>::clone(self), Arc::clone(tool), Arc::clone(call), origin, arguments, wasi))
    }

    async fn compile(&self, tool: &Arc<Tool>) -> Result<InstancePre<State>> {
        let (tool, compiler, cache) = (Arc::clone(tool), Arc::clone(&self.compiler), self.safe_cache());
        let compile = move || match compiler.get_or_init(|| Compiler::new(cache)) {
            Ok(compiler) => compiler.compile(&tool.component.bytes(&tool.grants, tool.function.as_deref())?),
            Err(error) => anyhow::bail!("{error:#}"),
        };
        // Off the pool that runs guests, so a guest's thread makes the same system calls on every run. The crash
        // tests count them.
        let (done, compiled) = oneshot::channel();
        std::thread::Builder::new().spawn(move || drop(done.send(compile())))?;
        compiled.await.context("the compiler crashed")?
    }

    /// Whoever can write to the cache can run native code as this server. An agent can write to its workspace.
    fn safe_cache(&self) -> Option<PathBuf> {
        let cache = self.shared.environment.cache.as_ref()?;
        let tools = self.tools();
        let mut writable =
            tools.iter().flat_map(|tool| tool.writable_folders()).chain(&self.shared.environment.workspaces);
        (!writable.any(|folder| cache.starts_with(folder) || folder.starts_with(cache))).then(|| cache.clone())
    }
}

impl Dispatcher for Toolbox {
    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn is_read_only(&self, name: &str) -> bool {
        let tools = self.tools();
        let found = tools.iter().map(|tool| &tool.descriptor).find(|descriptor| descriptor.name == name);
        found.and_then(|descriptor| descriptor.annotations.get("readOnlyHint")).is_some_and(|hint| hint == true)
    }

    fn call_nested(self: Arc<Self>, origin: Origin, name: String, arguments: Map<String, Value>) -> NestedCall {
        Box::pin(async move { self.call_from(origin, &name, arguments).await.map(|reply| reply.value) })
    }
}

/// A panic or an exception is a bare trap to the host. The guest's log says why.
fn with_last_words(trap: &wasmtime::Error, call: &Call) -> String {
    let lines = call.log.lines();
    match lines[lines.len().saturating_sub(8)..].join(" ") {
        words if words.is_empty() => trap.root_cause().to_string(),
        words => format!("{}, after it logged {:?}", trap.root_cause(), shortened(&words, 1000)),
    }
}
