//! [`Tool`]: an entry of the registry, built in or pinned by an operator.

use anyhow::{Context, Result, bail, ensure};
use motionbox_registry::{Access, Descriptor, Grants, Limits, MediaOperation, OperatorRegistry, Pinned};
use sha2::{Digest, Sha256};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use url::Url;

/// What the labels in grants stand for. An operator's tools have their own, so none can name the project store.
#[derive(Debug, Default)]
pub struct Labels {
    pub folders: BTreeMap<String, PathBuf>,
    pub programs: BTreeMap<String, Program>,
    pub endpoints: BTreeMap<String, Url>,
}

#[derive(Debug, Default)]
pub struct Program {
    /// A bare name is looked up on PATH.
    pub path: PathBuf,
    /// What it gets besides the variables that a grant lists.
    pub environment: Vec<(OsString, OsString)>,
    pub takes_flags_last: bool,
}

#[derive(Debug)]
pub struct Tool {
    pub descriptor: Descriptor,
    pub grants: Grants,
    pub limits: Limits,
    pub labels: Arc<Labels>,
    /// Read once, so the bytes that were hashed are the bytes that are compiled.
    pub component: Cow<'static, [u8]>,
}

impl Tool {
    pub(crate) fn writable_folders(&self) -> impl Iterator<Item = &PathBuf> {
        let labels = self.grants.folders.iter().filter(|(_, access)| **access == Access::Write);
        labels.filter_map(|(label, _)| self.labels.folders.get(label))
    }
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Reads the file that `--registry` names. An entry that is refused is an error of its own, which names it.
pub fn read_operator_registry(path: &Path) -> Result<Vec<Result<Tool>>> {
    let path = path.canonicalize()?;
    let home = path.parent().context("it is not a file")?;
    let registry: OperatorRegistry = serde_json::from_str(&motionbox_film::decode(&std::fs::read(&path)?).0)?;
    let folder = |(label, folder): (String, PathBuf)| {
        let found = home.join(&folder).canonicalize().with_context(|| format!("the folder {}", folder.display()))?;
        Ok((label, found))
    };
    let program = |(label, program): (String, PathBuf)| {
        let path = if program.components().count() > 1 { home.join(program) } else { program };
        (label, Program { path, ..Program::default() })
    };
    let endpoint = |(label, url): (String, String)| Ok((label, url.parse().with_context(|| format!("the URL {url}"))?));
    let labels = Arc::new(Labels {
        folders: registry.folders.into_iter().map(folder).collect::<Result<_>>()?,
        programs: registry.programs.into_iter().map(program).collect(),
        endpoints: registry.endpoints.into_iter().map(endpoint).collect::<Result<_>>()?,
    });
    let entries = registry.tools.into_iter().enumerate().map(|(index, entry)| {
        let name = entry["descriptor"]["name"].as_str().map_or(format!("tools[{index}]"), str::to_owned);
        serde_json::from_value(entry)
            .map_err(Into::into)
            .and_then(|entry| pin(entry, &path, home, &labels))
            .context(name)
    });
    Ok(entries.collect())
}

fn pin(entry: Pinned, registry: &Path, home: &Path, labels: &Arc<Labels>) -> Result<Tool> {
    let Pinned { component, sha256: pinned, descriptor, grants, limits } = entry;
    let is_name_character = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    let name = &descriptor.name;
    ensure!(
        (1..=128).contains(&name.len()) && name.chars().all(is_name_character),
        "a name has 1-128 of A-Z a-z 0-9 _ . -"
    );
    ensure!(!grants.media.contains(&MediaOperation::StartExport), "only built-in tools can be granted start-export");
    let undefined = (grants.folders.keys().find(|label| !labels.folders.contains_key(*label)))
        .or(grants.programs.keys().find(|label| !labels.programs.contains_key(*label)))
        .or(grants.http.iter().find(|label| !labels.endpoints.contains_key(*label)));
    if let Some(label) = undefined {
        bail!("it is granted {label:?}, which the registry does not define");
    }
    let bytes = std::fs::read(home.join(&component)).with_context(|| format!("cannot read {}", component.display()))?;
    let found = sha256(&bytes);
    ensure!(
        found.eq_ignore_ascii_case(&pinned),
        "{} has SHA-256 {found}, not the pinned {pinned}",
        component.display()
    );
    let tool = Tool { descriptor, grants, limits, labels: Arc::clone(labels), component: bytes.into() };
    if let Some(folder) = tool.writable_folders().find(|folder| registry.starts_with(folder)) {
        bail!("it may write to {}, and so could rewrite the registry", folder.display());
    }
    Ok(tool)
}
