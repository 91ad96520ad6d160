//! A component as an artifact: one config, and one layer.

use crate::client::Client;
use crate::manifest::{Descriptor, MANIFEST, Manifest, digest_of};
use crate::{Key, Reference};
use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

const CONFIG: &str = "application/vnd.wasm.config.v0+json";
const LAYER: &str = "application/wasm";

/// What a reference names at this moment. Its component is not yet downloaded.
pub struct Found {
    /// Its manifest's, which covers all the rest.
    pub digest: String,
    layer: Descriptor,
    client: Client,
}

impl Found {
    /// With a key, fails unless that has signed it.
    pub fn at(reference: &Reference, key: Option<&Key>) -> Result<Self> {
        let mut client = Client::new(reference, "pull")?;
        let found = client.manifest(&format!("manifests/{}", reference.version()))?;
        let (Manifest { config, layers, .. }, digest) = found.context("the registry has no such name or tag")?;
        ensure!(
            config.media_type == CONFIG,
            "it is no Wasm artifact: its config is {:?}, not {CONFIG}",
            config.media_type
        );
        let layer = match <[_; 1]>::try_from(layers) {
            Ok([layer]) if layer.media_type == LAYER => layer,
            _ => bail!("it is no Wasm artifact, which has one layer, of the type {LAYER}"),
        };
        key.map_or(Ok(()), |key| key.check(&mut client, &digest))?;
        Ok(Self { digest, layer, client })
    }

    pub fn download(&mut self, limit: u64) -> Result<Vec<u8>> {
        self.client.blob(&self.layer, limit)
    }
}

/// Gives the manifest's digest. `interfaces` are the component's imports and exports.
pub fn publish(reference: &Reference, component: &[u8], [imports, exports]: [&[String]; 2]) -> Result<String> {
    ensure!(reference.digest.is_none(), "publish to a tag; the digest follows from the content");
    let mut layer = Descriptor::of(LAYER, component);
    let name = reference.name.rsplit('/').next().unwrap_or_default();
    layer.annotations.insert("org.opencontainers.image.title".into(), format!("{name}.wasm"));
    let config = json!({
        "created": format!("{:.0}", jiff::Timestamp::now()),
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": [layer.digest],
        "component": { "imports": imports, "exports": exports },
    });
    let config = config.to_string().into_bytes();
    let manifest = json!({ "schemaVersion": 2, "mediaType": MANIFEST, "config": Descriptor::of(CONFIG, &config), "layers": [layer] });
    let (mut client, manifest) = (Client::new(reference, "pull,push")?, manifest.to_string().into_bytes());
    [component, &config].into_iter().try_for_each(|blob| client.push_blob(blob))?;
    client.push_manifest(&manifest).map(|()| digest_of(&manifest))
}
