//! Kinds of input field that several tools take.

use motionbox_model::{Error, Result, Size};
use motionbox_project::{Request, paths};
use schemars::JsonSchema;
use serde::Deserialize;
use std::ops::Deref;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Uuid(#[schemars(pattern(r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$"))] String);

// A revision, or the id of a version or a job.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Id(#[schemars(length(min = 1, max = 100))] String);

/// 1-100 characters of your choice. A retry with it applies once.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct RequestId(#[schemars(length(min = 1, max = 100))] String);

/// Another top-level film file, such as portrait.html. Default index.html.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Entry(String);

// Such as 1080x1920.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct SizeText(String);

impl SizeText {
    pub fn parse(&self, field: &str) -> Result<Size> {
        self.0.parse().map_err(|cause| Error::invalid(field, &format!("is wrong: {cause}.")))
    }
}

impl Deref for Uuid {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Deref for Id {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl RequestId {
    /// This call, as the ledger knows it.
    pub fn of(&self, tool: &str) -> Request {
        Request::new(&self.0, tool, motionbox_sdk::arguments())
    }
}

impl Entry {
    pub const DEFAULT: &str = "index.html";

    pub fn path(entry: Option<&Self>) -> Result<&str> {
        let path = paths::plain(entry.map_or(Self::DEFAULT, |entry| &entry.0))?;
        if path.contains('/') || !path.to_ascii_lowercase().ends_with(".html") {
            return Err(Error::invalid("entry", "must be an .html file at the top of the project."));
        }
        Ok(path)
    }
}
