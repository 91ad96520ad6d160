//! What can be known of a component from its bytes, without compiling it.

use anyhow::{Result, bail, ensure};
use std::borrow::Cow;
use wasmparser::{Parser, Validator};
use wit_component::{ComponentEncoder, DecodedWasm};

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

/// Validates a tool's component, and names the interfaces that it imports. One that only has types allows nothing,
/// and is left out.
pub fn imports(component: &[u8]) -> Result<Vec<String>> {
    Validator::new().validate_all(component)?;
    let DecodedWasm::Component(resolve, world) = wit_component::decode(component)? else {
        bail!("it is a WIT package, and has no code");
    };
    let world = &resolve.worlds[world];
    let is_tool = world.exports.keys().any(|key| resolve.name_world_key(key).starts_with("motionbox:host/tool@"));
    ensure!(is_tool, "it does not export motionbox:host/tool");
    let idle = resolve.interfaces.iter().filter(|(_, interface)| interface.functions.is_empty());
    let idle: Vec<String> = idle.filter_map(|(id, _)| resolve.id_of(id)).collect();
    Ok(world.imports.keys().map(|key| resolve.name_world_key(key)).filter(|name| !idle.contains(name)).collect())
}
