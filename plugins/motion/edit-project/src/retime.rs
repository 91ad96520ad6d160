//! `retime`, which the host works out with the code that the Studio's timeline uses.

use crate::input::Retime;
use motion_common::Project;
use motionbox_model::{Code, Error, Result};
use motionbox_project::{Manifest, paths};
use motionbox_sdk::media;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const LINES_SHOWN: usize = 100;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Retimed {
    /// The film's length now.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    duration: Option<f64>,
    /// Lines that could not follow. Read each, and mend it.
    to_check: Vec<Line>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    to_check_total: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Line {
    code: String,
    file: String,
    line: u32,
    message: String,
}

/// The new texts, by path. `texts` are those that the edit has already written, and `files` the rest.
pub fn retime(
    project: &Project,
    files: &Manifest,
    texts: &BTreeMap<String, String>,
    items: &[Retime],
) -> Result<(BTreeMap<String, String>, Retimed)> {
    let mut retimings = Vec::new();
    for Retime { path, id, start, duration, ripple } in items {
        let path = paths::text(path)?.to_owned();
        retimings.push(media::Retiming { path, id: id.clone(), start: *start, duration: *duration, ripple: *ripple });
    }
    let all = files.keys().chain(texts.keys().filter(|path| !files.contains_key(*path)));
    let pages: Vec<String> = all.filter(|path| path.to_ascii_lowercase().ends_with(".html")).cloned().collect();
    let media::Retimed { texts, lengths, findings } =
        media::retime(&project.film.0, &pages, &Vec::from_iter(texts.clone()), &retimings).map_err(with_field)?;
    let main = lengths.iter().find(|(path, _)| path == "index.html").or(lengths.first());
    let to_check_total = (findings.len() > LINES_SHOWN).then_some(findings.len());
    let line = |media::Finding { code, file, line, message, fix, .. }| Line {
        code,
        file,
        line,
        message: format!("{message}. {fix}"),
    };
    let to_check = findings.into_iter().take(LINES_SHOWN).map(line).collect();
    Ok((BTreeMap::from_iter(texts), Retimed { duration: main.map(|(_, length)| *length), to_check, to_check_total }))
}

/// The host's refusal begins with the field that it is about.
fn with_field(error: motionbox_sdk::HostError) -> Error {
    let error = Error::from(error);
    match error.message.split_once(' ') {
        Some((field, problem)) if error.code == Code::InvalidArgument => Error::invalid(field, problem),
        _ => error,
    }
}
