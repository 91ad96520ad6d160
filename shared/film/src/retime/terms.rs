//! What a retime is asked, and what it gives.

use motionbox_model::Finding;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Retime {
    pub path: String,
    /// An element's id or composition id, a `scene:` label, or `@` and an element's place among the file's start tags.
    pub id: String,
    /// In seconds from the start of its composition.
    pub start: Option<f64>,
    pub duration: Option<f64>,
    pub ripple: Option<bool>,
    /// A trim of the front ripples if the clip is a scene. Its start may then be below 0.
    #[serde(default)]
    pub closes_gap: bool,
}

/// By how many seconds a clip's edges, and what it shows, have moved in its composition.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shifted {
    pub file: String,
    pub index: usize,
    pub start: f64,
    pub end: f64,
    pub content: f64,
    pub is_dropped: bool,
}

#[derive(Debug, Default)]
pub struct Retimed {
    /// The files that changed.
    pub texts: BTreeMap<String, String>,
    pub clips: Vec<Shifted>,
    /// The length of each entry file whose length changed.
    pub lengths: BTreeMap<String, f64>,
    /// What could not follow.
    pub findings: Vec<Finding>,
}
