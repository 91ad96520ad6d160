//! The plain functions that a component exports, as tools.

use crate::state::State;
use crate::values::{content_to_json, from_json, object_schema, schema, to_json};
use anyhow::Result;
use motionbox_model::{Applied, Code, Error};
use motionbox_registry::Descriptor;
use serde_json::{Value, json};
use wasmtime::component::types::{ComponentFunc, ComponentItem};
use wasmtime::component::{Component, Instance, Type, Val};
use wasmtime::{Store, format_err};

/// Each as `NAME` or `INTERFACE#NAME`, with its descriptor or why it can have none.
pub(crate) fn offered(component: &Component) -> Vec<(String, Result<Descriptor>)> {
    let (engine, whole, mut found) = (component.engine(), component.component_type(), Vec::new());
    let mut add = |path: String, item: ComponentItem| {
        if let ComponentItem::ComponentFunc(function) = item {
            found.push((path.clone(), describe(&path, &function)));
        }
    };
    for (name, export) in whole.exports(engine) {
        match export.ty {
            ComponentItem::ComponentInstance(interface) => {
                interface.exports(engine).for_each(|(inner, export)| add(format!("{name}#{inner}"), export.ty));
            }
            other => add(name.to_owned(), other),
        }
    }
    found
}

fn describe(path: &str, function: &ComponentFunc) -> Result<Descriptor> {
    let given = match function.results().next() {
        Some(Type::Result(result)) => result.err().map(|own| schema(&own)).transpose().map(|_| result.ok())?,
        other => other,
    };
    let mut output_schema = object_schema(given.map(|kind| ("result", kind)).into_iter())?;
    output_schema.remove("additionalProperties");
    Ok(Descriptor {
        name: path.rsplit('#').next().unwrap_or(path).replace('-', "_"),
        description: format!("Calls the function {path}."),
        input_schema: object_schema(function.params())?.into(),
        output_schema: Some(output_schema.into()),
        annotations: Default::default(),
    })
}

/// Gives `{"result": …}` as text. The `err` of a result is the call's failure.
pub(crate) async fn call(
    instance: Instance,
    store: &mut Store<State>,
    path: &str,
) -> wasmtime::Result<Result<String, Error>> {
    let index = path
        .split('#')
        .try_fold(None, |within, name| instance.get_export_index(&mut *store, within.as_ref(), name).map(Some));
    let function = index.flatten().and_then(|index| instance.get_func(&mut *store, index));
    let function = function.ok_or_else(|| format_err!("it has no function {path}"))?;
    let (kind, arguments) = (function.ty(&*store), &store.data().arguments);
    let given = kind.params().map(|(name, own)| {
        from_json(&own, &arguments[name]).map_err(|cause| Code::InvalidArgument.with(format!("{name}: {cause}.")))
    });
    let given: Vec<Val> = match given.collect() {
        Ok(given) => given,
        Err(failure) => return Ok(Err(failure)),
    };
    let mut results = vec![Val::Bool(false); kind.results().len()];
    // A value takes many times its bytes on the host.
    store.set_hostcall_fuel(store.data().tool.limits.memory_bytes);
    function.call_async(&mut *store, &given, &mut results).await?;
    let result = match results.pop() {
        Some(Val::Result(Err(content))) => {
            let message = match content_to_json(content) {
                Value::String(text) => text,
                other => format!("{path} gave the error {other}"),
            };
            let applied = if store.data().call.has_effect() { Applied::Unknown } else { Applied::No };
            return Ok(Err(Error { applied, ..Code::ToolFailed.with(message) }));
        }
        Some(Val::Result(Ok(content))) => content.map(|value| *value),
        other => other,
    };
    Ok(Ok(result.map_or(json!({}), |value| json!({ "result": to_json(value) })).to_string()))
}
