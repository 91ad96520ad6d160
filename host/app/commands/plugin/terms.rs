//! [`TermsArgs`]: the flags with which an operator settles what a tool gets, and the [`Terms`] that result.

use super::candidate::Chosen;
use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use motionbox_files::Folder;
use motionbox_registry::{Grants, Limits, Places, Secret};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Debug, Args)]
pub struct TermsArgs {
    /// The folder for a label that it asks for. A plain function may read it
    #[arg(long, value_name = "LABEL=DIR", value_parser = pair)]
    folder: Vec<(String, String)>,
    /// The program for a label that it asks for [default: the label, found on PATH]
    #[arg(long, value_name = "LABEL=PATH", value_parser = pair)]
    program: Vec<(String, String)>,
    /// The server for a label that it asks for. A plain function may download from it
    #[arg(long, value_name = "LABEL=URL", value_parser = pair)]
    endpoint: Vec<(String, String)>,
    /// Where the secret for an endpoint is kept
    #[arg(long, value_name = "LABEL=file:PATH|env:NAME", value_parser = pair)]
    secret: Vec<(String, String)>,
    /// Grants in place of those that it asks for
    #[arg(long, value_name = "JSON", value_parser = |text: &str| text.parse::<Value>())]
    grants: Option<Value>,
    /// Limits in place of those that it asks for
    #[arg(long, value_name = "JSON", value_parser = |text: &str| text.parse::<Value>())]
    limits: Option<Value>,
    /// Let its programs run with all your rights
    #[arg(long)]
    unconfined: bool,
}

fn pair(text: &str) -> Result<(String, String)> {
    text.split_once('=').map(|(label, place)| (label.to_owned(), place.to_owned())).context("it has no =")
}

pub struct Terms {
    /// With the grants and the limits as they are written in the registry.
    pub tool: Chosen,
    pub grants: Grants,
    pub limits: Limits,
    pub places: Places,
}

/// A line for each thing that a tool may do, and for its limits.
pub fn powers(grants: &Grants, limits: &Limits, places: &Places) -> Vec<String> {
    let lines: Vec<String> = grants.in_plain_words(places).iter().map(|line| format!("- {line}")).collect();
    let may = if lines.is_empty() { "It may only compute an answer." } else { "It may:" };
    [vec![may.to_owned()], lines, limits.in_plain_words(grants)]
        .concat()
        .iter()
        .map(|line| format!("  {line}"))
        .collect()
}

impl TermsArgs {
    /// `places` are those that are known already.
    pub fn settle(&self, mut tool: Chosen, places: Places) -> Result<Terms> {
        if tool.function.is_some() && self.folder.len() + self.endpoint.len() > 0 && tool.grants == json!({}) {
            let folders: Value = self.folder.iter().map(|(label, _)| (label, "read")).collect();
            tool.grants = json!({ "folders": folders, "http": Vec::from_iter(self.endpoint.iter().map(|own| &own.0)) });
        }
        (tool.grants, tool.limits) =
            (self.grants.clone().unwrap_or(tool.grants), self.limits.clone().unwrap_or(tool.limits));
        let programs = tool.grants.get_mut("programs").and_then(Value::as_object_mut).filter(|_| self.unconfined);
        for program in programs.into_iter().flat_map(|all| all.values_mut()).filter_map(Value::as_object_mut) {
            program.insert("unconfined".into(), true.into());
        }
        let grants = Grants::deserialize(&tool.grants).context("its grants are malformed")?;
        let limits = Limits::deserialize(&tool.limits).context("its limits are malformed")?;
        Ok(Terms { places: self.places(&grants, places)?, tool, grants, limits })
    }

    fn places(&self, grants: &Grants, mut places: Places) -> Result<Places> {
        for (label, path) in &self.folder {
            ensure!(grants.folders.contains_key(label), "it asks for no folder {label:?}");
            places.folders.insert(label.clone(), Folder::at(path.as_ref())?.path().to_owned());
        }
        for (label, _) in self.endpoint.iter().chain(&self.secret) {
            ensure!(grants.http.iter().any(|grant| grant.endpoint == *label), "it asks for no endpoint {label:?}");
        }
        places.endpoints.extend(self.endpoint.iter().cloned());
        for (label, place) in &self.secret {
            let secret = match place.split_once(':') {
                Some(("file", path)) => Secret::File(std::path::absolute(path)?),
                Some(("env", name)) => Secret::Env(name.into()),
                _ => bail!("--secret takes LABEL=file:PATH or LABEL=env:NAME, and never the secret itself"),
            };
            places.secrets.insert(label.clone(), secret);
        }
        if let Some((label, _)) = self.program.iter().find(|(label, _)| !grants.programs.contains_key(label)) {
            bail!("it asks for no program {label:?}");
        }
        for label in grants.programs.keys() {
            let named = self.program.iter().rfind(|(own, _)| own == label).map(|(_, path)| path);
            if named.is_some() || !places.programs.contains_key(label) {
                let named = named.unwrap_or(label);
                let found = which::which(named)
                    .with_context(|| format!("{named:?} was not found; pass --program {label:?}=PATH"))?;
                places.programs.insert(label.clone(), std::path::absolute(found)?);
            }
        }
        Ok(places)
    }
}

impl Terms {
    pub fn name(&self) -> String {
        self.tool.descriptor.name.escape_debug().to_string()
    }

    pub fn powers(&self) -> Vec<String> {
        powers(&self.grants, &self.limits, &self.places)
    }

    /// Fails unless the grants cover the imports, and each label stands for something.
    pub fn check(&self, imports: &[String]) -> Result<()> {
        let (name, Self { grants, places, .. }) = (self.name(), self);
        let ungranted = grants.ungranted(imports).join(", ");
        ensure!(ungranted.is_empty(), "{name} also imports {ungranted}, which that does not grant; see --grants");
        let folders = grants.folders.keys().filter(|label| !places.folders.contains_key(*label));
        let mut missing: Vec<String> = folders.map(|label| format!("--folder {label:?}=DIR")).collect();
        for (label, secret) in grants.http.iter().map(|grant| (&grant.endpoint, &grant.secret)) {
            missing.extend((!places.endpoints.contains_key(label)).then(|| format!("--endpoint {label:?}=URL")));
            let lacks_secret = secret.is_some() && !places.secrets.contains_key(label);
            missing.extend(lacks_secret.then(|| format!("--secret {label:?}=file:PATH")));
        }
        ensure!(missing.is_empty(), "{name} needs {}", missing.join(" "));
        Ok(())
    }
}
