//! [`Item`]: a block's `registry-item.json`.

use serde::Deserialize;
use serde_json::Value;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub title: Option<String>,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub tags: Vec<String>,
    pub dimensions: Option<Dimensions>,
    pub duration: Option<f64>,
    pub(crate) license: Option<String>,
    pub(crate) files: Vec<File>,
    #[serde(default)]
    pub(crate) variables: Vec<Value>,
    #[serde(default)]
    pub(crate) registry_dependencies: Vec<String>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Dimensions {
    pub width: u32,
    pub height: u32,
}

#[derive(Debug, Deserialize)]
pub(crate) struct File {
    /// In the item's folder. A `url` takes its place.
    #[serde(default)]
    pub path: String,
    pub url: Option<String>,
    /// In the film.
    pub target: String,
}
