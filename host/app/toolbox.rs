//! From the command line to a [`Toolbox`]: the profile's tools, the operator's, and what they may reach.

use crate::cli::ServerArgs;
use crate::data_folder::{CATALOGUE, DataFolder, PROJECTS, cache_folder};
use anyhow::{Context, Result, ensure};
use motionbox_engine::Settings;
use motionbox_files::{Folder, Lock, OpenFile};
use motionbox_registry::{Descriptor, Listed, Profiles, Release};
use motionbox_sandbox::{Environment, Labels, PreviewOptions, Services, Tool, Toolbox, read_operator_registry};
use motionbox_studio::Studio;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// By tool name.
pub const COMPONENTS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/components.rs"));

/// Whether the process lives long enough for a URL to be of use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    Connection,
    OneCall,
}

pub struct App {
    pub settings: Settings,
    pub studio: Option<Studio>,
}

impl Services for App {
    fn start_export(&self, job: &Folder, alive: Lock, copy: Option<&Path>) -> std::io::Result<()> {
        motionbox_export::launch(&self.settings, job, alive, copy)
    }

    fn preview_url(&self, film: &Folder, options: PreviewOptions) -> Option<String> {
        self.studio.as_ref()?.preview_url(film, &options.title, &options.entry, options.embedded)
    }

    fn is_previewed(&self, film: &Folder) -> bool {
        motionbox_studio::is_previewed(film)
    }

    fn download_url(&self, file: &OpenFile, name: &str) -> Option<String> {
        self.studio.as_ref()?.download_url(file, name)
    }
}

pub fn build(args: &ServerArgs, lifetime: Lifetime) -> Result<Toolbox> {
    let (listed, workspaces, settings) =
        (profile_tools(&args.profile)?, workspaces(&args.workspace)?, args.engine.settings()?);
    let pinned = args.registry.as_deref().map(|path| {
        read_operator_registry(path).with_context(|| format!("cannot read the registry {}", path.display()))
    });
    let pinned = pinned.transpose()?.unwrap_or_default();
    let data = DataFolder::open(&args.data)?.0;
    let labels = Arc::new(Labels {
        folders: [PROJECTS, CATALOGUE].map(|name| (name.to_owned(), data.path().join(name))).into(),
        endpoints: args.catalog.iter().map(|url| (CATALOGUE.to_owned(), url.clone())).collect(),
        ..Labels::default()
    });
    let mut tools = built_in(listed, &labels)?;
    for entry in pinned {
        let unique = entry.and_then(|tool| {
            let name = &tool.descriptor.name;
            ensure!(tools.iter().all(|other| other.descriptor.name != *name), "{name}: another tool has that name");
            Ok(tool)
        });
        tools.extend(unique.inspect_err(|error| eprintln!("motionbox: left out {error:#}")));
    }
    let health = json!({
        "name": "motionbox",
        "version": env!("CARGO_PKG_VERSION"),
        "apiProtocol": Release::built_in().api_protocol,
        "channel": args.data.channel.name(),
        "tools": tools.iter().map(|tool| &tool.descriptor.name).collect::<Vec<_>>(),
    });
    let studio = (lifetime == Lifetime::Connection)
        .then(|| Studio::new(tokio::runtime::Handle::current(), health, settings.clone()));
    let services = Box::new(App { settings: settings.clone(), studio });
    let mut protected = vec![data.path().join(PROJECTS), data.path().join(CATALOGUE)];
    protected.extend(settings.package_cache.clone());
    Ok(Toolbox::new(
        tools,
        Environment { workspaces, protected, cache: cache_folder("components"), engine: settings, services },
    ))
}

fn profile_tools(names: &[String]) -> Result<Vec<Listed>> {
    let (profiles, default) = (Profiles::built_in().profiles, [Release::built_in().default_profile]);
    let names = if names.is_empty() { &default } else { names };
    if let Some(name) = names.iter().find(|name| !profiles.contains_key(*name)) {
        anyhow::bail!("there is no profile {name:?}; there is {}", profiles.into_keys().collect::<Vec<_>>().join(", "));
    }
    Ok(profiles.into_iter().filter(|(name, _)| names.contains(name)).flat_map(|(_, tools)| tools).collect())
}

fn built_in(listed: Vec<Listed>, labels: &Arc<Labels>) -> Result<Vec<Tool>> {
    let mut descriptors: Vec<Descriptor> = serde_json::from_str(include_str!("../../shared/tool-descriptions.json"))?;
    let tool = |Listed { name, grants, limits }| {
        let index = descriptors.iter().position(|descriptor| descriptor.name == name);
        let descriptor =
            descriptors.swap_remove(index.with_context(|| format!("{name} has no description; run `make generate`"))?);
        let (_, component) =
            COMPONENTS.iter().find(|(built, _)| *built == name).expect("build.rs embeds every listed tool");
        Ok(Tool { descriptor, grants, limits, labels: Arc::clone(labels), component: (*component).into() })
    };
    listed.into_iter().map(tool).collect()
}

fn workspaces(named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if !named.is_empty() {
        return named.iter().map(|path| Ok(Folder::at(path).context("--workspace")?.path().to_owned())).collect();
    }
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let is_too_wide =
        |start: &PathBuf| start.parent().is_none() || home.as_ref().is_some_and(|home| home.starts_with(start));
    Ok(Path::new(".").canonicalize().ok().filter(|start| !is_too_wide(start)).into_iter().collect())
}
