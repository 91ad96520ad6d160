//! `motionbox plugin`.

mod add;
mod inspect;
mod registry;
mod scaffold;

use anyhow::Result;
use clap::Subcommand;
use registry::RegistryArgs;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Debug, Subcommand)]
pub enum PluginCommand {
    /// Start a Rust tool in a new folder, with its own copy of the SDK and the WIT
    New {
        dir: PathBuf,
        /// The tool's name [default: the folder's]
        #[arg(long)]
        name: Option<String>,
    },
    /// Print a component's SHA-256, imports, descriptor and what it asks for, as JSON
    Inspect {
        /// A component, a module built with the SDK, or the name of a built-in tool
        component: PathBuf,
    },
    /// Show what a component asks for and, if you agree, pin it in a registry
    Add(Box<add::AddArgs>),
    /// Take a tool out of a registry. Its file stays
    Remove {
        name: String,
        #[command(flatten)]
        registry: RegistryArgs,
    },
    /// Show a registry's tools, what each may do, and why any is refused
    List(RegistryArgs),
}

pub async fn run(command: PluginCommand) -> Result<ExitCode> {
    match command {
        PluginCommand::New { dir, name } => scaffold::new(&dir, name)?,
        PluginCommand::Inspect { component } => inspect::inspect(&component).await?,
        PluginCommand::Add(args) => add::add(*args).await?,
        PluginCommand::Remove { name, registry } => registry.remove(&name)?,
        PluginCommand::List(registry) => return registry.list(),
    }
    Ok(ExitCode::SUCCESS)
}
