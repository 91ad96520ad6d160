//! [`Tool`]: a typed function that describes itself.

use crate::bindings::exports::motionbox::host::tool::{Failure, Guest};
use crate::{ToolError, log, schema};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::marker::PhantomData;
use std::sync::OnceLock;

pub trait Tool {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const ANNOTATIONS: Annotations;
    /// False for a tool whose images every client must show. Some show only the structured content of a result.
    const HAS_OUTPUT_SCHEMA: bool = true;

    /// Its schema is the tool's input schema, and its doc comments are what the model reads.
    type Input: DeserializeOwned + JsonSchema;
    /// Serialises as an object.
    type Output: Serialize + JsonSchema;
    type Error: Into<ToolError>;

    /// What `motionbox plugin add` asks the operator to grant, in the registry's form.
    fn grants() -> Value {
        json!({})
    }

    /// The limits that it needs in place of the default ones.
    fn limits() -> Value {
        json!({})
    }

    fn run(input: Self::Input) -> Result<Self::Output, Self::Error>;
}

/// MCP's hints. Codex asks for approval unless a tool is read-only, or neither destructive nor open-world.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotations {
    pub read_only_hint: bool,
    pub destructive_hint: bool,
    pub idempotent_hint: bool,
    pub open_world_hint: bool,
}

impl Annotations {
    pub const READS: Self =
        Self { read_only_hint: true, destructive_hint: false, idempotent_hint: true, open_world_hint: false };
    /// Has an effect that loses nothing, and that a retry does not repeat.
    pub const ADDS: Self = Self { read_only_hint: false, ..Self::READS };
}

/// Each call has a new instance, so a global is per call.
static ARGUMENTS: OnceLock<Value> = OnceLock::new();

/// This call's arguments as the client sent them.
pub fn arguments() -> &'static Value {
    ARGUMENTS.get().unwrap_or(&Value::Null)
}

pub struct Exported<T>(PhantomData<T>);

impl<T: Tool> Guest for Exported<T> {
    fn describe() -> String {
        let descriptor = json!({
            "name": T::NAME,
            "description": T::DESCRIPTION,
            "inputSchema": schema::input::<T::Input>(),
            "outputSchema": T::HAS_OUTPUT_SCHEMA.then(schema::output::<T::Output>),
            "annotations": T::ANNOTATIONS,
            "grants": T::grants(),
            "limits": T::limits(),
        });
        descriptor.to_string()
    }

    fn call(text: String) -> Result<String, Failure> {
        std::panic::set_hook(Box::new(|panic| log::write(&panic.to_string())));
        let run = || -> Result<String, ToolError> {
            let invalid = |error: serde_json::Error| ToolError::new("INVALID_ARGUMENT", error.to_string());
            let mut arguments = serde_json::from_str(&text).map_err(invalid)?;
            make_whole(&mut arguments);
            let input = serde::Deserialize::deserialize(ARGUMENTS.get_or_init(|| arguments)).map_err(invalid)?;
            let output = T::run(input).map_err(Into::into)?;
            Ok(serde_json::to_string(&output).expect("a tool's output is JSON"))
        };
        run().map_err(Into::into)
    }
}

/// JSON Schema counts `9.0` as an integer, and serde does not.
fn make_whole(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(fields) => fields.values_mut().for_each(make_whole),
        _ => {
            if let Some(whole) = value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 9e15) {
                *value = (whole as i64).into();
            }
        }
    }
}
