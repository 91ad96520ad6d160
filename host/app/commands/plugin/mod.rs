//! `motionbox plugin`.

mod add;
mod candidate;
mod inspect;
mod pin;
mod registry;
mod scaffold;
mod terms;
mod test;
mod update;

use anyhow::Result;
use clap::Subcommand;
use registry::RegistryArgs;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Debug, Subcommand)]
pub enum PluginCommand {
    /// Start a tool in a new folder, with its own copy of the WIT
    New {
        dir: PathBuf,
        /// The tool's name [default: the folder's]
        #[arg(long)]
        name: Option<String>,
        #[arg(long, value_enum, default_value = "rust")]
        lang: scaffold::Language,
    },
    /// Print a component's SHA-256, imports, descriptor and what it asks for, as JSON
    Inspect {
        /// A component, a module built with the SDK, oci://HOST/NAME:TAG, or the name of a built-in tool
        component: PathBuf,
    },
    /// Show what a component asks for and, if you agree, pin it in a registry
    Add(Box<add::AddArgs>),
    /// Show what has changed under the tags of pulled tools and, if you agree, pin that
    Update(Box<update::UpdateArgs>),
    /// Run a tool's cases under the grants that it asks for
    Test(Box<test::TestArgs>),
    /// Push a component to an OCI registry, with Docker's credentials
    Publish {
        /// A component, or a module built with the SDK
        component: PathBuf,
        /// oci://HOST/NAME:TAG
        reference: motionbox_oci::Reference,
    },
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
        PluginCommand::New { dir, name, lang } => scaffold::new(&dir, name, lang)?,
        PluginCommand::Update(args) => return update::update(*args).await,
        PluginCommand::Test(args) => return test::test(*args).await,
        PluginCommand::Publish { component, reference } => inspect::publish(&component, &reference).await?,
        PluginCommand::Inspect { component } => inspect::inspect(&component).await?,
        PluginCommand::Add(args) => add::add(*args).await?,
        PluginCommand::Remove { name, registry } => registry.remove(&name)?,
        PluginCommand::List(registry) => return registry.list(),
    }
    Ok(ExitCode::SUCCESS)
}
