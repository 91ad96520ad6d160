//! `om_new`.

use motionbox_sdk::process::Value;
use motionbox_sdk::{Annotations, HostError, Tool, ToolError, export_tool, files};
use om_common::{FilmPath, Om, Ran, Result, failure, path_error, result_of, succeeded};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    #[expect(dead_code, reason = "the host opens it")]
    path: FilmPath,
    /// One of om_templates. Default blank.
    template: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// Absolute.
    path: String,
    template: String,
    #[serde(flatten)]
    ran: Ran,
}

#[derive(Deserialize)]
struct Answer {
    path: String,
}

pub struct New;
export_tool!(New);

impl Tool for New {
    const NAME: &str = "om_new";
    const DESCRIPTION: &str = "Starts a film from a template, in a new folder or one without an index.html. It never overwrites a film. Edit the folder's files yourself, and show them with om_studio_start.";
    const ANNOTATIONS: Annotations = Annotations::ADDS;
    type Input = Input;
    type Output = Output;
    type Error = ToolError;

    fn run(Input { template, .. }: Input) -> Result<Output> {
        let (folder, place);
        let target = match files::argument_folder(FilmPath::POINTER) {
            Err(HostError::NotFound(_)) => {
                place = files::argument_destination(FilmPath::POINTER).map_err(path_error)?;
                Value::Destination(&place)
            }
            found => {
                folder = found.map_err(path_error)?;
                if folder.stat("index.html")?.is_some() {
                    let message = format!(
                        "{} already has an index.html. Edit that film, or name another folder.",
                        folder.location()
                    );
                    return Err(ToolError::new("FILM_EXISTS", message));
                }
                Value::Folder(&folder)
            }
        };
        // om joins the name to a path unchecked.
        if let Some(name) = &template {
            let (known, _) = om_common::templates()?;
            if !known.contains(name) {
                return Err(ToolError::new(
                    "TEMPLATE_NOT_FOUND",
                    format!("there is no such template. Use one of {}.", known.join(", ")),
                ));
            }
        }
        let template = template.unwrap_or_else(|| "blank".into());
        let output =
            succeeded(Om::new("new").argument(target).flag("--template", Value::Text(template.clone())).run(60)?)?;
        let answer = result_of(&output, |prose| {
            Some(Answer { path: prose.lines().find_map(|line| line.strip_prefix("created "))?.to_owned() })
        });
        let Answer { path } = answer.ok_or_else(|| failure("OM_FAILED", "om did not say what it created.", &output))?;
        Ok(Output { path, template, ran: Ran::of(&output) })
    }
}
