//! Setting a variable's default.

use super::{Quote, Seen, save};
use crate::opened::Opened;
use crate::rejection::{Answer, Body, parse};
use axum::Json;
use motionbox_film::{checked_default, declared_in, set_default};
use motionbox_model::{Code, Error, Result};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Edit {
    #[serde(flatten)]
    quote: Quote,
    file: String,
    change: Change,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Change {
    variable: String,
    value: Value,
}

fn changed(seen: &Seen, file: &str, Change { variable, value }: &Change) -> Result<String> {
    let html = seen.text(file)?;
    let edited = match declared_in(&html).iter().rfind(|entry| entry["id"] == *variable) {
        Some(entry) => {
            let unfit = || Error::invalid("value", "does not fit the variable.").with("declaration", entry.clone());
            // A picture may have been uploaded since.
            let value = checked_default(entry, value, file, |path| seen.project.current.files.contains_key(path));
            set_default(&html, variable, &value.ok_or_else(unfit)?)
        }
        None => Err(format!("it declares no variable {variable:?}")),
    };
    edited.map_err(|cause| Code::InvalidArgument.with(format!("{file} cannot be changed: {cause}.")))
}

pub(super) async fn edit(opened: Opened, body: Body) -> Answer<Value> {
    let Edit { quote, file, change } = parse(body)?;
    Ok(Json(save(&opened, quote, move |seen| Ok([(file.clone(), changed(seen, &file, &change)?)].into())).await?))
}
