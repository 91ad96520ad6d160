//! `motion_list_templates`.

use motionbox_model::{Error, Result};
use motionbox_sdk::{Annotations, Tool, export_tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    /// A local JSON Lines file: templateId, kind, title, summary, tags, width, height, duration and translations on each line.
    index_path: String,
    total: usize,
    /// Changes when any entry does.
    catalog_version: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

pub struct ListTemplates;
export_tool!(ListTemplates);

impl Tool for ListTemplates {
    const NAME: &str = "motion_list_templates";
    const DESCRIPTION: &str = "Refreshes the catalogue of templates, blocks and reference videos, and returns the path of its index, one JSON line for each entry. Search that file yourself, then call motion_get_template. Takes no arguments.";
    const ANNOTATIONS: Annotations = Annotations::READS;
    type Input = Input;
    type Output = Output;
    type Error = Error;

    fn run(_: Input) -> Result<Output> {
        let index = motion_catalogue::index()?;
        Ok(Output {
            index_path: index.path,
            total: index.total,
            catalog_version: index.version,
            warning: index.warning,
        })
    }
}
