//! `motionbox plugin add`.

use super::candidate::{Candidate, Place, read_key};
use super::pin::pin;
use super::registry::RegistryArgs;
use super::terms::{Terms, TermsArgs};
use crate::output::{confirm, say};
use anyhow::{Result, ensure};
use clap::Args;
use motionbox_registry::Places;
use motionbox_sandbox::Entry;
use serde_json::Value;
use std::path::PathBuf;

#[derive(Debug, Args)]
pub struct AddArgs {
    /// A component, a module built with the SDK, or oci://HOST/NAME:TAG
    component: PathBuf,
    #[command(flatten)]
    registry: RegistryArgs,
    /// For a component that is no motionbox tool, a function to make a tool of
    #[arg(long, value_name = "[TOOL=]FUNCTION")]
    function: Vec<String>,
    /// Require a cosign signature by this public key, now and on every update
    #[arg(long, value_name = "FILE", value_parser = read_key)]
    key: Option<String>,
    #[command(flatten)]
    terms: TermsArgs,
    /// Take the place of the tool that has its name
    #[arg(long)]
    replace: bool,
    /// Do not ask
    #[arg(long)]
    yes: bool,
}

pub async fn add(AddArgs { component, registry, function, key, terms, replace, yes }: AddArgs) -> Result<()> {
    let candidate = Candidate::load(&component, key.clone()).await?;
    if let Place::Registry(source) = &candidate.place {
        let signed = if key.is_some() { "signed by that key" } else { "with no signature checked; --key requires one" };
        say(format_args!("Pulled {}, {signed}.", source.digest))?;
    }
    let settled = candidate.choose(&function)?.into_iter().map(|tool| terms.settle(tool, Places::default()));
    let all = settled.collect::<Result<Vec<Terms>>>()?;
    for one in &all {
        say(format_args!("{}: {:?}\n{}", one.name(), one.tool.descriptor.description, one.powers().join("\n")))?;
        one.check(&candidate.inspection.interfaces.imports)?;
    }
    let may_replace = |old: &Value| {
        let name = Entry::name_in(old).unwrap_or_default().escape_debug();
        ensure!(replace, "the registry already lists {name}; pass --replace");
        ensure!(
            key.is_some() || old["source"]["key"].is_null(),
            "{name} must be signed; pass --key, or remove it first"
        );
        Ok(())
    };
    let path = std::path::absolute(&registry.registry)?;
    let agree = || if yes { Ok(()) } else { confirm(format_args!("Add it to {}?", path.display()), "added") };
    pin(&registry, (&candidate, &all), may_replace, agree)?;
    let names = Vec::from_iter(all.iter().map(Terms::name)).join(", ");
    Ok(say(format_args!("Added {names}. Serve it with: motionbox serve --registry {path:?}"))?)
}
