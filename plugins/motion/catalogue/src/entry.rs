//! What the catalogue says of each template.

use motionbox_model::{Code, Error};
use motionbox_sdk::files;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Template,
    ReferenceVideo,
    #[serde(skip_deserializing)]
    Block,
}

/// One line of the index.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    #[serde(default)]
    pub template_id: String,
    /// Only a template can be copied into a project. A block is for addBlocks.
    #[serde(default)]
    pub kind: Kind,
    pub title: String,
    #[serde(default)]
    pub summary: String,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration: Option<f64>,
    /// By language, such as zh.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub translations: BTreeMap<String, Translation>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Translation {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    #[serde(default)]
    pub tags: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ListedFile {
    pub path: String,
    pub size: u64,
    pub sha256: String,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    pub summary: Summary,
    pub files: Vec<ListedFile>,
}

/// A file of an entry, whose bytes match its hash.
pub enum Content {
    BuiltIn(&'static [u8]),
    Cached { file: files::File, location: String },
}

/// The error for bytes that are not what the catalogue says.
pub fn mismatch(file: &ListedFile) -> Error {
    let ListedFile { path, size, sha256 } = file;
    let message = format!(
        "{path} is not the {size} bytes with SHA-256 {sha256} that the catalogue lists, so it was not used. Tell the catalogue's owner, or choose another template."
    );
    Code::TemplateHashMismatch.with(message)
}
