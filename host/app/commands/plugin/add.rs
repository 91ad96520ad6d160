//! `motionbox plugin add`.

use super::inspect::examine;
use super::registry::{RegistryArgs, powers, take, tools};
use crate::data_folder::{cache_folder, resolved};
use crate::output::{confirm, say};
use crate::toolbox::COMPONENT_CACHE;
use crate::user_file;
use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use motionbox_files::Folder;
use motionbox_model::sha256;
use motionbox_registry::{Grants, Places};
use motionbox_sandbox::Entry;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

#[derive(Debug, Args)]
pub struct AddArgs {
    /// A component, or a module built with the SDK
    component: PathBuf,
    #[command(flatten)]
    registry: RegistryArgs,
    /// The folder for a label that it asks for
    #[arg(long, value_name = "LABEL=DIR", value_parser = pair)]
    folder: Vec<(String, String)>,
    /// The program for a label that it asks for [default: the label, found on PATH]
    #[arg(long, value_name = "LABEL=PATH", value_parser = pair)]
    program: Vec<(String, String)>,
    /// The server for a label that it asks for
    #[arg(long, value_name = "LABEL=URL", value_parser = pair)]
    endpoint: Vec<(String, String)>,
    /// Grants in place of those that it asks for
    #[arg(long, value_name = "JSON", value_parser = |text: &str| text.parse::<Value>())]
    grants: Option<Value>,
    /// Limits in place of those that it asks for
    #[arg(long, value_name = "JSON", value_parser = |text: &str| text.parse::<Value>())]
    limits: Option<Value>,
    /// Take the place of the tool that has its name
    #[arg(long)]
    replace: bool,
    /// Do not ask
    #[arg(long)]
    yes: bool,
}

fn pair(text: &str) -> Result<(String, String)> {
    text.split_once('=').map(|(label, place)| (label.to_owned(), place.to_owned())).context("it has no =")
}

pub async fn add(args: AddArgs) -> Result<()> {
    let bytes = Entry::read_component(&args.component)?;
    // With the cache, the server's first call does not compile it again.
    let (component, found) = examine(&args.component, &bytes, cache_folder(COMPONENT_CACHE)).await?;
    let (asked, limits) = (args.grants.clone().unwrap_or(found.grants), args.limits.clone().unwrap_or(found.limits));
    let grants: Grants = serde_json::from_value(asked.clone()).context("its grants are malformed")?;
    let (name, places) = (found.descriptor.name.escape_debug().to_string(), args.places(&grants)?);
    let powers = powers(&grants, &serde_json::from_value(limits.clone()).context("its limits are malformed")?, &places);
    say(format_args!("{name}: {:?}\n{powers}", found.descriptor.description))?;
    let ungranted = grants.ungranted(&found.imports).join(", ");
    ensure!(ungranted.is_empty(), "{name} also imports {ungranted}, which that does not grant; see --grants");
    let folders = grants
        .folders
        .keys()
        .filter(|label| !places.folders.contains_key(*label))
        .map(|label| format!("--folder {label:?}=DIR"));
    let endpoints = grants
        .http
        .iter()
        .filter(|label| !places.endpoints.contains_key(*label))
        .map(|label| format!("--endpoint {label:?}=URL"));
    let missing: Vec<String> = folders.chain(endpoints).collect();
    ensure!(missing.is_empty(), "{name} needs {}", missing.join(" "));

    let registry = resolved(&args.registry.registry).context("the registry has no path")?;
    let home = registry.parent().context("the registry is not a file")?;
    let item = |file: &Path, bytes: &[u8]| {
        let file = file.strip_prefix(home).unwrap_or(file).to_string_lossy();
        json!({ "component": file, "sha256": sha256(bytes), "descriptor": found.descriptor, "labels": places, "grants": asked, "limits": limits })
    };
    let with = |item: Value| {
        let mut document = if registry.exists() { args.registry.read()? } else { json!({ "tools": [] }) };
        ensure!(!take(&mut document, &name) || args.replace, "the registry already lists {name}; pass --replace");
        tools(&mut document).push(item);
        Ok(document)
    };
    let mut item_to_keep = item(&args.component.canonicalize()?, &bytes);
    let mut trial = item_to_keep.clone();
    // The registry's folder may not exist yet.
    trial["component"] = args.component.canonicalize()?.to_string_lossy().into();
    if let Some(Entry { tool: Err(error), .. }) = args.registry.admit(&with(trial)?)?.pop() {
        bail!("{name} is refused: {error:#}");
    }
    if !args.yes {
        confirm(format_args!("Add it to {}?", registry.display()), "added")?;
    }
    if component != bytes {
        let file = home.join(format!("{name}.component.wasm"));
        user_file::replace(&file, &component)?;
        item_to_keep = item(&file, &component);
    }
    // Read again, since the question may have waited long.
    args.registry.write(&with(item_to_keep)?)?;
    Ok(say(format_args!("Added {name}. Serve it with: motionbox serve --registry {registry:?}"))?)
}

impl AddArgs {
    fn places(&self, grants: &Grants) -> Result<Places> {
        let mut places = Places::default();
        for (label, path) in &self.folder {
            ensure!(grants.folders.contains_key(label), "it asks for no folder {label:?}");
            places.folders.insert(label.clone(), Folder::at(path.as_ref())?.path().to_owned());
        }
        for (label, url) in &self.endpoint {
            ensure!(grants.http.contains(label), "it asks for no endpoint {label:?}");
            places.endpoints.insert(label.clone(), url.clone());
        }
        if let Some((label, _)) = self.program.iter().find(|(label, _)| !grants.programs.contains_key(label)) {
            bail!("it asks for no program {label:?}");
        }
        for label in grants.programs.keys() {
            let named = self.program.iter().rfind(|(own, _)| own == label).map_or(label, |(_, path)| path);
            let found = which::which(named)
                .with_context(|| format!("{named:?} was not found; pass --program {label:?}=PATH"))?;
            places.programs.insert(label.clone(), std::path::absolute(found)?);
        }
        Ok(places)
    }
}
