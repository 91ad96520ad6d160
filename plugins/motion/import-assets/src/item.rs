//! One file to import.

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Item {
    /// Your name for this item in the project, 1-100 characters. The same id and input reuses its asset.
    #[schemars(length(min = 1, max = 100))]
    pub item_id: String,
    /// An absolute, local path. Not a URL.
    #[schemars(length(min = 1, max = 4096))]
    pub source_path: String,
    /// The name under assets/. Default the source's. The extension follows the content.
    #[schemars(length(min = 1, max = 240))]
    pub name: Option<String>,
}
