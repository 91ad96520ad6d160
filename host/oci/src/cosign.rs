//! [`Key`]: checking what `cosign sign --key` stores, as a Sigstore bundle (cosign 3) or under a `.sig` tag (cosign 2).
//!
//! The key alone is trusted. No transparency log is asked.

use crate::client::{Client, MAX_JSON_BYTES};
use crate::manifest::{Descriptor, Manifest};
use crate::reference::is_digest;
use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::SubjectPublicKeyInfoDer;
use rustls::pki_types::pem::PemObject;
use serde_json::Value;
use webpki::{ALL_VERIFICATION_ALGS, RawPublicKeyEntity};

const BUNDLE: &str = "application/vnd.dev.sigstore.bundle";
const SIGNATURE: &str = "dev.cosignproject.cosign/signature";
/// Another statement by the same key, such as an attestation that it is faulty, is no signature.
const SIGNS: &str = "https://sigstore.dev/cosign/sign/v1";
const IN_TOTO: &str = "application/vnd.in-toto+json";
const MAX_SIGNATURES: usize = 100;

#[derive(Debug)]
pub struct Key(SubjectPublicKeyInfoDer<'static>);

fn decoded(text: Option<&str>) -> Option<Vec<u8>> {
    BASE64_STANDARD.decode(text?).ok()
}

impl Key {
    pub fn from_pem(text: &str) -> Result<Self> {
        let key = SubjectPublicKeyInfoDer::from_pem_slice(text.as_bytes()).ok();
        let key = key.filter(|key| RawPublicKeyEntity::try_from(key).is_ok());
        key.map(Self).context("it is no public key in PEM, such as the cosign.pub of `cosign generate-key-pair`")
    }

    fn has_signed(&self, message: &[u8], signature: Option<&str>) -> bool {
        let (Ok(key), Some(signature)) = (RawPublicKeyEntity::try_from(&self.0), decoded(signature)) else {
            return false;
        };
        ALL_VERIFICATION_ALGS.iter().any(|way| key.verify_signature(*way, message, &signature).is_ok())
    }

    /// Whether a bundle holds this key's signature of the manifest.
    fn is_in_bundle(&self, bundle: &Value, digest: &str) -> Option<bool> {
        let envelope = &bundle["dsseEnvelope"];
        let payload = decoded(envelope["payload"].as_str())?;
        let signed = [format!("DSSEv1 {} {IN_TOTO} {} ", IN_TOTO.len(), payload.len()).as_bytes(), &payload].concat();
        let mut signatures = envelope["signatures"].as_array()?.iter().take(MAX_SIGNATURES);
        let statement: Value = serde_json::from_slice(&payload).ok()?;
        let hex = digest.strip_prefix("sha256:")?;
        Some(
            statement["predicateType"] == SIGNS
                && statement["subject"].as_array()?.iter().any(|subject| subject["digest"]["sha256"] == hex)
                && signatures.any(|own| self.has_signed(&signed, own["sig"].as_str())),
        )
    }

    fn is_in_layer(&self, layer: &Descriptor, bytes: &[u8], digest: &str) -> bool {
        let content: Value = serde_json::from_slice(bytes).unwrap_or_default();
        match layer.annotations.get(SIGNATURE) {
            Some(own) => {
                content["critical"]["image"]["docker-manifest-digest"] == digest && self.has_signed(bytes, Some(own))
            }
            None => self.is_in_bundle(&content, digest) == Some(true),
        }
    }

    pub(crate) fn check(&self, client: &mut Client, digest: &str) -> Result<()> {
        let tag = format!("manifests/{}", digest.replace(':', "-"));
        // A registry that cannot list referrers has them under a tag.
        let listed = match client.manifest(&format!("referrers/{digest}")) {
            Ok(Some((index, _))) if !index.manifests.is_empty() => index,
            _ => client.manifest(&tag)?.unwrap_or_default().0,
        };
        let referrers = listed.manifests.iter().filter(|own| is_digest(&own.digest)).take(MAX_SIGNATURES);
        let mut seen = 0;
        for path in referrers.map(|own| format!("manifests/{}", own.digest)).chain([tag + ".sig"]) {
            let Manifest { layers, .. } = client.manifest(&path)?.unwrap_or_default().0;
            let signed = layers
                .iter()
                .filter(|own| own.media_type.starts_with(BUNDLE) || own.annotations.contains_key(SIGNATURE));
            for layer in signed.take(MAX_SIGNATURES - seen) {
                if self.is_in_layer(layer, &client.blob(layer, MAX_JSON_BYTES)?, digest) {
                    return Ok(());
                }
                seen += 1;
            }
        }
        bail!("{digest} has {}", if seen == 0 { "no cosign signature" } else { "no signature by that key" })
    }
}
