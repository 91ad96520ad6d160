//! The `motionbox` command: it parses the command line, and wires the other crates together.

mod args;
mod catalog;
mod cli;
mod commands;
mod data_folder;
mod home;
mod mcp;
mod output;
mod site;
mod skills;
mod tool_list;
mod toolbox;
mod user_file;

use anyhow::Result;
use clap::Parser;
use cli::{Cli, Command, PackagesCommand};
use std::process::ExitCode;
use tracing_subscriber::filter::LevelFilter;

/// Their callers expect 1 for any failure, wrong usage included.
const OM_COMMANDS: [&str; 12] =
    ["new", "templates", "studio", "inbox", "look", "done", "reopen", "cancel", "check", "qa", "render", "share"];

fn main() -> ExitCode {
    let command = match Cli::try_parse() {
        Ok(cli) => cli.command,
        Err(error)
            if error.use_stderr()
                && std::env::args_os().nth(1).is_some_and(|name| OM_COMMANDS.iter().any(|own| name == *own)) =>
        {
            let _ = error.print();
            return ExitCode::FAILURE;
        }
        Err(error) => error.exit(),
    };
    // A worker's stderr is its job's log.
    let usual = if matches!(command, Command::ExportWorker { .. }) { LevelFilter::INFO } else { LevelFilter::OFF };
    let level = std::env::var("MOTIONBOX_LOG").ok().and_then(|name| name.parse().ok()).unwrap_or(usual);
    tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).log_internal_errors(false).init();
    run(command).unwrap_or_else(|error| {
        output::fail(&error);
        ExitCode::FAILURE
    })
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Serve(server) => block_on(mcp::serve(&server))?,
        Command::Call { tool, arguments, server } => return block_on(commands::call::call(&server, &tool, &arguments)),
        Command::Connect(connect) => commands::connect::connect(&connect)?,
        Command::Render(render) => return commands::render::render(&render),
        Command::Check(check) => return commands::check::check(&check),
        Command::Look(look) => commands::look::look(look)?,
        Command::New(new) => commands::templates::new(&new)?,
        Command::Add(add) => commands::add::add(&add)?,
        Command::Capture(capture) => commands::capture::capture(&capture)?,
        Command::Templates { json } => commands::templates::list(json)?,
        Command::Studio(studio) => block_on(commands::studio::studio(studio))?,
        Command::Inbox(inbox) => return commands::inbox::inbox(&inbox),
        Command::Done(answer) => commands::inbox::done(answer)?,
        Command::Reopen(answer) => commands::inbox::reopen(answer)?,
        Command::Cancel(answer) => commands::inbox::cancel(answer)?,
        Command::Share(share) => commands::share::share(&share)?,
        Command::Transcribe(args) => commands::transcribe::transcribe(&args)?,
        Command::Qa(qa) => commands::qa::qa(&qa)?,
        Command::Packages(PackagesCommand::Fetch(film)) => commands::packages::fetch(&film)?,
        Command::Setup(setup) => return commands::setup::setup(&setup),
        Command::Doctor { data, engine } => return commands::doctor::doctor(&data, &engine.settings()?),
        Command::Plugin(command) => return block_on(commands::plugin::run(command)),
        Command::Du(data) => commands::storage::usage(&data)?,
        Command::Gc(data) => return commands::storage::collect_garbage(&data),
        Command::Remove { project, yes, data } => commands::storage::remove(&data, &project, yes)?,
        Command::ExportWorker { job, launching, copy } => {
            motionbox_jobs::work(&job, &serde_json::from_str(&launching)?, copy.as_deref())?
        }
        Command::ClusterTask { plan, attempt, task } => motionbox_jobs::run_cluster_task(&plan, attempt, &task)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let result = runtime.block_on(work);
    // A read of stdin, or a call that was cut off, may still be blocked. The store survives an exit at any point.
    runtime.shutdown_background();
    result
}
