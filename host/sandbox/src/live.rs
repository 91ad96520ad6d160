//! [`RegistryFile`]: the operator's registry, as a server reads it at its start and whenever it has changed.

use crate::operator::{admit, read_registry, steps};
use crate::vetted::stamp;
use crate::{Entry, Reserved, Tool};
use anyhow::{Context, Result};
use std::io::Write;
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub struct RegistryFile {
    path: PathBuf,
    reserved: Reserved,
    cache: Option<PathBuf>,
    /// The file's when it was last read.
    stamp: Option<String>,
}

fn tell(line: std::fmt::Arguments<'_>) {
    let _ = writeln!(std::io::stderr(), "motionbox: {line}");
}

impl RegistryFile {
    pub fn new(path: &Path, reserved: Reserved, cache: Option<PathBuf>) -> Result<Self> {
        Ok(Self { path: std::path::absolute(path)?, reserved, cache, stamp: None })
    }

    /// An entry that is refused is named on stderr.
    pub fn load(&mut self) -> Result<Vec<Tool>> {
        self.stamp = stamp(&self.path);
        let entries = read_registry(&self.path)
            .and_then(|document| admit(&self.path, document, &self.reserved, self.cache.as_deref()))
            .with_context(|| format!("cannot use the registry {}", self.path.display()))?;
        let admitted =
            |Entry { name, tool }| tool.inspect_err(|error| tell(format_args!("left out {name}: {error:#}")));
        Ok(entries.into_iter().flat_map(admitted).collect())
    }

    /// Its tools, if it has changed and may be used.
    pub(crate) fn reload(&mut self, workspaces: &[PathBuf]) -> Option<Vec<Tool>> {
        let now = stamp(&self.path);
        if std::mem::replace(&mut self.stamp, now.clone()) == now {
            return None;
        }
        if steps(&self.path).iter().any(|step| workspaces.iter().any(|folder| step.starts_with(folder))) {
            tell(format_args!("the registry has changed, but an agent can write where it lies. Restart to load it."));
            return None;
        }
        self.load().inspect_err(|error| tell(format_args!("{error:#}. The tools stay as they were."))).ok()
    }
}
