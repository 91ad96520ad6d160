//! `om_studio_stop`.

use motionbox_sdk::{Annotations, HostError, Tool, ToolError, export_tool, process};
use om_common::{OnlyPath, PROGRAM, Ran, Result};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// False if this server had none running.
    stopped: bool,
    #[serde(flatten)]
    ran: Ran,
}

pub struct StudioStop;
export_tool!(StudioStop);

impl Tool for StudioStop {
    const NAME: &str = "om_studio_stop";
    const DESCRIPTION: &str = "Stops the Studio that om_studio_start began for this film on this connection, and no other. Comments are kept.";
    const ANNOTATIONS: Annotations = Annotations::ADDS;
    type Input = OnlyPath;
    type Output = Output;
    type Error = ToolError;

    fn run(input: OnlyPath) -> Result<Output> {
        let key = input.path.open()?.key("studio");
        let stop = || Ok((process::poll(PROGRAM, &key)?.running, process::stop(PROGRAM, &key)?));
        match stop() {
            Ok((stopped, output)) => Ok(Output { stopped, ran: Ran::of(&output) }),
            Err(HostError::NotFound(_)) => Ok(Output { stopped: false, ran: Ran::default() }),
            Err(error) => Err(error.into()),
        }
    }
}
