//! WIT values as JSON, and their types as JSON Schema.
//!
//! A record is an object, a variant or a result an object with its one case, an option null or its value, an enum a
//! string, and flags a list of their names.

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, from_value, json};
use wasmtime::component::{Type, Val};

/// An object of these fields. One that is an option may be left out.
pub(crate) fn object_schema<'a>(fields: impl Iterator<Item = (&'a str, Type)>) -> Result<Map<String, Value>> {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (name, kind) in fields {
        required.extend((!matches!(kind, Type::Option(_))).then_some(name));
        properties.insert(name.into(), schema(&kind)?);
    }
    Ok(from_value(
        json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false }),
    )?)
}

/// The cases of a variant or a result.
fn cases(kind: &Type) -> Vec<(String, Option<Type>)> {
    match kind {
        Type::Variant(variant) => variant.cases().map(|case| (case.name.to_owned(), case.ty)).collect(),
        Type::Result(result) => vec![("ok".into(), result.ok()), ("err".into(), result.err())],
        _ => Vec::new(),
    }
}

/// Fails for what has no form in JSON, such as a resource or a stream.
pub(crate) fn schema(kind: &Type) -> Result<Value> {
    let whole = |least: i64, most: u64| json!({ "type": "integer", "minimum": least, "maximum": most });
    Ok(match kind {
        Type::Bool => json!({ "type": "boolean" }),
        Type::S8 => whole(i8::MIN.into(), i8::MAX as u64),
        Type::U8 => whole(0, u8::MAX.into()),
        Type::S16 => whole(i16::MIN.into(), i16::MAX as u64),
        Type::U16 => whole(0, u16::MAX.into()),
        Type::S32 => whole(i32::MIN.into(), i32::MAX as u64),
        Type::U32 => whole(0, u32::MAX.into()),
        Type::S64 => json!({ "type": "integer" }),
        Type::U64 => json!({ "type": "integer", "minimum": 0 }),
        Type::Float32 | Type::Float64 => json!({ "type": "number" }),
        Type::Char => json!({ "type": "string", "minLength": 1, "maxLength": 1 }),
        Type::String => json!({ "type": "string" }),
        Type::List(list) => json!({ "type": "array", "items": schema(&list.ty())? }),
        Type::Record(record) => object_schema(record.fields().map(|field| (field.name, field.ty)))?.into(),
        Type::Tuple(tuple) => {
            let parts = tuple.types().map(|part| schema(&part)).collect::<Result<Vec<_>>>()?;
            // Some clients refuse an array without `items`.
            let (count, any) = (parts.len(), json!({ "anyOf": parts }));
            json!({ "type": "array", "prefixItems": parts, "items": any, "minItems": count, "maxItems": count })
        }
        Type::Enum(choices) => json!({ "type": "string", "enum": Vec::from_iter(choices.names()) }),
        Type::Flags(flags) => {
            json!({ "type": "array", "items": { "type": "string", "enum": Vec::from_iter(flags.names()) } })
        }
        Type::Option(option) => json!({ "anyOf": [schema(&option.ty())?, { "type": "null" }] }),
        Type::Variant(_) | Type::Result(_) => {
            let case = |(name, content): (String, Option<Type>)| {
                let content = content.map_or(Ok(json!({ "type": "null" })), |own| schema(&own))?;
                Ok(
                    json!({ "type": "object", "required": [name], "properties": { name: content }, "additionalProperties": false }),
                )
            };
            json!({ "anyOf": cases(kind).into_iter().map(case).collect::<Result<Vec<_>>>()? })
        }
        _ => bail!("it takes or gives a resource, a stream or another type that JSON does not have"),
    })
}

/// JSON Schema counts `9.0` as an integer.
fn whole<T: TryFrom<i128>>(value: &Value) -> Result<T> {
    let exact =
        value.as_f64().filter(|number| number.fract() == 0.0 && number.abs() < 9e15).map(|number| number as i128);
    let number = value.as_number().and_then(|number| number.as_i128()).or(exact);
    number.and_then(|number| number.try_into().ok()).context("a number does not fit its type")
}

pub(crate) fn from_json(kind: &Type, value: &Value) -> Result<Val> {
    let items = || value.as_array().context("a list is expected");
    Ok(match kind {
        Type::Bool => Val::Bool(from_value(value.clone())?),
        Type::S8 => Val::S8(whole(value)?),
        Type::U8 => Val::U8(whole(value)?),
        Type::S16 => Val::S16(whole(value)?),
        Type::U16 => Val::U16(whole(value)?),
        Type::S32 => Val::S32(whole(value)?),
        Type::U32 => Val::U32(whole(value)?),
        Type::S64 => Val::S64(whole(value)?),
        Type::U64 => Val::U64(whole(value)?),
        Type::Float32 => Val::Float32(from_value(value.clone())?),
        Type::Float64 => Val::Float64(from_value(value.clone())?),
        Type::Char => Val::Char(from_value(value.clone())?),
        Type::String => Val::String(from_value(value.clone())?),
        Type::Enum(_) => Val::Enum(from_value(value.clone())?),
        Type::Flags(_) => Val::Flags(from_value(value.clone())?),
        Type::List(list) => Val::List(items()?.iter().map(|item| from_json(&list.ty(), item)).collect::<Result<_>>()?),
        Type::Tuple(tuple) => {
            Val::Tuple(tuple.types().zip(items()?).map(|(part, item)| from_json(&part, item)).collect::<Result<_>>()?)
        }
        Type::Record(record) => {
            let fields =
                record.fields().map(|field| Ok((field.name.into(), from_json(&field.ty, &value[field.name])?)));
            Val::Record(fields.collect::<Result<_>>()?)
        }
        Type::Option(_) if value.is_null() => Val::Option(None),
        Type::Option(option) => Val::Option(Some(from_json(&option.ty(), value)?.into())),
        _ => {
            let given = cases(kind).into_iter().find(|(name, _)| value.get(name).is_some());
            let (name, content) = given.context("an object with one of its cases is expected")?;
            let content = content.map(|own| from_json(&own, &value[&name])).transpose()?.map(Box::new);
            match kind {
                Type::Result(_) => Val::Result(if name == "ok" { Ok(content) } else { Err(content) }),
                _ => Val::Variant(name, content),
            }
        }
    })
}

pub(crate) fn content_to_json(content: Option<Box<Val>>) -> Value {
    content.map_or(Value::Null, |value| to_json(*value))
}

/// What has no form in JSON, such as NaN, is null.
pub(crate) fn to_json(value: Val) -> Value {
    match value {
        Val::Bool(it) => it.into(),
        Val::S8(it) => it.into(),
        Val::U8(it) => it.into(),
        Val::S16(it) => it.into(),
        Val::U16(it) => it.into(),
        Val::S32(it) => it.into(),
        Val::U32(it) => it.into(),
        Val::S64(it) => it.into(),
        Val::U64(it) => it.into(),
        Val::Float32(it) => it.into(),
        Val::Float64(it) => it.into(),
        Val::Char(it) => it.to_string().into(),
        Val::String(it) | Val::Enum(it) => it.into(),
        Val::Flags(names) => names.into(),
        Val::List(items) | Val::Tuple(items) => items.into_iter().map(to_json).collect(),
        Val::Record(fields) => fields.into_iter().map(|(name, field)| (name, to_json(field))).collect(),
        Val::Option(content) => content_to_json(content),
        Val::Variant(name, content) => json!({ name: content_to_json(content) }),
        Val::Result(Ok(content)) => json!({ "ok": content_to_json(content) }),
        Val::Result(Err(content)) => json!({ "err": content_to_json(content) }),
        _ => Value::Null,
    }
}
