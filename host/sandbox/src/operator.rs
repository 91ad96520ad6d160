//! The operator's registry: which of its entries are admitted as tools, and why the others are not.

use crate::schema::Schemas;
use crate::{Labels, Program, Tool};
use anyhow::{Context, Result, bail, ensure};
use motionbox_files::{Folder, OpenFile};
use motionbox_model::sha256;
use motionbox_registry::{Access, Grants, MediaOperation, OperatorRegistry, Pinned, Places, imports, to_component};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_REGISTRY_BYTES: u64 = 16 << 20;
const MAX_COMPONENT_BYTES: u64 = 256 << 20;

/// What is the server's own. Every path is canonical.
#[derive(Debug)]
pub struct Reserved {
    pub names: Vec<String>,
    /// No operator's tool may write here, and the registry may not lie here.
    pub paths: Vec<PathBuf>,
}

#[derive(Debug)]
pub struct Entry {
    pub name: String,
    pub tool: Result<Tool>,
}

impl Entry {
    /// The name of an item of `tools`, however malformed the rest is.
    pub fn name_in(item: &Value) -> Option<&str> {
        item["descriptor"]["name"].as_str()
    }

    pub fn read_component(path: &Path) -> Result<Vec<u8>> {
        read(path, MAX_COMPONENT_BYTES)
    }
}

fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = OpenFile::at(path)?;
    ensure!(file.size()? <= limit, "{} is larger than {} MiB", path.display(), limit >> 20);
    Ok(file.read_range(0, limit)?)
}

pub fn read_registry(path: &Path) -> Result<Value> {
    Ok(serde_json::from_str(&motionbox_film::decode(&read(path, MAX_REGISTRY_BYTES)?).0)?)
}

/// Judges `document` as the registry at `path`. A bad entry is an error of its own, and leaves the others alone.
pub fn admit(path: &Path, document: &Value, reserved: &Reserved) -> Result<Vec<Entry>> {
    let path = std::path::absolute(path)?;
    let real = path.canonicalize().unwrap_or_else(|_| path.clone());
    let home = real.parent().context("it is not a file")?;
    let OperatorRegistry { tools, folders, programs, endpoints } = serde_json::from_value(document.clone())?;
    let places = Resolver { home, shared: Places { folders, programs, endpoints } };
    let name =
        |index, item| Entry::name_in(item).map_or(format!("tools[{index}]"), |name| name.escape_debug().to_string());
    let names: Vec<String> = tools.iter().enumerate().map(|(index, item)| name(index, item)).collect();
    let parsed: Vec<Result<Pinned>> = tools.into_iter().map(|item| Ok(serde_json::from_value(item)?)).collect();

    // An entry that is refused today may load tomorrow, so its grants count too.
    let mut writable: Vec<(&str, PathBuf)> = reserved.paths.iter().map(|path| ("motionbox", path.clone())).collect();
    for (name, entry) in names.iter().zip(&parsed).filter_map(|(name, entry)| Some((name, entry.as_ref().ok()?))) {
        let labels = entry.grants.folders.iter().filter(|(_, access)| **access == Access::Write);
        writable
            .extend(labels.filter_map(|(label, _)| Some((name.as_str(), places.folder(&entry.labels, label).ok()?))));
    }
    check_out_of_reach(&path, &writable)?;

    let mut entries: Vec<Entry> = Vec::new();
    for (name, entry) in names.iter().zip(parsed) {
        let tool = entry.and_then(|entry| {
            let is_earlier = entries.iter().any(|other| other.name == *name && other.tool.is_ok());
            ensure!(!is_earlier && !reserved.names.contains(name), "another tool has that name");
            let tool = pin(entry, &places)?;
            for folder in tool.writable_folders() {
                if let Some(own) = reserved.paths.iter().find(|own| own.starts_with(folder) || folder.starts_with(own))
                {
                    bail!("it may write to {}, and {} is motionbox's own", folder.display(), own.display());
                }
            }
            for program in tool.labels.programs.values() {
                check_out_of_reach(&program.path, &writable[reserved.paths.len()..])?;
            }
            Ok(tool)
        });
        entries.push(Entry { name: name.clone(), tool });
    }
    Ok(entries)
}

/// Neither the file nor a link on the way to it may lie in one of the folders.
fn check_out_of_reach(path: &Path, writable: &[(&str, PathBuf)]) -> Result<()> {
    for step in path.ancestors().filter_map(|step| step.canonicalize().ok()) {
        if let Some((writer, folder)) = writable.iter().find(|(_, folder)| step.starts_with(folder)) {
            bail!("{writer} may write to {}, and so could overwrite {}", folder.display(), path.display());
        }
    }
    Ok(())
}

fn pin(entry: Pinned, places: &Resolver<'_>) -> Result<Tool> {
    let Pinned { component, sha256: pinned, descriptor, labels, grants, limits } = entry;
    let is_name_character = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    let name = &descriptor.name;
    ensure!(
        (1..=128).contains(&name.len()) && name.chars().all(is_name_character),
        "a name has 1-128 of A-Z a-z 0-9 _ . -"
    );
    ensure!(!grants.media.contains(&MediaOperation::StartExport), "only built-in tools can be granted start-export");
    Schemas::vet(&descriptor)?;
    let labels = Arc::new(places.labels(&labels, &grants)?);
    let bytes = Entry::read_component(&places.home.join(&component))?;
    let (found, file) = (sha256(&bytes), component.display());
    ensure!(found.eq_ignore_ascii_case(&pinned), "{file} has SHA-256 {found}, not the pinned {pinned}");
    let checked = to_component(bytes.into()).and_then(|component| Ok((imports(&component)?, component)));
    let (imports, component) = checked.with_context(|| format!("{file} is not a valid component"))?;
    let ungranted = grants.ungranted(&imports);
    ensure!(ungranted.is_empty(), "it imports {}, which the registry does not grant it", ungranted.join(", "));
    Ok(Tool { descriptor, grants, limits, labels, is_built_in: false, component })
}

/// Finds what a label stands for, in the entry and else in the registry.
struct Resolver<'a> {
    home: &'a Path,
    shared: Places,
}

fn defined<'a, T>(own: &'a BTreeMap<String, T>, shared: &'a BTreeMap<String, T>, label: &str) -> Result<&'a T> {
    own.get(label)
        .or(shared.get(label))
        .with_context(|| format!("it is granted {label:?}, which the registry does not define"))
}

impl Resolver<'_> {
    fn folder(&self, own: &Places, label: &str) -> Result<PathBuf> {
        Ok(Folder::at(&self.home.join(defined(&own.folders, &self.shared.folders, label)?))?.path().to_owned())
    }

    fn labels(&self, own: &Places, grants: &Grants) -> Result<Labels> {
        let mut labels = Labels::default();
        for label in grants.folders.keys() {
            labels.folders.insert(label.clone(), self.folder(own, label)?);
        }
        for label in grants.programs.keys() {
            let named = defined(&own.programs, &self.shared.programs, label)?;
            let path = if named.components().count() > 1 { self.home.join(named) } else { named.clone() };
            // Found once, so that a later file on PATH cannot take its place.
            let path = which::which(&path).with_context(|| format!("the program {} was not found", path.display()))?;
            labels.programs.insert(label.clone(), Program { path, ..Program::default() });
        }
        for label in &grants.http {
            let url = defined(&own.endpoints, &self.shared.endpoints, label)?;
            labels.endpoints.insert(label.clone(), url.parse().with_context(|| format!("{url:?} is not a URL"))?);
        }
        Ok(labels)
    }
}
