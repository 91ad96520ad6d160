//! [`install`]: from the names of blocks to the files that a film gets.

use crate::Item;
use crate::catalogue::{Catalogue, Listed, parse};
use motionbox_model::{Code, Result, sha256};
use motionbox_project::paths::{self, Names};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// In a film, what was installed.
pub const RECORD: &str = "blocks.lock.json";
const MAX_BLOCKS: usize = 50;
const MAX_FILES: usize = 500;
const MAX_BYTES: u64 = 64 << 20;

pub struct Film<'a> {
    /// The SHA-256 of its file at a path, if it has one.
    pub hash: &'a dyn Fn(&str) -> Result<Option<String>>,
    /// The bytes of its [`RECORD`].
    pub record: Option<Vec<u8>>,
    /// Whether a file that was changed, or that no block put there, is replaced.
    pub overwrites: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Added {
    pub name: String,
    /// The element that shows it. Put it in the root, and set its data-start. Without one, paste from its files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mount: Option<String>,
    /// The ids that its host's data-variable-values can set.
    pub variables: Vec<String>,
    pub files: Vec<String>,
    /// Those of its files that the film already had in another form, and still has so.
    pub kept: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub license: Option<String>,
}

#[derive(Debug, Default)]
pub struct Installation {
    /// By path. The record is one of them.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Each after those that it needs.
    pub blocks: Vec<Added>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Recorded {
    /// None if it was built in.
    catalogue: Option<String>,
    license: Option<String>,
    /// The SHA-256 of each as the catalogue had it.
    files: BTreeMap<String, String>,
}

struct Installer<'a> {
    catalogues: Vec<(&'a dyn Catalogue, Vec<Listed>)>,
    film: &'a Film<'a>,
    record: BTreeMap<String, Recorded>,
    /// Each target so far, with its hash and its block.
    targets: BTreeMap<String, (String, String)>,
    names: Names,
    bytes_left: u64,
    done: Installation,
}

/// A name is looked for in each catalogue in turn. Nothing is written.
pub fn install(names: &[String], catalogues: &[&dyn Catalogue], film: &Film<'_>) -> Result<Installation> {
    let catalogues = catalogues.iter().map(|own| Ok((*own, own.list()?))).collect::<Result<_>>()?;
    let record = film.record.as_ref().map(|bytes| parse(RECORD, bytes)).transpose()?.unwrap_or_default();
    let (targets, done) = Default::default();
    let mut own = Installer { catalogues, film, record, targets, names: Names::default(), bytes_left: MAX_BYTES, done };
    names.iter().try_for_each(|name| own.add(name, &[]))?;
    let record = serde_json::to_string_pretty(&own.record).expect("it is JSON") + "\n";
    own.done.files.insert(RECORD.into(), record.into());
    Ok(own.done)
}

impl Installer<'_> {
    /// `wanting` are the blocks that need it, outermost first.
    fn add(&mut self, name: &str, wanting: &[&str]) -> Result<()> {
        let chain = [wanting, &[name]].concat();
        if wanting.contains(&name) {
            return Err(Code::InvalidArgument.with(format!("blocks need each other: {}.", chain.join(", then "))));
        } else if self.done.blocks.iter().any(|block| block.name == name) {
            return Ok(());
        } else if self.done.blocks.len() + wanting.len() >= MAX_BLOCKS {
            return Err(Code::LimitExceeded.with(format!("at most {MAX_BLOCKS} blocks are added at once.")));
        }
        let mut all = self.catalogues.iter().flat_map(|(own, list)| list.iter().map(move |listed| (*own, listed)));
        let Some((catalogue, listed)) = all.find(|(_, listed)| listed.name == name).map(|(own, it)| (own, it.clone()))
        else {
            let why = wanting.last().map(|other| format!(", which {other} needs")).unwrap_or_default();
            return Err(Code::TemplateNotFound.with(format!("there is no block {name:?}{why}.")));
        };
        let item = catalogue.item(&listed)?;
        item.registry_dependencies.iter().try_for_each(|needed| self.add(needed, &chain))?;
        let (mut files, mut kept, mut mount) = (BTreeMap::new(), Vec::new(), None);
        for (target, bytes) in self.fetch(catalogue, &listed, &item)? {
            let hash = sha256(&bytes);
            if mount.is_none() && target.ends_with(".html") {
                mount = host_of(&listed, &item, (&target, &String::from_utf8_lossy(&bytes)), catalogue);
            }
            if self.claim(name, &target, &hash)? {
                self.done.files.insert(target.clone(), bytes);
            } else {
                kept.push(target.clone());
            }
            files.insert(target, hash);
        }
        let variables = item.variables.iter().filter_map(|entry| Some(entry["id"].as_str()?.to_owned())).collect();
        let (paths, license) = (files.keys().cloned().collect(), item.license.clone());
        self.done.blocks.push(Added { name: name.into(), mount, variables, files: paths, kept, license });
        self.record.insert(name.into(), Recorded { catalogue: catalogue.location(), license: item.license, files });
        Ok(())
    }

    /// An item's files by target, with the text of its licence or else of its catalogue's.
    fn fetch(&mut self, catalogue: &dyn Catalogue, listed: &Listed, item: &Item) -> Result<Vec<(String, Vec<u8>)>> {
        if self.targets.len() + item.files.len() > MAX_FILES {
            return Err(Code::LimitExceeded.with(format!("at most {MAX_FILES} files are added at once.")));
        }
        let (folder, mut fetched) = (listed.folder(), Vec::new());
        for file in &item.files {
            let target = paths::plain(&file.target)?;
            // A dot-file may be a setting that some program obeys.
            if ["index.html", RECORD].contains(&&*paths::fold(target))
                || target.split('/').any(|name| name.starts_with('.'))
            {
                return Err(paths::refuse(
                    target,
                    &format!("is the film's own, and {} may not write it.", listed.name),
                ));
            }
            let bytes = match &file.url {
                Some(url) => catalogue.download(url, self.bytes_left)?,
                None => catalogue.read(&format!("{folder}/{}", paths::plain(&file.path)?), self.bytes_left)?,
            };
            self.bytes_left = self.bytes_left.saturating_sub(bytes.len() as u64);
            fetched.push((target.to_owned(), bytes));
        }
        let licence = [format!("{folder}/LICENSE"), "LICENSE".into()].into_iter();
        let licence = licence.filter_map(|path| catalogue.read(&path, 1 << 20).ok()).next();
        fetched.extend(licence.map(|text| (format!("licenses/{}.license", listed.name), text)));
        Ok(fetched)
    }

    /// Whether a block's file is to be written. The film keeps one of its own.
    fn claim(&mut self, block: &str, target: &str, hash: &str) -> Result<bool> {
        match self.targets.insert(target.into(), (hash.into(), block.into())) {
            Some((other, owner)) if other != hash => {
                return Err(paths::refuse(target, &format!("differs in {owner} and {block}. Add only one of them.")));
            }
            Some(_) => return Ok(self.done.files.contains_key(target)),
            None => self.names.add(target)?,
        }
        let Some(present) = (self.film.hash)(target)?.filter(|present| present != hash) else { return Ok(true) };
        let is_as_installed = self.record.get(block).and_then(|own| own.files.get(target)) == Some(&present);
        Ok(is_as_installed || self.film.overwrites)
    }
}

/// The element that mounts a block's page. A component without a `<template>` is only for pasting.
fn host_of(listed: &Listed, item: &Item, (path, html): (&str, &str), catalogue: &dyn Catalogue) -> Option<String> {
    if listed.is_component() && !html.contains("<template") {
        return None;
    }
    let id = html.split_once("data-composition-id=").and_then(|(_, rest)| rest.split(['"', '\'']).nth(1));
    let id = id.filter(|id| id.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))).unwrap_or(&listed.name);
    let source = crate::catalogue::in_url(path);
    let mut line = format!(r#"<div data-composition-id="{id}" data-composition-src="{source}" data-start="0""#);
    line.extend(item.duration.map(|seconds| format!(r#" data-duration="{seconds}""#)));
    // A built-in block fills a film of any shape.
    let size = item.dimensions.filter(|_| catalogue.location().is_some());
    line.extend(size.map(|size| format!(r#" data-width="{}" data-height="{}""#, size.width, size.height)));
    Some(line + "></div>")
}
