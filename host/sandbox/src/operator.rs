//! The operator's registry: which of its entries are admitted as tools, and why the others are not.

use crate::component::{Component, read_file};
use crate::schema::Schemas;
use crate::vetted::Vetted;
use crate::{Labels, Program, Reach, Tool};
use anyhow::{Context, Result, bail, ensure};
use motionbox_files::Folder;
use motionbox_model::sha256;
use motionbox_registry::{Access, Grants, MediaOperation, OperatorRegistry, Pinned, Places, Secret, is_listed};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_REGISTRY_BYTES: u64 = 16 << 20;
/// As many as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// What is the server's own. Every path is canonical.
#[derive(Debug, Clone)]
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
}

pub fn read_registry(path: &Path) -> Result<Value> {
    Ok(serde_json::from_str(&motionbox_film::decode(&read_file(path, MAX_REGISTRY_BYTES)?).0)?)
}

/// Judges `document` as the registry at `path`. A bad entry is an error of its own, and leaves the others alone.
/// `cache` is a folder in which to remember the slow checks.
pub fn admit(path: &Path, mut document: Value, reserved: &Reserved, cache: Option<&Path>) -> Result<Vec<Entry>> {
    let path = std::path::absolute(path)?;
    let real = path.canonicalize().unwrap_or_else(|_| path.clone());
    let home = real.parent().context("it is not a file")?;
    // Most of a server's start would go in copying the schemas.
    let tools = document.get_mut("tools").and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default();
    let OperatorRegistry { folders, programs, endpoints, .. } = serde_json::from_value(document)?;
    let places = Resolver { home, shared: Places { folders, programs, endpoints, ..Places::default() } };
    let name =
        |index, item| Entry::name_in(item).map_or(format!("tools[{index}]"), |name| name.escape_debug().to_string());
    let names: Vec<String> = tools.iter().enumerate().map(|(index, item)| name(index, item)).collect();
    let digests = tools.iter().map(|item| serde_json::to_vec(item).map(sha256)).collect::<Result<Vec<_>, _>>()?;
    let parsed: Vec<Result<Pinned>> = tools.into_iter().map(|item| Ok(serde_json::from_value(item)?)).collect();

    // An entry that is refused today may load tomorrow, so its grants count too.
    let mut writable: Vec<(&str, PathBuf)> = reserved.paths.iter().map(|path| ("motionbox", path.clone())).collect();
    let (mut readable, mut passed) = (Vec::new(), Vec::new());
    for (name, entry) in names.iter().zip(&parsed).filter_map(|(name, entry)| Some((name, entry.as_ref().ok()?))) {
        for (label, access) in &entry.grants.folders {
            let folders = if *access == Access::Write { &mut writable } else { &mut readable };
            folders.extend(places.folder(&entry.labels, label).map(|folder| (name.as_str(), folder)));
        }
        passed.extend(entry.grants.programs.values().map(|program| (name.as_str(), program.env.clone())));
    }
    readable.extend_from_slice(&writable);
    check_out_of_reach(&path, &writable)?;

    let (mut entries, mut vetted) = (Vec::<Entry>::new(), Vetted::of(&real, cache));
    for ((name, entry), digest) in names.iter().zip(parsed).zip(&digests) {
        let tool = entry.and_then(|entry| {
            let is_earlier = entries.iter().any(|other| other.name == *name && other.tool.is_ok());
            ensure!(!is_earlier && !reserved.names.contains(name), "another tool has that name");
            let tool = pin(entry, digest, &places, &mut vetted)?;
            for folder in tool.writable_folders() {
                if let Some(own) = reserved.paths.iter().find(|own| own.starts_with(folder) || folder.starts_with(own))
                {
                    bail!("it may write to {}, and {} is motionbox's own", folder.display(), own.display());
                }
            }
            for program in tool.labels.programs.values() {
                check_out_of_reach(&program.path, &writable[reserved.paths.len()..])?;
            }
            for secret in tool.labels.secrets.values() {
                let reader = match secret {
                    Secret::File(path) => holder(path, &readable).map(|(reader, _)| *reader),
                    Secret::Env(name) => passed.iter().find(|(_, env)| is_listed(env, name)).map(|(reader, _)| *reader),
                };
                reader.map_or(Ok(()), |reader| Err(anyhow::anyhow!("{reader} could read its secret, {secret}")))?;
            }
            Ok(tool)
        });
        entries.push(Entry { name: name.clone(), tool });
    }
    vetted.save();
    Ok(entries)
}

/// Where the file lies, and each link on the way to it.
pub(crate) fn steps(path: &Path) -> Vec<PathBuf> {
    let (mut found, mut ways) = (Vec::new(), vec![path.to_owned()]);
    for _ in 0..=MAX_LINKS {
        let Some(way) = ways.pop() else { break };
        for step in way.ancestors() {
            let Some(parent) = step.parent().and_then(|parent| parent.canonicalize().ok()) else { continue };
            let Some(place) = step.file_name().map(|name| parent.join(name)) else { continue };
            if !found.contains(&place) {
                ways.extend(place.read_link().map(|target| parent.join(target)));
                found.push(place);
            }
        }
    }
    found
}

/// The first of the folders in which the file, or a link on the way to it, lies.
fn holder<'a>(path: &Path, folders: &'a [(&'a str, PathBuf)]) -> Option<&'a (&'a str, PathBuf)> {
    steps(path).iter().find_map(|step| folders.iter().find(|(_, folder)| step.starts_with(folder)))
}

fn check_out_of_reach(path: &Path, writable: &[(&str, PathBuf)]) -> Result<()> {
    if let Some((writer, folder)) = holder(path, writable) {
        bail!("{writer} may write to {}, and so could overwrite {}", folder.display(), path.display());
    }
    Ok(())
}

fn pin(entry: Pinned, digest: &str, places: &Resolver<'_>, vetted: &mut Vetted) -> Result<Tool> {
    let Pinned { component, sha256: pinned, function, source: _, descriptor, labels, grants, limits } = entry;
    let is_name_character = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    let name = &descriptor.name;
    ensure!(
        (1..=128).contains(&name.len()) && name.chars().all(is_name_character),
        "a name has 1-128 of A-Z a-z 0-9 _ . -"
    );
    ensure!(!grants.media.contains(&MediaOperation::StartExport), "only built-in tools can be granted start-export");
    let labels = Arc::new(places.labels(&labels, &grants)?);
    let (path, fingerprint) = (places.home.join(component), sha256(format!("{digest} {labels:?}")));
    let mut component = Component::Pinned { path: path.clone(), sha256: pinned };
    vetted.pass(&fingerprint, &path, || {
        Schemas::vet(&descriptor)?;
        component = Component::Checked(component.bytes(&grants, function.as_deref())?.into_owned().into());
        anyhow::Ok(())
    })?;
    Ok(Tool { grants, limits, labels, function, fingerprint, ..Tool::new(descriptor, component) })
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
        for (label, grant) in &grants.programs {
            let named = defined(&own.programs, &self.shared.programs, label)?;
            let path = if named.components().count() > 1 { self.home.join(named) } else { named.clone() };
            // Found once, so that a later file on PATH cannot take its place.
            let path = which::which(&path).with_context(|| format!("the program {} was not found", path.display()))?;
            let reach = if grant.unconfined { Reach::All } else { Reach::Granted };
            labels.programs.insert(label.clone(), Program { path, reach, ..Program::default() });
        }
        for grant in &grants.http {
            let label = &grant.endpoint;
            let url = defined(&own.endpoints, &self.shared.endpoints, label)?;
            let url: url::Url = url.parse().with_context(|| format!("{url:?} is not a URL"))?;
            ensure!(grant.secret_header().is_some(), "a secret's header is written as \"Authorization: Bearer {{}}\"");
            ensure!(grant.secret.is_none() || own.secrets.contains_key(label), "it needs a secret for {label:?}");
            if let Some(secret) = own.secrets.get(label) {
                ensure!(url.scheme() == "https" || motionbox_web::is_loopback(&url), "a secret is sent only by HTTPS");
                let secret =
                    if let Secret::File(path) = secret { Secret::File(self.home.join(path)) } else { secret.clone() };
                labels.secrets.insert(label.clone(), secret);
            }
            labels.endpoints.insert(label.clone(), url);
        }
        Ok(labels)
    }
}
