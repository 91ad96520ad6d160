//! `motion_get_template`.

use motion_catalogue::{Content, INSTRUCTIONS, ListedFile, Summary};
use motionbox_model::{Error, Result};
use motionbox_sdk::{Annotations, Tool, export_tool};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Longer instructions are cut, and their file has the rest.
const MAX_INSTRUCTION_BYTES: u64 = 64 << 10;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Input {
    /// From the index, such as blank or kinetic-type.
    #[schemars(length(min = 1, max = 100))]
    template_id: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    template: Summary,
    files: Vec<File>,
    /// Its TEMPLATE.md, to 64 KiB. Empty if it has none.
    instructions: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct File {
    #[serde(flatten)]
    listed: ListedFile,
    /// The verified local copy of a remote file.
    #[serde(skip_serializing_if = "Option::is_none")]
    local_path: Option<String>,
}

pub struct GetTemplate;
export_tool!(GetTemplate);

impl Tool for GetTemplate {
    const NAME: &str = "motion_get_template";
    const DESCRIPTION: &str = "Returns one catalogue entry with its files and its instructions. A remote entry's files are downloaded and verified. It creates no project; pass the id to motion_create_project for that.";
    const ANNOTATIONS: Annotations = Annotations::READS;
    type Input = Input;
    type Output = Output;
    type Error = Error;

    fn run(input: Input) -> Result<Output> {
        let found = motion_catalogue::find(&input.template_id)?;
        let (mut files, mut instructions) = (Vec::new(), Vec::new());
        for listed in &found.entry.files {
            let content = found.content(listed)?;
            if listed.path == INSTRUCTIONS {
                instructions = match &content {
                    Content::BuiltIn(bytes) => bytes.to_vec(),
                    Content::Cached { file, .. } => file.read(0, MAX_INSTRUCTION_BYTES)?,
                };
            }
            let local_path = if let Content::Cached { location, .. } = content { Some(location) } else { None };
            files.push(File { listed: listed.clone(), local_path });
        }
        let instructions = String::from_utf8_lossy(&instructions).trim_start_matches('\u{feff}').to_owned();
        Ok(Output { template: found.entry.summary, files, instructions, warning: found.warning })
    }
}
