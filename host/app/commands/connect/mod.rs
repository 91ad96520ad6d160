//! `motionbox connect`.

mod binary;
mod client;
mod settings_file;

use super::setup;
use crate::args::{ClusterArgs, ServerArgs, usual_settings};
use crate::data_folder::{Channel, DataFolder, resolved};
use crate::output::say;
use crate::{skills, toolbox, user_file};
use anyhow::{Context, Result};
use clap::Args;
use client::{Client, Launch, Scope};
use motionbox_child::is_in_usual_folder;
use motionbox_engine::Settings;
use motionbox_files::Folder;
use motionbox_registry::Descriptor;
use serde_json::Value;
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Debug, Args)]
pub struct ConnectArgs {
    client: Client,
    /// For all your projects, or for the one in this folder
    #[arg(long, value_enum, default_value = "user")]
    scope: Scope,
    /// Print the client's entry, and write nothing
    #[arg(long)]
    print: bool,
    #[command(flatten, next_help_heading = "Passed on to the server")]
    server: ServerArgs,
}

pub fn connect(ConnectArgs { client, scope, print, server }: &ConnectArgs) -> Result<()> {
    let data = resolved(&DataFolder::location(&server.data)?).context("the data folder has no path")?;
    let (listed, settings) = (toolbox::profile_tools(&server.profile)?, server.engine.settings()?);
    let (tools, _) = toolbox::tools(server, listed, &Arc::default(), &toolbox::reserved(&data, &settings))?;
    let own = std::env::current_exe()?;
    let kept = (binary::is_temporary(&own) && !print).then(binary::kept_path).transpose()?;
    let launch = Launch {
        command: text(kept.as_ref().unwrap_or(&own))?,
        args: serve_words(*client, server, &data, &settings)?,
        call_ms: tools.iter().map(|tool| tool.limits.wall_ms).max().unwrap_or_default(),
    };
    if *print {
        return Ok(say(client.configured("", &launch)?.trim_end())?);
    }
    let (file, skills) = (client.settings_file(*scope)?, client.skills_folder(*scope)?);
    if let Some(kept) = &kept {
        binary::keep(&own, kept).with_context(|| format!("cannot copy motionbox to {}", kept.display()))?;
        say(format_args!("Binary: {}", kept.display()))?;
    }
    let update = || {
        let old = match std::fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
            other => other?,
        };
        let new = client.configured(&old, &launch)?;
        if new == old { Ok(()) } else { user_file::replace(&file, new.as_bytes()) }
    };
    update().with_context(|| format!("cannot update {}, which is unchanged", file.display()))?;
    say(format_args!("Server: {}", file.display()))?;
    install_skills(&skills)?;
    say(format_args!("Skills: {}\nData:   {}", skills.display(), data.display()))?;
    setup::finish_connecting(&settings)?;
    if *client == Client::Codex {
        let asked: Vec<&str> = tools
            .iter()
            .map(|tool| &tool.descriptor)
            .filter(|tool| needs_approval(tool))
            .map(|tool| &*tool.name)
            .collect();
        if !asked.is_empty() {
            say(format_args!("Codex asks before {}; keep its approval_policy at on-request.", asked.join(", ")))?;
        }
        if *scope == Scope::Project {
            say("Codex reads that file only once you trust this project.")?;
        }
    }
    Ok(say("Restart the agent, and ask it for a video.")?)
}

/// Codex's rule.
fn needs_approval(tool: &Descriptor) -> bool {
    let is = |hint, value: bool| tool.annotations.get(hint).is_some_and(|own| *own == value);
    let is_harmless = is("readOnlyHint", true) || (is("destructiveHint", false) && is("openWorldHint", false));
    is("destructiveHint", true) || !is_harmless
}

fn install_skills(folder: &Path) -> Result<()> {
    for file in skills::files() {
        let path = folder.join(file.path());
        user_file::replace(&path, file.text().as_bytes())?;
        if file.text().starts_with("#!") {
            std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755))?;
        }
    }
    Ok(())
}

fn text(path: &Path) -> Result<String> {
    Ok(path
        .to_str()
        .with_context(|| format!("{} is not Unicode, so no settings file can hold it", path.display()))?
        .into())
}

/// The client starts the server in another folder and with another environment, so every choice becomes a flag.
fn serve_words(client: Client, server: &ServerArgs, data: &Path, settings: &Settings) -> Result<Vec<String>> {
    let ServerArgs {
        profile,
        workspace,
        default_workspace,
        max_wait_seconds,
        registry,
        om,
        unconfined_om,
        catalog,
        data: store,
        cluster: ClusterArgs { cluster, cluster_dir, sbatch, segment_seconds },
        engine: _,
    } = server;
    let mut words = vec!["serve".to_owned()];
    let mut flag = |name: &str, value: Option<String>| words.extend([format!("--{name}")].into_iter().chain(value));
    let absolute = |path: &PathBuf| text(&std::path::absolute(path)?);
    flag("data-dir", Some(text(data)?));
    if store.channel != Channel::Stable {
        flag("channel", Some(store.channel.name().into()));
    }
    if !profile.is_empty() {
        flag("profile", Some(profile.join(",")));
    }
    for folder in workspace {
        flag("workspace", Some(text(Folder::at(folder)?.path())?));
    }
    let open_folder = client.open_folder().filter(|_| workspace.is_empty()).map(str::to_owned);
    if let Some(folder) = default_workspace.as_ref().map(absolute).transpose()?.or(open_folder) {
        flag("default-workspace", Some(folder));
    }
    if let Some(seconds) = max_wait_seconds.or(client.max_wait_seconds()) {
        flag("max-wait-seconds", Some(seconds.to_string()));
    }
    if let Some(path) = registry {
        flag("registry", Some(absolute(path)?));
    }
    if let Some(scheduler) = cluster {
        flag("cluster", serde_json::json!(scheduler).as_str().map(str::to_owned));
        let (folder, seconds) =
            (cluster_dir.as_ref().map(absolute).transpose()?, segment_seconds.map(|own| own.to_string()));
        let values = [("cluster-dir", folder), ("sbatch", sbatch.clone()), ("segment-seconds", seconds)];
        values.into_iter().filter(|(_, value)| value.is_some()).for_each(|(name, value)| flag(name, value));
    }
    if let Some(path) = om {
        flag("om", Some(if path.components().count() > 1 { absolute(path)? } else { text(path)? }));
    }
    if *unconfined_om {
        flag("unconfined-om", None);
    }
    if let Some(url) = catalog {
        flag("catalog", Some(url.to_string()));
    }
    let usual = serde_json::to_value(usual_settings())?;
    let only_on_path = || settings.media.find_ffmpeg().ok().filter(|path| !is_in_usual_folder(path));
    let mut chosen = settings.clone();
    chosen.media.ffmpeg = chosen.media.ffmpeg.or_else(only_on_path);
    let chosen = serde_json::to_value(chosen)?;
    for (name, value) in chosen.as_object().into_iter().flatten().filter(|(name, value)| usual[name] != **value) {
        let value = match value {
            Value::Bool(_) => None,
            Value::String(text) => Some(text.clone()),
            other => Some(other.to_string()),
        };
        flag(&name.replace('_', "-"), value);
    }
    Ok(words)
}
