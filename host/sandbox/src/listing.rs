//! [`Tool`]: an entry of the registry, built in or pinned by an operator.

use motionbox_registry::{Access, Descriptor, Grants, Limits};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use url::Url;

/// What the labels in grants stand for. An operator's tools have their own, so none can name the project store.
#[derive(Debug, Default)]
pub struct Labels {
    pub folders: BTreeMap<String, PathBuf>,
    pub programs: BTreeMap<String, Program>,
    pub endpoints: BTreeMap<String, Url>,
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
    pub is_unconfined: bool,
}

#[derive(Debug)]
pub struct Tool {
    pub descriptor: Descriptor,
    pub grants: Grants,
    pub limits: Limits,
    pub labels: Arc<Labels>,
    /// Built-in tools share no process or value with an operator's.
    pub is_built_in: bool,
    /// Read once, so the bytes that were hashed are the bytes that are compiled.
    pub component: Cow<'static, [u8]>,
}

impl Tool {
    pub(crate) fn writable_folders(&self) -> impl Iterator<Item = &PathBuf> {
        let labels = self.grants.folders.iter().filter(|(_, access)| **access == Access::Write);
        labels.filter_map(|(label, _)| self.labels.folders.get(label))
    }
}
