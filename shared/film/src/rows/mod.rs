//! [`items`]: from a table and some sizes to the videos of a batch, each checked against the film's variables.

mod cells;
mod names;
mod table;
#[cfg(test)]
mod tests;

pub use table::MAX_ROWS_BYTES;

use crate::variables::{Variables, declaration};
use motionbox_model::{BATCH_SHEET, Code, Item, Items, Result, Size};
use names::{Pattern, folded};
use serde_json::Value;
use std::collections::HashMap;
use table::{Row, Rows, loosely};

const MAX_VIDEOS: usize = 100_000;
const MAX_SIZES: usize = 12;
/// How many names a message lists.
const LISTED: usize = 20;

pub struct Wish<'a> {
    /// CSV or JSON. Without it there is one row, of no values.
    pub rows: Option<&'a [u8]>,
    /// Without any, the film has its own.
    pub sizes: &'a [Size],
    /// The pattern of the files' names.
    pub names: &'a str,
}

fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let quoted = names.into_iter().take(LISTED).map(|name| format!("{:?}", &name[..name.floor_char_boundary(60)]));
    Some(quoted.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty()).unwrap_or("none".into())
}

/// What each heading means, by its exact and its loose form: a variable's id, or else a field of the pattern.
fn meanings(declared: &[Value], pattern: &Pattern<'_>) -> HashMap<String, String> {
    let by = |key| declared.iter().filter_map(move |entry| entry[key].as_str().zip(entry["id"].as_str()));
    let loose = pattern.fields.iter().map(|(_, field)| (*field, *field)).chain(by("label")).chain(by("id"));
    let loose = loose.map(|(name, column)| (loosely(name), column.to_owned())).filter(|(name, _)| !name.is_empty());
    loose.chain(by("id").map(|(id, _)| (id.to_owned(), id.to_owned()))).collect()
}

/// A row that cannot be rendered gives items with a refusal. What is wrong with all of them is an error.
pub fn items(wish: &Wish<'_>, declared: &[Value], own_size: Size, has_file: &dyn Fn(&str) -> bool) -> Result<Items> {
    let unusable = |cause: String| Code::InvalidArgument.with(format!("the rows cannot be used: {cause}."));
    let pattern = Pattern::parse(wish.names).map_err(|cause| Code::InvalidArgument.with(cause))?;
    let mut sizes: Vec<Option<Size>> = wish.sizes.iter().copied().map(Some).collect();
    if sizes.len() > MAX_SIZES {
        return Err(Code::LimitExceeded.with(format!("a batch has at most {MAX_SIZES} sizes")));
    } else if let Some(twice) = (1..sizes.len()).find(|at| sizes[..*at].contains(&sizes[*at])) {
        return Err(Code::InvalidArgument.with(format!("the size {} is given twice", wish.sizes[twice])));
    }
    sizes.extend(sizes.is_empty().then_some(None));
    let meanings = meanings(declared, &pattern);
    let meaning = |heading: &str| meanings.get(heading).or_else(|| meanings.get(&loosely(heading))).cloned();
    let one = || Ok(Rows { rows: vec![Row::default()], ..Rows::default() });
    let Rows { rows, columns, ignored, separator } =
        wish.rows.map_or_else(one, |bytes| Rows::read(bytes, &meaning, MAX_VIDEOS)).map_err(unusable)?;
    let column_of = |field: &str| meaning(field).filter(|column| columns.contains(column));
    let fields = || pattern.fields.iter().map(|(_, field)| *field);
    let ignored = (!ignored.is_empty()).then(|| listed(ignored.iter().map(String::as_str)));
    if rows.len() * sizes.len() > MAX_VIDEOS {
        return Err(Code::LimitExceeded.with(format!("a batch has at most {MAX_VIDEOS} videos. Split the rows.")));
    } else if rows.is_empty() {
        return Err(unusable("there is none under the header".into()));
    } else if wish.rows.is_some() && !columns.iter().any(|column| declaration(declared, column).is_some()) {
        let (ids, others) = (listed(declared.iter().filter_map(|entry| entry["id"].as_str())), ignored);
        let others = others.map(|list| format!(", and the columns are {list}")).unwrap_or_default();
        return Err(unusable(format!("no column is one of the film's variables. It declares {ids}{others}")));
    } else if let Some(field) = fields().find(|field| column_of(field).is_none() && !["row", "size"].contains(field)) {
        return Err(unusable(format!("{{{field}}} in {} is neither a column, nor row or size", wish.names)));
    } else if rows.len() > 1 && fields().all(|field| column_of(field).is_none() && field != "row") {
        return Err(unusable(format!("all would be saved as {}. Put {{row}} or a column in that name", wish.names)));
    }
    let names_size = sizes.len() == 1 || fields().any(|field| field == "size" && column_of(field).is_none());

    let mut taken = HashMap::from([(folded(&BATCH_SHEET.replace(".jpg", "")), "the contact sheet".to_owned())]);
    let mut items = Vec::new();
    for (row, Row { cells, problem }) in (1..).zip(rows) {
        let value = |(id, cell): (&String, &Value)| {
            let value = cells::value_of(declaration(declared, id)?, cell, separator, has_file).transpose()?;
            Some(value.map(|value| (id.clone(), value)))
        };
        let values: std::result::Result<Variables, String> =
            problem.map_or_else(|| cells.iter().filter_map(value).collect(), Err);
        for &size in &sizes {
            let text_of = |field: &str| match column_of(field).map(|column| cells.get(&column)) {
                Some(Some(Value::String(text))) => text.clone(),
                Some(None | Some(Value::Null)) => String::new(),
                Some(Some(other)) => other.to_string(),
                None if field == "row" => row.to_string(),
                None => size.unwrap_or(own_size).to_string(),
            };
            // A row that is refused keeps its name, so that mending it changes no other row's file.
            let name = pattern.fill(text_of, size.filter(|_| !names_size)).and_then(|name| {
                let (stem, own) = (name.rsplit_once('.').map_or(&*name, |(stem, _)| stem), format!("row {row}"));
                match taken.entry(folded(stem)).or_insert(own.clone()) {
                    first if *first == own => Ok(name),
                    first => Err(format!("{name} is the name of {first}. Put {{row}} or another column in the names")),
                }
            });
            let problem = values.as_ref().err().or(name.as_ref().err());
            let refusal = problem.map(|problem| Code::InvalidArgument.with(problem));
            let (variables, name) = (values.clone().unwrap_or_default(), name.unwrap_or_default());
            items.push(Item { row, size, variables, name, refusal });
        }
    }
    let notices = ignored.map(|list| format!("These columns are no variables of the film, and are not used: {list}."));
    Ok(Items { items, notices: Vec::from_iter(notices) })
}
