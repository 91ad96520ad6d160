//! What can be known of a component from its bytes, without compiling it.

use anyhow::{Result, bail, ensure};
use std::borrow::Cow;
use wasmparser::{Parser, Validator};
use wit_component::{ComponentEncoder, DecodedWasm};
use wit_parser::WorldItem;

/// A component as it is. The SDK's target gives a core module, which carries the types that make it one.
pub fn to_component(bytes: Cow<'_, [u8]>) -> Result<Cow<'_, [u8]>> {
    if Parser::is_core_wasm(&bytes) {
        // The encoder may panic on a damaged module.
        Validator::new().validate_all(&bytes)?;
        return Ok(ComponentEncoder::default().module(&bytes)?.encode()?.into());
    }
    ensure!(Parser::is_component(&bytes), "it is not WebAssembly");
    Ok(bytes)
}

/// What a component needs and offers, by name.
#[derive(Debug, Clone)]
pub struct Interfaces {
    /// One that only has types allows nothing, and is left out.
    pub imports: Vec<String>,
    pub exports: Vec<String>,
}

impl Interfaces {
    /// Validates the component.
    pub fn of(component: &[u8]) -> Result<Self> {
        Validator::new().validate_all(component)?;
        let DecodedWasm::Component(resolve, world) = wit_component::decode(component)? else {
            bail!("it is a WIT package, and has no code");
        };
        let world = &resolve.worlds[world];
        let idle = resolve.interfaces.iter().filter(|(_, interface)| interface.functions.is_empty());
        let idle: Vec<String> = idle.filter_map(|(id, _)| resolve.id_of(id)).collect();
        Ok(Self {
            imports: world
                .imports
                .iter()
                .filter(|(_, item)| !matches!(item, WorldItem::Type { .. }))
                .map(|(key, _)| resolve.name_world_key(key))
                .filter(|name| !idle.contains(name))
                .collect(),
            exports: world.exports.keys().map(|key| resolve.name_world_key(key)).collect(),
        })
    }

    pub fn is_tool(&self) -> bool {
        self.exports.iter().any(|name| name.starts_with("motionbox:host/tool@"))
    }
}
