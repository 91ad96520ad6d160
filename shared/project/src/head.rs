//! [`Head`]: the one record of a project that changes.

use crate::Blob;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// All that changes in place. Everything else in a history is written once.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Head {
    pub version: u32,
    pub exports: u32,
    pub reviews: u32,
    pub display: Option<Display>,
    pub conflict: Option<Conflict>,
    /// By path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub guarded: BTreeMap<String, Guarded>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub disputes: Vec<Sides>,
}

/// The person's edits to a file, which no writer has yet shown that it knows of. Oldest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Guarded {
    pub steps: Vec<Step>,
    /// Whether the file has been changed on disk since. Whoever did that may have read them.
    pub is_edited_on_disk: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Step {
    pub before: Blob,
    pub after: Blob,
    /// Whether it undid someone else's work, which they may then do again on purpose.
    pub is_taking_back: bool,
}

/// The two sides of a dispute, in one file.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Sides {
    /// The number of the version that the write made.
    pub version: u32,
    pub path: String,
    pub standing: Blob,
    pub persons: Blob,
}

/// Files that held neither the old nor the new content while a save was applied.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conflict {
    pub paths: Vec<String>,
    /// From the project's folder.
    pub copies: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    Visible,
    Queued,
    Hidden,
    Unavailable,
}

/// What a host last reported about showing the preview.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Display {
    pub recorded_at: String,
    pub revision: String,
    pub version_id: String,
    pub visibility: Visibility,
    pub content_verified: bool,
    pub evidence: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_status: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_tab_id: Option<String>,
}
