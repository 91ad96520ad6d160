//! [`Catalogue`]: where blocks come from.

use crate::Item;
use motionbox_model::{Code, Result};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub const INDEX: &str = "registry.json";
pub(crate) const MANIFEST: &str = "registry-item.json";
const MAX_JSON_BYTES: u64 = 8 << 20;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// A relative path, as a URL has it.
pub fn in_url(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string()
}

/// The folder of a catalogue's URL, which may name it or a JSON file in it. It has no last `/`.
pub fn base_url(url: &str) -> &str {
    let url = url.split(['?', '#']).next().unwrap_or_default();
    url.rsplit_once('/').filter(|(_, name)| name.is_empty() || name.ends_with(".json")).map_or(url, |(base, _)| base)
}

/// A URL without its user and password, which must not end up in a film.
pub fn without_login(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let host = rest[..rest.find('/').unwrap_or(rest.len())].rfind('@').map_or(0, |at| at + 1);
    format!("{scheme}://{}", &rest[host..])
}

/// A line of a catalogue's index.
#[derive(Debug, Clone, Deserialize)]
pub struct Listed {
    pub name: String,
    #[serde(rename = "type")]
    kind: String,
}

impl Listed {
    pub(crate) fn is_component(&self) -> bool {
        self.kind == "hyperframes:component"
    }

    pub(crate) fn folder(&self) -> String {
        format!("{}/{}", if self.is_component() { "components" } else { "blocks" }, self.name)
    }

    /// An example is a whole film.
    fn is_installable(&self) -> bool {
        let is_plain = self.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        is_plain && (1..=100).contains(&self.name.len()) && (self.is_component() || self.kind == "hyperframes:block")
    }
}

pub trait Catalogue {
    /// For messages, and for the film's record. None for the built-in one.
    fn location(&self) -> Option<String>;

    /// A file of at most `limit` bytes, by its path.
    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>>;

    /// The same for a file that an item names by URL.
    fn download(&self, url: &str, limit: u64) -> Result<Vec<u8>>;

    /// Its blocks and components. An item that is malformed does not take the others with it.
    fn list(&self) -> Result<Vec<Listed>> {
        #[derive(Deserialize)]
        struct Index {
            items: Vec<Value>,
        }
        let Index { items } = parse(INDEX, &self.read(INDEX, MAX_JSON_BYTES)?)?;
        Ok(items.into_iter().flat_map(Listed::deserialize).filter(Listed::is_installable).collect())
    }

    fn item(&self, listed: &Listed) -> Result<Item> {
        let path = format!("{}/{MANIFEST}", listed.folder());
        parse(&path, &self.read(&path, MAX_JSON_BYTES)?)
    }
}

pub(crate) fn parse<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
        .map_err(|error| Code::InvalidArgument.with(format!("{name} is malformed: {error}.")))
}
