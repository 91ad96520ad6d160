//! [`Integrity`]: the hashes that a registry states for a tarball, read as npm reads them.

use crate::{Error, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use ring::digest::{Algorithm, SHA1_FOR_LEGACY_USE_ONLY, SHA256, SHA384, SHA512, digest};
use serde_json::Value;

/// Strongest first.
const ALGORITHMS: [(&str, &Algorithm); 4] =
    [("sha512", &SHA512), ("sha384", &SHA384), ("sha256", &SHA256), ("sha1", &SHA1_FOR_LEGACY_USE_ONLY)];

/// Each is an algorithm, a dash and Base64.
pub(crate) struct Integrity(Vec<String>);

impl Integrity {
    /// From a release's `dist`. Older registries have only `shasum`, a SHA-1 in hex.
    pub fn of(dist: &Value) -> Self {
        let listed = dist["integrity"].as_str().unwrap_or_default().split_whitespace();
        let shasum = dist["shasum"].as_str().and_then(|text| hex::decode(text).ok()).filter(|hash| !hash.is_empty());
        let hashes = listed.map(|hash| hash.split_once('?').map_or(hash, |(hash, _options)| hash).to_owned());
        Self(hashes.chain(shasum.map(|hash| format!("sha1-{}", BASE64_STANDARD.encode(hash)))).collect())
    }

    /// Only the strongest stated algorithm counts, so a weak hash never excuses a strong one.
    pub fn check(&self, bytes: &[u8]) -> Result<()> {
        let failed = |cause: String| Error::Failed(format!("its integrity check failed: {cause}"));
        let is_stated = |name: &str| self.0.iter().any(|hash| hash.split('-').next() == Some(name));
        let (name, algorithm) = (ALGORITHMS.into_iter().find(|(name, _)| is_stated(name)))
            .ok_or_else(|| failed("the registry states no SHA-1 or SHA-2 hash for it".into()))?;
        let found = format!("{name}-{}", BASE64_STANDARD.encode(digest(algorithm, bytes)));
        if self.0.contains(&found) {
            return Ok(());
        }
        Err(failed(format!("it has {found}, and the registry states {:?}", self.0.join(" "))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    // The hashes of "abc", from FIPS 180.
    const SHASUM: &str = "a9993e364706816aba3e25717850c26c9cd0d89d";
    const SHA_1: &str = "sha1-qZk+NkcGgWq6PiVxeFDCbJzQ2J0=";
    const SHA_256: &str = "sha256-ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=";

    #[test]
    fn any_hash_that_npm_takes_admits_the_right_bytes_alone() {
        let stated = [
            json!({ "shasum": SHASUM }),
            json!({ "shasum": SHASUM.to_uppercase(), "integrity": "" }),
            json!({ "integrity": SHA_1 }),
            json!({ "integrity": format!("md5-AAAA {SHA_256}?option") }),
        ];
        for dist in stated {
            assert!(Integrity::of(&dist).check(b"abc").is_ok(), "{dist}");
            assert!(Integrity::of(&dist).check(b"abd").is_err(), "{dist}");
        }
    }

    #[test]
    fn the_strongest_hash_decides() {
        let check = |dist| Integrity::of(&dist).check(b"abc");
        assert!(check(json!({ "integrity": format!("{SHA_1} sha512-AAAA"), "shasum": SHASUM })).is_err());
        assert!(check(json!({ "integrity": SHA_256, "shasum": "00" })).is_ok());
    }

    #[test]
    fn no_hash_is_refused() {
        let error = Integrity::of(&json!({ "shasum": "" })).check(b"abc").unwrap_err();
        assert!(error.to_string().contains("states no SHA-1 or SHA-2 hash"));
    }
}
