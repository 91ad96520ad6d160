//! The videos of a batch: each [`Item`] that is wanted, and its [`Delivery`].

use crate::{Error, Finding, Size};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// In a batch's folder. The first has a [`Delivery`] for each item.
pub const BATCH_RESULTS: &str = "batch-results.json";
pub const BATCH_SHEET: &str = "batch-sheet.jpg";

/// One row at one size.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// Counted from 1, without the header and empty rows.
    pub row: u32,
    /// None for the film's own.
    pub size: Option<Size>,
    /// The row's own.
    pub variables: Map<String, Value>,
    /// Its file's path in the batch's folder.
    pub name: String,
    /// Why it is not to be rendered.
    pub refusal: Option<Error>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Items {
    /// Row by row.
    pub items: Vec<Item>,
    pub notices: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    /// Counted from 1, without the header and empty rows.
    pub row: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<String>,
    /// The verified video.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Its copy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_path: Option<String>,
    /// Why there is no video, or no copy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
}

impl Item {
    /// With no video yet.
    pub fn delivery(&self) -> Delivery {
        let size = self.size.map(Into::into);
        Delivery { row: self.row, size, error: self.refusal.clone(), ..Delivery::default() }
    }
}

/// How the videos of a batch stand.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Tally {
    pub total: usize,
    pub done: usize,
    pub failed: usize,
    /// At most 20, those with an error first and then those with findings.
    pub videos: Vec<Delivery>,
}

impl Tally {
    pub fn of(mut videos: Vec<Delivery>) -> Self {
        let done = videos.iter().filter(|video| video.path.is_some()).count();
        let failed = videos.iter().filter(|video| video.path.is_none() && video.error.is_some()).count();
        let total = videos.len();
        videos.retain(|video| video.path.is_some() || video.error.is_some());
        videos.sort_by_key(|video| (video.error.is_none(), video.findings.is_empty()));
        videos.truncate(20);
        for Delivery { findings, error, .. } in &mut videos {
            findings.truncate(3);
            error.iter_mut().for_each(|error| error.message = error.message.chars().take(600).collect());
        }
        Self { total, done, failed, videos }
    }
}
