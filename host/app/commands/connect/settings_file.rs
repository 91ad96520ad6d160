//! Setting the server's fields in a client's settings. All else stays, with its comments and its layout.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table};

const NAME: &str = "motionbox";
/// A list to which the user may have added names of their own.
const SHARED_LIST: &str = "env_vars";

/// The text may have comments. `section` is the object that holds the servers.
pub fn set_in_json(old: &str, section: &str, entry: &Value) -> Result<String> {
    as_saved(old, |text| {
        let root = CstRootNode::parse(text, &ParseOptions::default())?;
        let top = root.object_value_or_create().context("it is not a JSON object")?;
        merge(&child(&child(&top, section)?, NAME)?, entry)?;
        Ok(root.to_string())
    })
}

fn child(parent: &CstObject, name: &str) -> Result<CstObject> {
    parent.object_value_or_create(name).with_context(|| format!("its {name} is not an object"))
}

fn merge(object: &CstObject, fields: &Value) -> Result<()> {
    for (name, value) in fields.as_object().into_iter().flatten() {
        match object.get(name) {
            _ if value.is_object() => merge(&child(object, name)?, value)?,
            Some(field) if field.to_serde_value().as_ref() == Some(value) => {}
            Some(field) => field.set_value(json_value(value)),
            None => drop(object.append(name, json_value(value))),
        }
    }
    Ok(())
}

fn json_value(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(json_value).collect()),
        Value::String(text) => text.as_str().into(),
        number => CstInputValue::Number(number.to_string()),
    }
}

pub fn set_in_toml(old: &str, section: &str, entry: &Value) -> Result<String> {
    as_saved(old, |text| {
        let mut document: DocumentMut = text.parse()?;
        let mut table = Table::new();
        table.set_implicit(true);
        let servers = document.entry(section).or_insert(Item::Table(table)).as_table_like_mut();
        let servers = servers.with_context(|| format!("its {section} is not a table"))?;
        if !servers.contains_key(NAME) {
            servers.insert(NAME, toml_edit::table());
        }
        let own = servers.get_mut(NAME).and_then(Item::as_table_like_mut).context("its motionbox is not a table")?;
        for (name, value) in entry.as_object().into_iter().flatten() {
            match (own.get_mut(name).and_then(Item::as_value_mut), toml_value(value)) {
                (Some(toml_edit::Value::Array(kept)), toml_edit::Value::Array(names)) if name == SHARED_LIST => {
                    let is_new = |name: &toml_edit::Value| kept.iter().all(|own| own.as_str() != name.as_str());
                    let added: Vec<_> = names.into_iter().filter(is_new).collect();
                    kept.extend(added);
                }
                (Some(kept), mut new) => {
                    *new.decor_mut() = kept.decor().clone();
                    *kept = new;
                }
                (None, new) => drop(own.insert(name, new.into())),
            }
        }
        Ok(document.to_string())
    })
}

fn toml_value(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(toml_value).collect::<Array>().into(),
        Value::String(text) => text.into(),
        number => number.as_i64().unwrap_or(i64::MAX).into(),
    }
}

/// Has `edit` work on plain text, and gives the result the old text's byte-order mark and line ends.
fn as_saved(old: &str, edit: impl FnOnce(&str) -> Result<String>) -> Result<String> {
    let text = old.trim_start_matches('\u{feff}');
    let is_crlf = text.contains('\n') && text.matches("\r\n").count() == text.matches('\n').count();
    let new = if is_crlf { edit(&text.replace("\r\n", "\n"))?.replace('\n', "\r\n") } else { edit(text)? };
    Ok(format!("{}{new}", &old[..old.len() - text.len()]))
}
