//! Writing a candidate's tools into a registry.

use super::candidate::{Candidate, Chosen, Place};
use super::registry::{RegistryArgs, tools};
use super::terms::Terms;
use crate::data_folder::resolved;
use crate::user_file;
use anyhow::{Context, Result, bail};
use motionbox_child::Scratch;
use motionbox_model::sha256;
use motionbox_registry::Source;
use motionbox_sandbox::Entry;
use serde_json::{Value, json};
use std::path::Path;

pub fn asked_by(tool: &Chosen) -> Value {
    json!({ "grants": tool.grants, "limits": tool.limits })
}

fn entry(candidate: &Candidate, Terms { tool, places, .. }: &Terms, file: &Path) -> Result<Value> {
    let mut entry = json!({ "component": file.to_string_lossy(), "sha256": sha256(&candidate.component) });
    if let Place::Registry(source) = &candidate.place {
        let asked = asked_by(&candidate.choose(tool.function.as_slice())?[0]);
        entry["source"] = json!(Source { asked, ..source.clone() });
    }
    tool.function.iter().for_each(|function| entry["function"] = json!(function));
    (entry["descriptor"], entry["labels"]) = (json!(tool.descriptor), json!(places));
    (entry["grants"], entry["limits"]) = (tool.grants.clone(), tool.limits.clone());
    Ok(entry)
}

/// Each tool takes the place of the one that has its name, if `may_replace` that. Nothing is written before the server
/// would admit them all and `agree` has.
pub fn pin(
    registry: &RegistryArgs,
    (candidate, all): (&Candidate, &[Terms]),
    may_replace: impl Fn(&Value) -> Result<()>,
    agree: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let path = resolved(&registry.registry).context("the registry has no path")?;
    let home = path.parent().context("the registry is not a file")?;
    let with = |file: &Path| {
        let mut document = if path.exists() { registry.read()? } else { json!({ "tools": [] }) };
        for terms in all {
            let (listed, name) = (tools(&mut document), Some(terms.tool.descriptor.name.as_str()));
            listed.extract_if(.., |item| Entry::name_in(item) == name).try_for_each(|old| may_replace(&old))?;
            listed.push(entry(candidate, terms, file)?);
        }
        anyhow::Ok(document)
    };
    let scratch = Scratch::new()?;
    let trial = scratch.path().join("component.wasm");
    std::fs::write(&trial, &candidate.component)?;
    for Entry { name, tool } in registry.admit(&with(&trial)?)?.into_iter().rev().take(all.len()) {
        if let Err(error) = tool {
            bail!("{name} is refused: {error:#}");
        }
    }
    agree()?;
    let hash = sha256(&candidate.component);
    let file = match &candidate.place {
        Place::File(own) if hash == candidate.sha256 => own.canonicalize()?,
        place => {
            let is_pulled = matches!(place, Place::Registry(_));
            let name =
                if is_pulled { format!("components/{hash}.wasm") } else { format!("{}.component.wasm", all[0].name()) };
            user_file::replace(&home.join(&name), &candidate.component).map(|()| home.join(name))?
        }
    };
    // Read again, since the question may have waited long.
    registry.write(&with(file.strip_prefix(home).unwrap_or(&file))?)
}
