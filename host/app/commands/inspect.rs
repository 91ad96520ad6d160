//! `motionbox plugin inspect`.

use crate::toolbox::{App, COMPONENTS};
use anyhow::{Context, Result};
use motionbox_engine::Settings;
use motionbox_sandbox::{Environment, Inspection, Toolbox};
use serde_json::json;
use std::path::Path;

pub async fn inspect(component: &Path) -> Result<()> {
    let bytes = match COMPONENTS.iter().find(|(name, _)| Path::new(name) == component) {
        Some((_, bytes)) => bytes.to_vec(),
        None => std::fs::read(component).with_context(|| format!("cannot read {}", component.display()))?,
    };
    let services = Box::new(App { settings: Settings::default(), studio: None, projects: None });
    let environment = Environment {
        workspaces: Vec::new(),
        protected: Vec::new(),
        cache: None,
        engine: Settings::default(),
        services,
    };
    let inspected = Toolbox::new(Vec::new(), environment).inspect(bytes).await;
    let Inspection { sha256, imports, descriptor } =
        inspected.with_context(|| format!("{} is not a motionbox tool", component.display()))?;
    Ok(super::say(format_args!("{:#}", json!({ "sha256": sha256, "imports": imports, "descriptor": descriptor })))?)
}
