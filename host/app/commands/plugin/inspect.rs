//! `motionbox plugin inspect`.

use crate::args::ClusterArgs;
use crate::data_folder::cache_folder;
use crate::output::say;
use crate::toolbox::{App, COMPONENT_CACHE, COMPONENTS};
use anyhow::{Context, Result};
use motionbox_engine::Settings;
use motionbox_jobs::Launching;
use motionbox_model::sha256;
use motionbox_registry::to_component;
use motionbox_sandbox::{Entry, Environment, Inspection, Toolbox};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub async fn inspect(path: &Path) -> Result<()> {
    let (bytes, cache) = match COMPONENTS.iter().find(|(name, _)| Path::new(name) == path) {
        Some((_, bytes)) => (bytes.to_vec(), cache_folder(COMPONENT_CACHE)),
        None => (Entry::read_component(path)?, None),
    };
    let (_, Inspection { imports, descriptor, grants, limits }) = examine(path, &bytes, cache).await?;
    let sha256 = sha256(&bytes);
    let report =
        json!({ "sha256": sha256, "imports": imports, "descriptor": descriptor, "grants": grants, "limits": limits });
    Ok(say(format_args!("{report:#}"))?)
}

/// The component that the bytes of `path` are or make, and what it says of itself.
pub async fn examine(path: &Path, bytes: &[u8], cache: Option<PathBuf>) -> Result<(Vec<u8>, Inspection)> {
    let (workspaces, protected, audit, engine, max_wait_seconds) = Default::default();
    let launching = Launching { settings: Settings::default(), backend: ClusterArgs::default().backend()? };
    let services = Box::new(App { launching, studio: None, projects: None });
    let toolbox = Arc::new(Toolbox::new(
        Vec::new(),
        Environment { workspaces, protected, cache, audit, engine, max_wait_seconds, services },
    ));
    let examined = async {
        let component = to_component(bytes.into())?.into_owned();
        anyhow::Ok((component.clone(), toolbox.inspect(component).await?))
    };
    examined.await.with_context(|| format!("{} is not a motionbox tool", path.display()))
}
