//! Finding a release in an npm registry, and downloading it.

use crate::client::{self, Client};
use crate::integrity::Integrity;
use crate::{Error, Result};
use nodejs_semver::{Range, Version};
use serde_json::Value;
use std::io::{Read, Write};
use url::Url;

const MAX_INDEX_BYTES: u64 = 100 << 20;
const MAX_TARBALL_BYTES: u64 = 256 << 20;
const MAX_UNPACKED_BYTES: u64 = 1 << 30;

pub(crate) struct Release {
    pub version: Version,
    registry: Url,
    tarball: Url,
    integrity: Integrity,
}

/// As with npm, the credentials of `registry` also serve its host's other paths, and never another host.
fn fetch(client: &Client, registry: &Url, mut url: Url, accept: &str, limit: u64) -> Result<Vec<u8>> {
    for _ in 0..8 {
        let authorization = client.npmrc.authorization(registry).filter(|_| registry.origin() == url.origin());
        let authorization = client.npmrc.authorization(&url).or(authorization).map(|value| ("authorization", value));
        let headers: Vec<_> = authorization.into_iter().chain([("accept", accept.to_owned())]).collect();
        let mut response = client.get(&url, &headers)?;
        if let Some(place) = client::redirect(&url, &response) {
            url = place;
            continue;
        }
        let mut bytes = Vec::new();
        let broken = |error: std::io::Error| Error::Failed(format!("the npm registry's answer broke off: {error}"));
        client::body(&mut response, limit).read_to_end(&mut bytes).map_err(broken)?;
        return Ok(bytes);
    }
    Err(Error::Failed("the npm registry redirects without end".into()))
}

impl Release {
    /// `wanted` is a version, a range or a tag.
    pub fn find(client: &Client, name: &str, wanted: &str) -> Result<Self> {
        let registry = client.npmrc.registry(name)?;
        let url = client.npmrc.tarball(name, &name.replace('/', "%2f"))?;
        let accept = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8";
        let index: Value = serde_json::from_slice(&fetch(client, &registry, url, accept, MAX_INDEX_BYTES)?)
            .map_err(|error| Error::Failed(format!("the npm registry's answer is not JSON: {error}")))?;
        let versions = index["versions"].as_object().into_iter().flatten();
        let range = Range::parse(index["dist-tags"][wanted].as_str().unwrap_or(wanted)).ok();
        let fitting = versions.filter_map(|(version, entry)| Some((Version::parse(version).ok()?, &entry["dist"])));
        let fitting = fitting.filter(|(version, _)| range.as_ref().is_some_and(|range| range.satisfies(version)));
        let (version, dist) = fitting
            .max_by(|a, b| a.0.cmp(&b.0))
            .ok_or_else(|| Error::Absent("the npm registry has no such version".into()))?;
        let tarball = client.npmrc.tarball(name, dist["tarball"].as_str().unwrap_or_default())?;
        Ok(Self { version, registry, tarball, integrity: Integrity::of(dist) })
    }

    /// Writes the tar file, once its hash is the one that the registry states.
    pub fn download(&self, client: &Client, target: &mut impl Write) -> Result<()> {
        let bytes = fetch(client, &self.registry, self.tarball.clone(), "*/*", MAX_TARBALL_BYTES)?;
        self.integrity.check(&bytes)?;
        let mut unpacked = flate2::read::GzDecoder::new(&*bytes).take(MAX_UNPACKED_BYTES + 1);
        if std::io::copy(&mut unpacked, target)? > MAX_UNPACKED_BYTES {
            return Err(Error::Failed(format!("it unpacks to more than {MAX_UNPACKED_BYTES} bytes")));
        }
        Ok(())
    }
}
