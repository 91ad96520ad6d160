//! Setting a variable's default.

use super::{Quote, Seen, save};
use crate::opened::Opened;
use crate::rejection::{Answer, Body, parse};
use axum::Json;
use motionbox_film::{checked_default, declared_in, set_attributes, set_default};
use motionbox_model::{Code, Error, Result};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

const TIMING: [&str; 5] = ["data-start", "data-duration", "data-end", "data-media-start", "data-playback-start"];

#[derive(Deserialize)]
struct Edit {
    #[serde(flatten)]
    quote: Quote,
    file: String,
    change: Change,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Change {
    Default { variable: String, value: Value },
    Timing { element: Value, attributes: BTreeMap<String, String> },
}

fn changed(seen: &Seen, file: &str, change: &Change) -> Result<String> {
    let html = seen.text(file)?;
    let edited = match change {
        Change::Default { variable, value } => {
            match declared_in(&html).iter().rfind(|entry| entry["id"] == *variable) {
                Some(entry) => {
                    let unfit =
                        || Error::invalid("value", "does not fit the variable.").with("declaration", entry.clone());
                    // A picture may have been uploaded since.
                    let value =
                        checked_default(entry, value, file, |path| seen.project.current.files.contains_key(path));
                    set_default(&html, variable, &value.ok_or_else(unfit)?)
                }
                None => Err(format!("it declares no variable {variable:?}")),
            }
        }
        Change::Timing { element, attributes } => match element.as_u64() {
            Some(element) if attributes.keys().all(|name| TIMING.contains(&name.as_str())) => {
                set_attributes(&html, element as usize, attributes)
            }
            _ => Err(format!("only {} can be set", TIMING.join(", "))),
        },
    };
    edited.map_err(|cause| Code::InvalidArgument.with(format!("{file} cannot be changed: {cause}.")))
}

pub(super) async fn edit(opened: Opened, body: Body) -> Answer<Value> {
    let Edit { quote, file, change } = parse(body)?;
    Ok(Json(save(&opened, quote, move |seen| Ok([(file.clone(), changed(seen, &file, &change)?)].into())).await?))
}
