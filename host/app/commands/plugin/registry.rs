//! The operator's registry file, with `motionbox plugin list` and `remove`.

use super::terms::powers;
use crate::args::usual_settings;
use crate::data_folder::{DataArgs, DataFolder, cache_folder, resolved};
use crate::output::say;
use crate::toolbox::{COMPONENT_CACHE, reserved};
use anyhow::{Context, Result, ensure};
use clap::Args;
use motionbox_registry::Places;
use motionbox_sandbox::{Entry, Tool, admit, read_registry};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

#[derive(Debug, Args)]
pub struct RegistryArgs {
    /// The file that `motionbox serve --registry` is given
    #[arg(long, value_name = "FILE")]
    pub registry: PathBuf,
    #[command(flatten)]
    data: DataArgs,
}

impl RegistryArgs {
    pub fn read(&self) -> Result<Value> {
        let read = read_registry(&self.registry).and_then(|mut document| {
            let fields = document.as_object_mut().context("it is not a JSON object")?;
            ensure!(fields.entry("tools").or_insert(Value::Array(Vec::new())).is_array(), "its tools are not a list");
            Ok(document)
        });
        read.with_context(|| format!("cannot read the registry {}", self.registry.display()))
    }

    pub fn write(&self, document: &Value) -> Result<()> {
        crate::user_file::replace(&self.registry, format!("{document:#}\n").as_bytes())?;
        // So that a server need not check the new entries as it starts.
        let _ = self.admit_with(document, cache_folder(COMPONENT_CACHE).as_deref());
        Ok(())
    }

    /// As the server would.
    pub fn admit(&self, document: &Value) -> Result<Vec<Entry>> {
        self.admit_with(document, None)
    }

    fn admit_with(&self, document: &Value, cache: Option<&Path>) -> Result<Vec<Entry>> {
        let data = resolved(&DataFolder::location(&self.data)?).context("the data folder has no path")?;
        admit(&self.registry, document.clone(), &reserved(&data, &usual_settings()), cache)
            .with_context(|| format!("cannot use the registry {}", self.registry.display()))
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let mut document = self.read()?;
        let taken = tools(&mut document).extract_if(.., |item| Entry::name_in(item) == Some(name)).count();
        ensure!(taken > 0, "{} lists no tool {name:?}", self.registry.display());
        self.write(&document)?;
        Ok(say(format_args!("Removed {name}."))?)
    }

    pub fn list(&self) -> Result<ExitCode> {
        let entries = self.admit(&self.read()?)?;
        for Entry { name, tool } in &entries {
            match tool {
                Ok(tool) => say(format_args!("ok      {name}\n{}", powers_of(tool))),
                Err(error) => say(format_args!("refused {name}: {error:#}")),
            }?;
        }
        if entries.is_empty() {
            say("It lists no tool.")?;
        }
        Ok(if entries.iter().all(|entry| entry.tool.is_ok()) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

/// The entries of a document that [`RegistryArgs::read`] gave.
pub fn tools(document: &mut Value) -> &mut Vec<Value> {
    document["tools"].as_array_mut().expect("it was checked when it was read")
}

fn powers_of(Tool { grants, limits, labels, .. }: &Tool) -> String {
    let places = Places {
        folders: labels.folders.clone(),
        programs: labels.programs.iter().map(|(label, program)| (label.clone(), program.path.clone())).collect(),
        endpoints: labels.endpoints.iter().map(|(label, url)| (label.clone(), url.to_string())).collect(),
        secrets: labels.secrets.clone(),
    };
    powers(grants, limits, &places).join("\n")
}
