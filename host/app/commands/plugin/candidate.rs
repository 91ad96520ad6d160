//! [`Candidate`]: a component from a file or from an OCI registry, and what it says of itself.

use crate::args::ClusterArgs;
use crate::data_folder::cache_folder;
use crate::toolbox::{App, COMPONENT_CACHE};
use anyhow::{Context, Result, bail, ensure};
use motionbox_engine::Settings;
use motionbox_jobs::Launching;
use motionbox_model::sha256;
use motionbox_oci::{Found, Key, Reference};
use motionbox_registry::{Descriptor, Source, to_component};
use motionbox_sandbox::{Component, Environment, Inspection, Offer, Toolbox};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct Candidate {
    /// What the file was or made.
    pub component: Vec<u8>,
    /// That of the file as it was.
    pub sha256: String,
    pub inspection: Inspection,
    pub place: Place,
}

pub enum Place {
    File(PathBuf),
    Registry(Source),
}

/// One tool of a candidate's, with what it asks for.
#[derive(Clone)]
pub struct Chosen {
    pub function: Option<String>,
    pub descriptor: Descriptor,
    pub grants: Value,
    pub limits: Value,
}

/// A public key's PEM, once it is known to be one.
pub fn read_key(path: &str) -> Result<String> {
    let text = motionbox_film::decode(&std::fs::read(path)?).0.into_owned();
    Key::from_pem(&text).map(|_| text)
}

/// With a key, fails unless that has signed it.
pub fn find(reference: &str, key: Option<&str>) -> Result<Found> {
    let key = key.map(Key::from_pem).transpose()?;
    Found::at(&reference.parse::<Reference>()?, key.as_ref()).with_context(|| format!("cannot pull {reference}"))
}

impl Candidate {
    /// `named` is a file or a reference. With the cache, the server's first call does not compile it again.
    pub async fn load(named: &Path, key: Option<String>) -> Result<Self> {
        match named.to_str().filter(|text| text.starts_with(Reference::SCHEME)) {
            Some(reference) => Self::pull(find(reference, key.as_deref())?, reference, key).await,
            None => {
                ensure!(key.is_none(), "--key checks the signature of an oci:// reference, and a file has none");
                Self::examine(Component::read(named)?, Place::File(named.to_owned()), true).await
            }
        }
    }

    pub async fn pull(mut found: Found, reference: &str, key: Option<String>) -> Result<Self> {
        let bytes = found.download(Component::MAX_BYTES).with_context(|| format!("cannot pull {reference}"))?;
        let source = Source { reference: reference.into(), digest: found.digest, key, asked: Value::Null };
        Self::examine(bytes, Place::Registry(source), true).await
    }

    pub async fn examine(bytes: Vec<u8>, place: Place, is_cached: bool) -> Result<Self> {
        let (workspaces, protected, audit, engine, max_wait_seconds) = Default::default();
        let launching = Launching { settings: Settings::default(), backend: ClusterArgs::default().backend()? };
        let services = Box::new(App { launching, studio: None, projects: None });
        let cache = cache_folder(COMPONENT_CACHE).filter(|_| is_cached);
        let environment = Environment { workspaces, protected, cache, audit, engine, max_wait_seconds, services };
        let (toolbox, sha256) = (Arc::new(Toolbox::new(Vec::new(), None, environment)), sha256(&bytes));
        let examined = async {
            let component = to_component(bytes.into())?.into_owned();
            anyhow::Ok((component.clone(), toolbox.inspect(component).await?))
        };
        let name = match &place {
            Place::File(path) => path.display().to_string(),
            Place::Registry(source) => source.reference.clone(),
        };
        let (component, inspection) = examined.await.with_context(|| format!("{name} is not a motionbox tool"))?;
        Ok(Self { component, sha256, inspection, place })
    }

    /// Its own tool, or one for each `FUNCTION` or `TOOL=FUNCTION` that is wanted of a plain component.
    pub fn choose(&self, wanted: &[String]) -> Result<Vec<Chosen>> {
        let all = match &self.inspection.offer {
            Offer::Tool { descriptor, grants, limits } => {
                ensure!(wanted.is_empty(), "it is a motionbox tool, so it takes no --function");
                let (descriptor, grants, limits) = ((**descriptor).clone(), grants.clone(), limits.clone());
                return Ok(vec![Chosen { function: None, descriptor, grants, limits }]);
            }
            Offer::Functions(all) => all,
        };
        let listed = Vec::from_iter(all.iter().map(|(path, _)| path.as_str())).join(", ");
        ensure!(
            !wanted.is_empty(),
            "it does not export motionbox:host/tool. Name each --function to add, of: [{listed}]"
        );
        let one = |text: &String| {
            let (name, function) =
                text.split_once('=').map_or((None, text.as_str()), |(name, rest)| (Some(name), rest));
            let is_meant = |path: &str| path == function || path.ends_with(&format!("#{function}"));
            let mut meant: Vec<_> = all.iter().filter(|(path, _)| is_meant(path)).collect();
            if meant.iter().any(|(path, _)| path == function) {
                meant.retain(|(path, _)| path == function);
            }
            let [(path, described)] = meant.as_slice() else {
                bail!("{function:?} is not one function of: [{listed}]")
            };
            let own = described.as_ref().map_err(|cause| anyhow::anyhow!("{path} cannot be a tool: {cause}"))?;
            let descriptor = Descriptor { name: name.unwrap_or(&own.name).to_owned(), ..own.clone() };
            Ok(Chosen { function: Some(path.clone()), descriptor, grants: json!({}), limits: json!({}) })
        };
        wanted.iter().map(one).collect()
    }
}
