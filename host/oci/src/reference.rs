//! [`Reference`]: `oci://HOST/NAME`, with `:TAG`, `@DIGEST` or both.

use anyhow::{Context, Result, ensure};
use std::fmt;
use url::Url;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    /// With its port.
    pub(crate) host: String,
    pub(crate) name: String,
    pub(crate) tag: Option<String>,
    pub(crate) digest: Option<String>,
}

pub(crate) fn is_digest(text: &str) -> bool {
    let is_hex = |hex: &str| hex.len() == 64 && hex.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    text.strip_prefix("sha256:").is_some_and(is_hex)
}

impl Reference {
    pub const SCHEME: &str = "oci://";

    /// The tag or the digest to ask for.
    pub(crate) fn version(&self) -> &str {
        self.digest.as_deref().or(self.tag.as_deref()).unwrap_or("latest")
    }

    /// That of its repository. Only one on this machine is asked without TLS.
    pub(crate) fn url(&self) -> Result<Url> {
        let host = if self.is_docker_hub() { "registry-1.docker.io" } else { &self.host };
        let at = |scheme| Url::parse(&format!("{scheme}://{host}/v2/{}/", self.name));
        let plain = at("http").with_context(|| format!("{host:?} is no host"))?;
        Ok(if motionbox_web::is_loopback(&plain) { plain } else { at("https")? })
    }

    pub(crate) fn is_docker_hub(&self) -> bool {
        matches!(self.host.as_str(), "docker.io" | "index.docker.io")
    }
}

impl std::str::FromStr for Reference {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let parts = text.strip_prefix(Self::SCHEME).and_then(|rest| rest.split_once('/'));
        let (host, rest) = parts.context("a reference is oci://HOST/NAME:TAG")?;
        let (rest, digest) = rest.split_once('@').map_or((rest, None), |(rest, digest)| (rest, Some(digest)));
        let (name, tag) = rest.split_once(':').map_or((rest, None), |(name, tag)| (name, Some(tag)));
        let is_word = |word: &str, more: &[u8]| {
            word.starts_with(|c: char| c.is_ascii_alphanumeric() || "_[".contains(c))
                && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || more.contains(&byte))
        };
        ensure!(is_word(host, b".-:[]"), "{host:?} is no host; credentials come from `docker login`");
        let is_name =
            name.len() <= 255 && name == name.to_lowercase() && name.split('/').all(|part| is_word(part, b"._-"));
        ensure!(is_name, "{name:?} is no repository's name, which has a-z, 0-9, and . _ - / between them");
        ensure!(
            tag.is_none_or(|tag| tag.len() <= 128 && is_word(tag, b"._-")),
            "a tag has up to 128 of A-Z a-z 0-9 . _ -"
        );
        ensure!(digest.is_none_or(is_digest), "a digest is sha256: and 64 of 0-9 a-f");
        let (tag, digest) = (tag.map(str::to_owned), digest.map(str::to_owned));
        let reference = Self { host: host.to_ascii_lowercase(), name: name.into(), tag, digest };
        reference.url().map(|_| reference)
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}/{}", Self::SCHEME, self.host, self.name)?;
        self.tag.iter().try_for_each(|tag| write!(f, ":{tag}"))?;
        self.digest.iter().try_for_each(|digest| write!(f, "@{digest}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn only_this_machine_is_asked_without_tls() {
        for (text, url) in [
            ("oci://localhost:5000/a/b:1.0", "http://localhost:5000/v2/a/b/"),
            ("oci://[::1]:5000/a", "http://[::1]:5000/v2/a/"),
            ("oci://LocalHost.example/a", "https://localhost.example/v2/a/"),
            ("oci://docker.io/me/a", "https://registry-1.docker.io/v2/me/a/"),
        ] {
            assert_eq!(text.parse::<Reference>().unwrap().url().unwrap().as_str(), url);
        }
        for text in [
            "oci://a",
            "oci://u:p@a/b",
            "oci://a/B",
            "oci://a/b/../c",
            "oci://a/b:",
            "oci://a/b@sha256:0",
            "oci://a:x/b",
        ] {
            assert!(text.parse::<Reference>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]
        #[test]
        fn a_reference_names_its_own_repository_and_no_other(text in "oci://[aB1.:]{1,4}(/[ab.%_?#]{1,2}){1,3}(:[aB./]{0,3})?") {
            if let Ok(reference) = text.parse::<Reference>() {
                let url = reference.url().unwrap().join(&format!("manifests/{}", reference.version())).unwrap();
                prop_assert_eq!(url.path(), format!("/v2/{}/manifests/{}", reference.name, reference.version()));
                prop_assert_eq!(reference.to_string().parse::<Reference>().unwrap(), reference);
            }
        }
    }
}
