//! The short form in which `tools/list` gives a built-in tool. Clients put the list in the model's context.
//!
//! Calls and results are still checked against the whole schemas, which `plugin inspect` and `docs/tools.md` give.

use motionbox_registry::Descriptor;
use serde_json::{Map, Value, json};
use std::collections::HashMap;

/// How many objects deep a result's fields are named.
const DEPTH: usize = 2;

pub fn shortened(whole: &Descriptor) -> Descriptor {
    let mut input_schema = Map::clone(&whole.input_schema);
    trim(&mut input_schema, false);
    let output_schema = whole.output_schema.as_ref().map(|schema| {
        let mut short = field_names(schema, DEPTH);
        refer_to_repeats(&mut short, "#", &mut HashMap::new());
        short.shift_insert(0, "type".into(), "object".into());
        short.into()
    });
    Descriptor { input_schema: input_schema.into(), output_schema, ..whole.clone() }
}

/// The schemas of an object's fields and of a list's items, each with the end of its JSON pointer.
fn parts(schema: &mut Map<String, Value>) -> Vec<(String, &mut Map<String, Value>)> {
    let mut found = Vec::new();
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            ("items", Value::Object(items)) => found.push(("items".into(), items)),
            ("properties", Value::Object(fields)) => found.extend(
                fields
                    .iter_mut()
                    .filter_map(|(name, field)| Some((format!("properties/{name}"), field.as_object_mut()?))),
            ),
            _ => {}
        }
    }
    found
}

/// Drops what a model never needs: that a text is not empty, the form of an id, which it only copies, and a limit that
/// the description gives in words.
fn trim(schema: &mut Map<String, Value>, is_id: bool) {
    let words = schema.get("description").and_then(Value::as_str).unwrap_or("").to_owned();
    let is_said =
        |limit: &Value| words.split(|c: char| !c.is_ascii_digit()).any(|word| word.parse().ok() == limit.as_u64());
    schema.retain(|keyword, value| match keyword.as_str() {
        "pattern" => false,
        "minLength" => *value != 1,
        "maxLength" | "maxItems" => !is_id && !is_said(value),
        _ => true,
    });
    for (name, part) in parts(schema) {
        trim(part, ["/id", "Id", "Revision"].iter().any(|end| name.ends_with(end)));
    }
}

/// Keeps the fields of objects down to a depth, and nothing else.
fn field_names(schema: &Map<String, Value>, depth: usize) -> Map<String, Value> {
    let mut short = if depth == 0 { Map::new() } else { schema.clone() };
    parts(&mut short)
        .into_iter()
        .for_each(|(end, part)| *part = field_names(part, depth - usize::from(end != "items")));
    short.retain(|keyword, value| ["properties", "items"].contains(&keyword.as_str()) && *value != json!({}));
    short
}

/// `seen` has the pointer of each schema so far, by its text.
fn refer_to_repeats(schema: &mut Map<String, Value>, pointer: &str, seen: &mut HashMap<String, String>) {
    let text = json!(schema).to_string();
    match seen.get(&text) {
        Some(first) if 2 * first.len() < text.len() => *schema = Map::from_iter([("$ref".into(), json!(first))]),
        _ => {
            seen.entry(text).or_insert(pointer.to_owned());
            parts(schema).into_iter().for_each(|(end, part)| refer_to_repeats(part, &format!("{pointer}/{end}"), seen));
        }
    }
}
