//! The grants of requests that a tool makes: to a server, and to another tool. Each may be written as a bare name.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;
use std::path::PathBuf;

fn named<'de, D: Deserializer<'de>, T: DeserializeOwned>(from: D, key: &str) -> Result<Vec<T>, D::Error> {
    let whole = |item: Value| if item.is_string() { json!({ key: item }) } else { item };
    Vec::<Value>::deserialize(from)?
        .into_iter()
        .map(|item| T::deserialize(whole(item)).map_err(Error::custom))
        .collect()
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct HttpGrant {
    /// A label. Its URL's origin is what may be asked.
    pub endpoint: String,
    /// Besides GET and HEAD.
    #[serde(default)]
    pub methods: Vec<Method>,
    /// The header in which it needs a secret, as in [`HttpGrant::BEARER`].
    pub secret: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Method {
    Get,
    Head,
    Post,
    Put,
    Patch,
    Delete,
}

impl Method {
    pub fn name(self) -> String {
        format!("{self:?}").to_uppercase()
    }
}

impl HttpGrant {
    const BEARER: &str = "Authorization: Bearer {}";

    pub(crate) fn list<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Self>, D::Error> {
        named(from, "endpoint")
    }

    pub fn allows(&self, method: &str) -> bool {
        [Method::Get, Method::Head].iter().chain(&self.methods).any(|own| own.name() == method)
    }

    /// The header's name, and its value with `{}` for the secret. None if that is not its form.
    pub fn secret_header(&self) -> Option<(&str, &str)> {
        let (name, value) = self.secret.as_deref().unwrap_or(Self::BEARER).split_once(':')?;
        let is_name =
            !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        (is_name && value.contains("{}")).then_some((name, value.trim()))
    }
}

/// Where the host finds a secret. The registry never holds one.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Secret {
    Env(String),
    File(PathBuf),
}

impl std::fmt::Display for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Env(name) => write!(f, "the environment variable {name:?}"),
            Self::File(path) => write!(f, "the file {path:?}"),
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ToolGrant {
    pub name: String,
    /// All that a call may have, by name. None allows any.
    pub arguments: Option<BTreeMap<String, Allowed>>,
    /// Whether the tool may be given paths that the caller could not reach itself.
    #[serde(default)]
    pub any_path: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "an argument's grant must be true, or a list of its values")]
pub enum Allowed {
    Any(bool),
    /// `null` among them lets it be left out.
    OneOf(Vec<Value>),
}

impl ToolGrant {
    pub(crate) fn list<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Self>, D::Error> {
        named(from, "name")
    }

    /// The first argument that this does not allow as it is given. One that is left out has a default, which may be
    /// another action.
    pub fn refused_in<'a>(&'a self, given: &'a Map<String, Value>) -> Option<&'a str> {
        let allowed = self.arguments.as_ref()?;
        let is_refused = |name: &&String| match allowed.get(*name) {
            Some(Allowed::Any(true)) => false,
            Some(Allowed::OneOf(values)) => !values.contains(given.get(*name).unwrap_or(&Value::Null)),
            _ => given.contains_key(*name),
        };
        given.keys().chain(allowed.keys()).find(is_refused).map(String::as_str)
    }
}
