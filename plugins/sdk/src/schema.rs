//! JSON Schemas in the subset that every client reads: no references, no formats, and no null for an input left out.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

pub(crate) fn input<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().for_deserialize().with_transform(RecursiveTransform(forbid_null));
    let mut schema = generate::<T>(settings);
    schema["properties"] = schema.get("properties").cloned().unwrap_or_else(|| serde_json::Map::new().into());
    schema
}

pub(crate) fn output<T: JsonSchema>() -> Value {
    generate::<T>(SchemaSettings::draft2020_12().for_serialize())
}

fn generate<T: JsonSchema>(settings: SchemaSettings) -> Value {
    let settings = settings.with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let mut schema = settings.with_transform(RecursiveTransform(simplify)).into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.remove("description");
    schema.to_value()
}

fn simplify(schema: &mut Schema) {
    schema.remove("format");
    schema.remove("default");
    // Some clients refuse `true`, the schema of any value, for a property.
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().filter(|any| **any == true).for_each(|any| *any = serde_json::Map::new().into());
    }
    if let Some(Value::String(text)) = schema.get_mut("description") {
        *text = text.replace('\n', " ");
    }
}

fn forbid_null(schema: &mut Schema) {
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some([only, null]) = schema.get("type").and_then(Value::as_array).map(Vec::as_slice)
        && null == "null"
    {
        schema.insert("type".to_owned(), only.clone());
    }
}
