//! [`Compiler`]: from a component's bytes to something that can be instantiated, with a cache on disk.

use crate::bindings::Plugin;
use crate::state::State;
use anyhow::Result;
use motionbox_files::{Files, Folder};
use motionbox_model::sha256;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use wasmtime::component::{Component, HasSelf, InstancePre, Linker};
use wasmtime::{Config, Engine};

pub(crate) struct Compiler {
    engine: Engine,
    linker: Linker<State>,
    /// Holds native code, so it is a folder that no grant can write, or none.
    cache: Option<PathBuf>,
}

impl Compiler {
    pub fn new(cache: Option<PathBuf>) -> Result<Self> {
        let engine = Engine::new(Config::new().epoch_interruption(true))?;
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        wasmtime_wasi_http::p2::add_only_http_to_linker_async(&mut linker)?;
        crate::wasi_files::restrict(&mut linker)?;
        Plugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        Ok(Self { engine, linker, cache })
    }

    pub fn compile(&self, bytes: &[u8]) -> Result<InstancePre<State>> {
        Ok(self.linker.instantiate_pre(&self.component(bytes)?)?)
    }

    fn component(&self, bytes: &[u8]) -> Result<Component> {
        let cache = self.cache.as_deref().and_then(|path| Folder::create(path).ok());
        let mut engine = DefaultHasher::new();
        self.engine.precompile_compatibility_hash().hash(&mut engine);
        let name = format!("{}-{:016x}", sha256(bytes), engine.finish());
        if let Some(component) = cache.as_ref().and_then(|cache| self.load(cache, &name)) {
            return Ok(component);
        }
        let component = Component::from_binary(&self.engine, bytes)?;
        if let Some(cache) = cache {
            let code = component.serialize()?;
            // A cache that cannot be written only costs time.
            let _ = cache.write(&name, &[sha256(&code).as_bytes(), &code].concat());
        }
        Ok(component)
    }

    /// An entry is the hash of its code, then the code. One that is torn or damaged is a miss.
    #[allow(unsafe_code, reason = "wasmtime cannot validate native code")]
    fn load(&self, cache: &Folder, name: &str) -> Option<Component> {
        let entry = cache.read(name).ok()?;
        let (_, code) = entry.split_at_checked(64).filter(|(hash, code)| *hash == sha256(code).as_bytes())?;
        // SAFETY: `component` wrote these bytes, they are whole, and no grant can write to their folder.
        unsafe { Component::deserialize(&self.engine, code) }.ok()
    }
}
