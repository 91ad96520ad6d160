//! [`Tool`]: an entry of the registry, built in or pinned by an operator.

use crate::component::Component;
use motionbox_registry::{Access, Descriptor, Grants, Limits, Secret};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use url::Url;

/// What the labels in grants stand for. An operator's tools have their own, so none can name the project store.
#[derive(Debug, Default)]
pub struct Labels {
    pub folders: BTreeMap<String, PathBuf>,
    pub programs: BTreeMap<String, Program>,
    pub endpoints: BTreeMap<String, Url>,
    pub secrets: BTreeMap<String, Secret>,
}

#[derive(Debug, Default)]
pub struct Program {
    /// A bare name is looked up on PATH.
    pub path: PathBuf,
    /// What it gets besides the variables that a grant lists.
    pub environment: Vec<(OsString, OsString)>,
    pub takes_flags_last: bool,
    /// Where it may write besides the tool's own folders.
    pub writable: Vec<PathBuf>,
    pub reach: Reach,
}

/// What a program can touch.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    #[default]
    Granted,
    /// Only its writing is confined, and only by Landlock.
    ReadsAll,
    All,
}

#[derive(Debug)]
pub struct Tool {
    pub descriptor: Descriptor,
    pub grants: Grants,
    pub limits: Limits,
    pub labels: Arc<Labels>,
    /// Built-in tools share no process or value with an operator's.
    pub is_built_in: bool,
    pub component: Component,
    /// The export to call, if it is not `motionbox:host/tool`.
    pub function: Option<String>,
    /// Of an operator's tool, a hash of all that the registry says of it.
    pub fingerprint: String,
    /// Set once the registry no longer lists it so. That ends its calls and its programs.
    pub is_withdrawn: AtomicBool,
}

impl Tool {
    pub fn new(descriptor: Descriptor, component: Component) -> Self {
        let (grants, limits, labels, is_built_in, function, fingerprint, is_withdrawn) = Default::default();
        Self { descriptor, grants, limits, labels, is_built_in, component, function, fingerprint, is_withdrawn }
    }

    pub(crate) fn folders(&self) -> impl Iterator<Item = (&String, &PathBuf, Access)> {
        self.grants.folders.iter().filter_map(|(label, access)| Some((label, self.labels.folders.get(label)?, *access)))
    }

    pub(crate) fn writable_folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.folders().filter(|(.., access)| *access == Access::Write).map(|(_, path, _)| path)
    }
}
