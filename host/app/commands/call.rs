//! `motionbox call`.

use crate::args::ServerArgs;
use crate::output::say;
use crate::toolbox::{self, Lifetime};
use anyhow::Result;
use motionbox_sandbox::parse_arguments;
use std::process::ExitCode;

pub async fn call(server: &ServerArgs, tool: &str, arguments: &str) -> Result<ExitCode> {
    let toolbox = toolbox::build(server, None, Lifetime::OneCall)?.0;
    let text = if arguments == "-" { std::io::read_to_string(std::io::stdin())? } else { arguments.to_owned() };
    let outcome = match parse_arguments(&motionbox_film::decode(text.as_bytes()).0) {
        Ok(arguments) => toolbox.call(tool, arguments, drop).await.map(|reply| reply.value),
        Err(failure) => Err(failure),
    };
    let status = if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    say(format_args!("{:#}", outcome.unwrap_or_else(|failure| failure.to_reply())))?;
    Ok(status)
}
