//! `motionbox plugin update`.

use super::candidate::{Candidate, Chosen, find, read_key};
use super::pin::{asked_by, pin};
use super::registry::{RegistryArgs, tools};
use super::terms::{TermsArgs, powers};
use crate::output::{confirm, fail, say};
use anyhow::{Context, Result, ensure};
use clap::Args;
use motionbox_registry::{Descriptor, Pinned};
use motionbox_sandbox::Entry;
use serde::Deserialize;
use serde_json::Value;
use std::process::ExitCode;

#[derive(Debug, Args)]
pub struct UpdateArgs {
    /// The tools to update [default: all that came from an OCI registry]
    names: Vec<String>,
    #[command(flatten)]
    registry: RegistryArgs,
    /// The public key to require from now on, in place of any earlier one
    #[arg(long, value_name = "FILE", value_parser = read_key, requires = "names")]
    key: Option<String>,
    #[command(flatten)]
    terms: TermsArgs,
    /// Do not ask, even if it asks for more
    #[arg(long)]
    yes: bool,
}

pub async fn update(args: UpdateArgs) -> Result<ExitCode> {
    let mut listed = std::mem::take(tools(&mut args.registry.read()?));
    listed.retain(|item| item["source"].is_object());
    let is_named = |item: &Value, name: &String| Entry::name_in(item) == Some(name);
    if let Some(name) = args.names.iter().find(|name| !listed.iter().any(|item| is_named(item, name))) {
        anyhow::bail!("the registry lists no tool {name:?} that came from an OCI registry");
    }
    if listed.is_empty() {
        say("No tool came from an OCI registry.")?;
    }
    let mut status = ExitCode::SUCCESS;
    for item in listed.iter().filter(|item| args.names.is_empty() || args.names.iter().any(|name| is_named(item, name)))
    {
        let name = Entry::name_in(item).unwrap_or_default().escape_debug().to_string();
        if let Err(error) = update_one(&args, &name, item).await {
            fail(&error.context(format!("{name} stays as it was")));
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}

/// The tool that takes the old one's place, with the operator's own name, words and grants where they still apply.
fn successor(candidate: &Candidate, old: &Pinned, item: &Value) -> Result<Chosen> {
    // An interface's version may have gone up.
    let exact = candidate.choose(old.function.as_slice());
    let bare = old.function.as_ref().and_then(|path| Some(path.split_once('#')?.1.to_owned()));
    let mut new = if bare.is_some() { exact.or_else(|_| candidate.choose(bare.as_slice())) } else { exact }?.remove(0);
    if old.source.as_ref().is_some_and(|source| source.asked == asked_by(&new)) {
        [new.grants, new.limits] =
            ["grants", "limits"].map(|key| item.get(key).cloned().unwrap_or(Value::Object(Default::default())));
    }
    let Descriptor { name, description, annotations, .. } = old.descriptor.clone();
    if new.function.is_some() {
        new.descriptor = Descriptor { name, description, annotations, ..new.descriptor };
    } else {
        new.descriptor.name = name;
    }
    Ok(new)
}

async fn update_one(args: &UpdateArgs, name: &str, item: &Value) -> Result<()> {
    let old = Pinned::deserialize(item)?;
    let source = old.source.as_ref().context("it has no source")?;
    let key = args.key.clone().or(source.key.clone());
    let found = find(&source.reference, key.as_deref())?;
    if found.digest == source.digest && key == source.key {
        return Ok(say(format_args!("{name} is up to date."))?);
    }
    let signed = if key.is_some() { ", signed by its key" } else { "" };
    say(format_args!("{name}: {} becomes {}{signed}", source.digest, found.digest))?;
    let candidate = Candidate::pull(found, &source.reference, key).await?;
    let new = args.terms.settle(successor(&candidate, &old, item)?, old.labels.clone())?;
    let lines = |mut powers: Vec<String>, Descriptor { description, annotations, .. }: &Descriptor| {
        powers.remove(0);
        powers.push(format!("It tells the model {description:?}, with the hints {}", Value::from(annotations.clone())));
        Vec::from_iter(powers.iter().map(|line| line.trim_start_matches([' ', '-']).to_owned()))
    };
    let before = lines(powers(&old.grants, &old.limits, &old.labels), &old.descriptor);
    let after = lines(new.powers(), &new.tool.descriptor);
    before.iter().filter(|line| !after.contains(line)).try_for_each(|line| say(format_args!("  no longer: {line}")))?;
    after.iter().filter(|line| !before.contains(line)).try_for_each(|line| say(format_args!("  NEW: {line}")))?;
    if before == after {
        say("  Its grants, limits and description stay the same.")?;
    }
    new.check(&candidate.inspection.interfaces.imports)?;
    let is_as_read = |listed: &Value| {
        ensure!(listed == item, "its entry has changed meanwhile");
        Ok(())
    };
    let agree = || if args.yes { Ok(()) } else { confirm("Update it?", "updated") };
    pin(&args.registry, (&candidate, &[new]), is_as_read, agree)?;
    Ok(say(format_args!("Updated {name}."))?)
}
