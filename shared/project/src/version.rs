//! [`Version`]: one immutable point in a project's history.

use crate::ids::numbered_id;
use crate::{Host, record, timestamp};
use motionbox_files::Digest;
use motionbox_model::sha256;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A file's content, stored under its hash.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blob {
    pub sha256: String,
    pub size: u64,
}

impl From<Digest> for Blob {
    fn from(Digest { sha256, size }: Digest) -> Self {
        Self { sha256, size }
    }
}

/// Every file of a film, by path.
pub type Manifest = BTreeMap<String, Blob>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum VersionSource {
    Create,
    Edit,
    Import,
    Restore,
    DirectEdit,
    Recovery,
}

/// What a version is to the person in the Studio. An agent's version has no role.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Person,
    Undo,
    Redo,
    Merge,
}

impl Role {
    /// The Studio calls the same tools as an agent, and says who asks by how its request ids begin.
    fn prefix(self) -> &'static str {
        match self {
            Self::Person => "studio:person:",
            Self::Undo => "studio:undo:",
            Self::Redo => "studio:redo:",
            Self::Merge => "studio:merge:",
        }
    }

    pub fn request_id(self, id: &str) -> String {
        format!("{}{id}", self.prefix())
    }

    pub(crate) fn of(request_id: &str) -> Option<Self> {
        [Self::Person, Self::Undo, Self::Redo].into_iter().find(|role| request_id.starts_with(role.prefix()))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Version {
    pub id: String,
    pub number: u32,
    pub created_at: String,
    pub source: VersionSource,
    pub summary: String,
    pub revision: String,
    pub requirements: String,
    pub files: Manifest,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// The number of the version that a restore brought back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub restored: Option<u32>,
}

impl Version {
    pub(crate) fn new<H: Host>(
        number: u32,
        source: VersionSource,
        summary: String,
        requirements: String,
        files: Manifest,
    ) -> Self {
        let hashes: BTreeMap<&String, &String> = files.iter().map(|(path, blob)| (path, &blob.sha256)).collect();
        let revision = sha256(record::bytes(&(&requirements, hashes)));
        let (id, created_at) = (numbered_id::<H>(number), timestamp(H::now()));
        Self { id, number, created_at, source, summary, revision, requirements, files, role: None, restored: None }
    }

    /// Its record, from the project's folder.
    pub fn path(number: u32) -> String {
        format!("history/versions/{number}.json")
    }

    /// The paths that are added, removed or changed in `other`, in order.
    pub fn changed_paths(&self, other: &Manifest) -> Vec<String> {
        let changed = self.files.iter().filter(|(path, blob)| other.get(*path) != Some(blob)).map(|(path, _)| path);
        let mut paths: Vec<String> =
            changed.chain(other.keys().filter(|path| !self.files.contains_key(*path))).cloned().collect();
        paths.sort();
        paths
    }
}
