//! `motionbox plugin inspect` and `publish`.

use super::candidate::{Candidate, Place};
use crate::output::{answer, say};
use crate::toolbox::COMPONENTS;
use anyhow::{Context, Result};
use motionbox_oci::Reference;
use motionbox_registry::{Descriptor, Interfaces};
use motionbox_sandbox::{Component, Inspection, Offer};
use serde_json::{Value, json};
use std::path::Path;

pub async fn inspect(path: &Path) -> Result<()> {
    let place = Place::File(path.to_owned());
    let candidate = match COMPONENTS.iter().find(|(name, _)| Path::new(name) == path) {
        Some((_, bytes)) => Candidate::examine(bytes.to_vec(), place, true).await,
        None if path.starts_with(Reference::SCHEME) => Candidate::load(path, None).await,
        None => Candidate::examine(Component::read(path)?, place, false).await,
    };
    let Candidate { sha256, inspection: Inspection { interfaces: Interfaces { imports, .. }, offer }, .. } = candidate?;
    let report = match offer {
        Offer::Tool { descriptor, grants, limits } => {
            json!({ "sha256": sha256, "imports": imports, "descriptor": descriptor, "grants": grants, "limits": limits })
        }
        Offer::Functions(all) => {
            let shown = |own: Result<Descriptor>| own.map_or_else(|cause| json!(cause.to_string()), |own| json!(own));
            let functions: Value = all.into_iter().map(|(path, own)| (path, shown(own))).collect();
            json!({ "sha256": sha256, "imports": imports, "functions": functions })
        }
    };
    Ok(say(format_args!("{report:#}"))?)
}

pub async fn publish(path: &Path, reference: &Reference) -> Result<()> {
    let Candidate { component, inspection: Inspection { interfaces, .. }, .. } = Candidate::load(path, None).await?;
    let digest = motionbox_oci::publish(reference, &component, [&interfaces.imports, &interfaces.exports])
        .with_context(|| format!("cannot publish {reference}"))?;
    let signed = format!("{reference}@{digest}").replacen(Reference::SCHEME, "", 1);
    let prose = format_args!("Published {reference} as {digest}.\nTo sign it: cosign sign --key cosign.key {signed}");
    Ok(answer(json!({ "digest": digest }), prose)?)
}
