//! From the command line to a [`Toolbox`]: the profile's tools, the operator's, and what they may reach.

use crate::args::{CLUSTER_CACHE, ServerArgs};
use crate::catalog::Catalog;
use crate::commands::templates::TEMPLATES;
use crate::data_folder::{CATALOGUE, DataFolder, MARKER, PROJECTS, cache_folder, resolved};
use crate::home::Home;
use anyhow::{Context, Result};
use motionbox_engine::Settings;
use motionbox_files::{Folder, Lock, OpenFile};
use motionbox_jobs::Launching;
use motionbox_model::Code;
use motionbox_registry::{Descriptor, Limits, Listed, Profiles, Release, is_listed};
use motionbox_sandbox::{
    Audit, Component, Environment, Labels, PreviewOptions, Program, Reach, RegistryFile, Reserved, Services, Tool,
    Toolbox,
};
use motionbox_studio::{CallTool, Setup, Studio};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};

/// By tool name.
pub const COMPONENTS: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/components.rs"));

pub const COMPONENT_CACHE: &str = "components";

/// Whether the process lives long enough for a URL to be of use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lifetime {
    Connection,
    OneCall,
}

pub struct App {
    pub launching: Launching,
    pub studio: Option<Arc<Studio>>,
    /// The data folder's.
    pub projects: Option<PathBuf>,
}

impl Services for App {
    fn start_export(&self, job: &Folder, alive: Lock, copy: Option<&Path>) -> std::io::Result<()> {
        self.launching.launch(job, alive, copy)
    }

    fn preview_url(&self, film: &Folder, options: PreviewOptions) -> Option<String> {
        self.studio.as_ref()?.preview_url(film, &options.title, &options.entry, options.embedded)
    }

    fn is_previewed(&self, film: &Folder) -> bool {
        motionbox_studio::is_previewed(film)
    }

    fn tell_preview(&self, film: &Folder, notice: Option<Value>) {
        self.studio.as_ref().inspect(|studio| studio.tell(film, notice));
    }

    fn is_project_film(&self, path: &Path) -> bool {
        path.ends_with("film") && path.is_dir() && path.ancestors().nth(2) == self.projects.as_deref()
    }

    fn download_url(&self, file: &OpenFile, name: &str) -> Option<String> {
        self.studio.as_ref()?.download_url(file, name)
    }
}

/// `home` takes the place of the data folder that `args` names.
pub fn build(
    args: &ServerArgs,
    home: Option<&Home>,
    lifetime: Lifetime,
) -> Result<(Arc<Toolbox>, Option<Arc<Studio>>)> {
    let (listed, workspaces, settings) = (profile_tools(&args.profile)?, workspaces(args)?, args.engine.settings()?);
    let data = home.map_or_else(|| DataFolder::open(&args.data), |home| Ok(DataFolder(home.data.0.clone())))?;
    let store = home.map_or_else(|| data.store(), Home::store)?;
    let (data, outside) = (data.0, home.and_then(|home| Some((home.outside_film.as_ref()?, &home.project))));
    let folders = [PROJECTS, CATALOGUE].map(|name| (name.to_owned(), data.path().join(name)));
    let (catalogue_url, catalogue_folder) = match args.catalog.clone() {
        Some(Catalog::Url(url)) => (Some((CATALOGUE.to_owned(), url)), None),
        Some(Catalog::Folder(path)) => (None, Some(("catalogue-folder".to_owned(), path))),
        None => (None, None),
    };
    let labels = Arc::new(Labels {
        folders: folders
            .into_iter()
            .chain(outside.map(|(film, _)| ("outside-film".to_owned(), film.path().to_owned())))
            .chain(catalogue_folder)
            .collect(),
        endpoints: catalogue_url.into_iter().collect(),
        programs: [("om".to_owned(), om(args, &settings, [&workspaces[..], &[data.path().join(PROJECTS)]].concat())?)]
            .into(),
        ..Labels::default()
    });
    let reserved = reserved(data.path(), &settings);
    let (tools, registry) = tools(args, listed, &labels, &reserved)?;
    let launching = Launching { settings: settings.clone(), backend: args.cluster.backend()? };
    let is_within = |path: &Path, folders: &[PathBuf]| folders.iter().any(|folder| path.starts_with(folder));
    let allowed =
        |path: &Path| resolved(path).filter(|real| is_within(real, &workspaces) && !is_within(real, &reserved.paths));
    // A job that is not taken over ends as one whose worker was lost.
    let _ = launching.resume(&store, allowed);
    let health = json!({
        "name": "motionbox",
        "version": env!("CARGO_PKG_VERSION"),
        "apiProtocol": Release::built_in().api_protocol,
        "channel": args.data.channel.name(),
        "tools": tools.iter().map(|tool| &tool.descriptor.name).collect::<Vec<_>>(),
    });
    // The Studio calls the tools, which in turn ask it for URLs.
    let own = Arc::new(OnceLock::new());
    let (folder_project, call_tool) = (outside.map(|(_, id)| id.clone()), caller(Arc::clone(&own)));
    let setup = Setup { health, settings: settings.clone(), store, folder_project, call_tool, templates: &TEMPLATES };
    let studio =
        (lifetime == Lifetime::Connection).then(|| Arc::new(Studio::new(tokio::runtime::Handle::current(), setup)));
    let services = Box::new(App { launching, studio: studio.clone(), projects: Some(data.path().join(PROJECTS)) });
    let (protected, audit) = (reserved.paths, Some(Audit::in_folder(data.path())));
    let environment = Environment {
        workspaces,
        protected,
        cache: cache_folder(COMPONENT_CACHE),
        audit,
        engine: settings,
        max_wait_seconds: args.max_wait_seconds,
        services,
    };
    let toolbox = Arc::new(Toolbox::new(tools, registry, environment));
    own.get_or_init(|| Arc::downgrade(&toolbox));
    Ok((toolbox, studio))
}

/// The profile's tools, and then those of the operator's registry.
pub fn tools(
    args: &ServerArgs,
    listed: Vec<Listed>,
    labels: &Arc<Labels>,
    reserved: &Reserved,
) -> Result<(Vec<Tool>, Option<RegistryFile>)> {
    let open = |path: &PathBuf| RegistryFile::new(path, reserved.clone(), cache_folder(COMPONENT_CACHE));
    let (mut tools, mut registry) = (built_in(listed, labels)?, args.registry.as_ref().map(open).transpose()?);
    tools.extend(registry.as_mut().map(RegistryFile::load).transpose()?.unwrap_or_default());
    Ok((tools, registry))
}

/// What no operator's tool may take or change, whichever profile is served.
pub fn reserved(data: &Path, settings: &Settings) -> Reserved {
    let Audit { current, previous } = Audit::in_folder(data);
    let stored = [PROJECTS, CATALOGUE, MARKER].map(|name| data.join(name)).into_iter().chain([current, previous]);
    let others = [
        settings.package_cache.clone(),
        settings.render_cache.clone(),
        settings.browser.browser_cache.clone(),
        settings.speech.0.clone(),
        cache_folder(COMPONENT_CACHE),
        cache_folder(CLUSTER_CACHE),
        std::env::current_exe().ok(),
    ];
    Reserved {
        names: COMPONENTS.iter().map(|(name, _)| (*name).to_owned()).collect(),
        paths: stored.chain(others.iter().flatten().filter_map(|path| resolved(path))).collect(),
    }
}

fn caller(toolbox: Arc<OnceLock<Weak<Toolbox>>>) -> CallTool {
    Box::new(move |tool, arguments| {
        let toolbox = toolbox.get().and_then(Weak::upgrade);
        Box::pin(async move {
            let closing = || Code::ToolFailed.with("the server is closing.");
            let reply = toolbox.ok_or_else(closing)?.call(tool, arguments, drop).await;
            reply.map(|reply| reply.value)
        })
    })
}

/// What the `om_*` tools run. motionbox's own commands read the server's settings from their environment.
/// They are the server's own code and confine their own children. Another program may write only to `films`.
fn om(args: &ServerArgs, settings: &Settings, films: Vec<PathBuf>) -> Result<Program> {
    let path = match args.om.as_deref() {
        Some(path) if path.components().count() > 1 => std::path::absolute(path)?,
        Some(name) => name.to_owned(),
        None => std::env::current_exe()?,
    };
    let listed = Profiles::built_in().om_environment;
    let has_cluster = args.om.is_none() && args.cluster.cluster.is_some();
    let is_kept = |name: &str| {
        is_listed(&listed, name) || (has_cluster && ["SLURM_", "SBATCH_"].iter().any(|start| name.starts_with(start)))
    };
    let kept = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_kept));
    let Value::Object(mut own) = serde_json::to_value(settings)? else { unreachable!("settings are a struct") };
    own.extend(json!(args.cluster.backend()?).as_object().filter(|_| has_cluster).cloned().unwrap_or_default());
    own.insert("claim_owner".into(), std::process::id().into());
    let own = own.iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| {
        (
            format!("MOTIONBOX_{}", name.to_uppercase()).into(),
            value.as_str().map_or(value.to_string(), str::to_owned).into(),
        )
    });
    let browser = settings.browser.chromium.iter().map(|path| ("OM_CHROME".into(), path.into()));
    Ok(Program {
        path,
        environment: browser
            .chain(kept)
            .chain(own)
            .chain([(crate::output::JSON_VARIABLE.into(), "1".into())])
            .collect(),
        takes_flags_last: true,
        // Its browser shares memory, and maps users for its own sandbox.
        writable: films.into_iter().chain(["/dev/shm".into(), "/proc".into()]).collect(),
        reach: if args.om.is_none() || args.unconfined_om { Reach::All } else { Reach::ReadsAll },
    })
}

pub fn profile_tools(names: &[String]) -> Result<Vec<Listed>> {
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
        // They keep films of any size, under the limits of their own contract.
        let limits = Limits { disk_bytes: u64::MAX, ..limits };
        let tool = Tool::new(descriptor, Component::Checked((*component).into()));
        Ok(Tool { grants, limits, labels: Arc::clone(labels), is_built_in: true, ..tool })
    };
    listed.into_iter().map(tool).collect()
}

fn workspaces(ServerArgs { workspace: named, default_workspace, .. }: &ServerArgs) -> Result<Vec<PathBuf>> {
    if !named.is_empty() {
        return named.iter().map(|path| Ok(Folder::at(path).context("--workspace")?.path().to_owned())).collect();
    }
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let is_too_wide =
        |start: &PathBuf| start.parent().is_none() || home.as_ref().is_some_and(|home| home.starts_with(start));
    // A client may fill the default in with the home folder, or not at all.
    let starts = default_workspace.as_deref().into_iter().chain([Path::new(".")]);
    Ok(starts.filter_map(|start| start.canonicalize().ok()).find(|start| !is_too_wide(start)).into_iter().collect())
}
