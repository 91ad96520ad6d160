//! The videos of a request that has rows or sizes.

use crate::input::Input;
use crate::order::scaled;
use motion_common::{Project, source_file};
use motionbox_model::{Code, Error, Format, Result, Tally};
use motionbox_project::Order;
use motionbox_sdk::media;
use serde_json::json;

/// One past the host's limit, which then names it.
const MOST_BYTES: u64 = (16 << 20) + 1;

/// Gives its items, as the worker reads them, and how they stand. None for a request of one video.
pub fn batch(project: &Project, input: &Input, order: &Order) -> Result<Option<(Vec<u8>, Tally)>> {
    let (field, rows) = match (&input.rows, &input.rows_path) {
        (Some(_), Some(_)) => return Err(Error::invalid("rowsPath", "cannot go with rows. Give one of them.")),
        (Some(rows), None) => ("rows", Some(json!(rows).to_string().into_bytes())),
        (None, Some(path)) => ("rowsPath", Some(source_file(project, path, "/rowsPath")?.read(0, MOST_BYTES)?)),
        (None, None) if input.sizes.is_some() => ("sizes", None),
        (None, None) => return Ok(None),
    };
    if input.sizes.as_ref().is_some_and(|sizes| sizes.is_empty() || input.size.is_some()) {
        return Err(Error::invalid("sizes", "needs at least one, and cannot go with size."));
    } else if order.format == Format::Png {
        return Err(Error::invalid("format", "cannot be png for rows or sizes, which make videos."));
    }
    let sizes = input.sizes.iter().flatten().map(|text| text.parse("sizes")).collect::<Result<Vec<_>>>()?;
    sizes.iter().try_for_each(|size| scaled(*size, input).map(drop))?;
    let names = match input.output_path.as_deref().and_then(|path| path.rsplit_once('/')) {
        Some((_, name)) if Format::of_name(name).is_some() => name.to_owned(),
        Some(_) => return Err(Error::invalid("outputPath", "needs the extension of the format.")),
        None => format!("{}.{}", if rows.is_some() { "{row}" } else { "{size}" }, order.format.extension()),
    };
    // A cell could otherwise choose a folder that no path was checked for.
    if input.output_path.as_deref().is_some_and(|path| path[..path.len() - names.len()].contains('{')) {
        return Err(Error::invalid("outputPath", "can have a {field} only in its last name."));
    }
    let wish = media::Wish { rows, sizes: sizes.into_iter().chain(order.size).map(Into::into).collect(), names };
    let planned = media::plan_batch(&project.film.0, &order.entry, &json!(order.variables).to_string(), &wish);
    let media::Batch { items, tally } = planned.map_err(|error| match Error::from(error) {
        error if error.code == Code::InvalidArgument => error.with("field", field),
        other => other,
    })?;
    let tally: Tally = serde_json::from_str(&tally).map_err(|error| Code::ToolFailed.with(error.to_string()))?;
    match tally.videos.first().and_then(|first| first.error.as_ref()).filter(|_| tally.failed == tally.total) {
        Some(cause) => Err(Error::invalid(field, &format!("has no row that can be rendered. In row 1, {cause}."))),
        None => Ok(Some((items, tally))),
    }
}
