//! [`Component`]: a tool's code, and the checks that an operator's passes before it is compiled.

use anyhow::{Context, Result, ensure};
use motionbox_files::OpenFile;
use motionbox_model::sha256;
use motionbox_registry::{Grants, Interfaces, to_component};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub enum Component {
    Checked(Cow<'static, [u8]>),
    /// Not yet read. The bytes that are then hashed are the bytes that are compiled.
    Pinned {
        path: PathBuf,
        sha256: String,
    },
}

pub(crate) fn read_file(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = OpenFile::at(path)?;
    ensure!(file.size()? <= limit, "{} is larger than {} MiB", path.display(), limit >> 20);
    Ok(file.read_range(0, limit)?)
}

impl Component {
    pub const MAX_BYTES: u64 = 256 << 20;

    pub fn read(path: &Path) -> Result<Vec<u8>> {
        read_file(path, Self::MAX_BYTES)
    }

    pub(crate) fn bytes(&self, grants: &Grants, function: Option<&str>) -> Result<Cow<'_, [u8]>> {
        let (path, pinned) = match self {
            Self::Checked(bytes) => return Ok(Cow::Borrowed(bytes)),
            Self::Pinned { path, sha256 } => (path, sha256),
        };
        let bytes = Self::read(path)?;
        let (found, file) = (sha256(&bytes), path.display());
        ensure!(found.eq_ignore_ascii_case(pinned), "{file} has SHA-256 {found}, not the pinned {pinned}");
        let checked = to_component(bytes.into()).and_then(|component| Ok((Interfaces::of(&component)?, component)));
        let (interfaces, component) = checked.with_context(|| format!("{file} is not a valid component"))?;
        match function.and_then(|name| name.split('#').next()) {
            Some(name) => ensure!(interfaces.exports.iter().any(|own| own == name), "it does not export {name:?}"),
            None => ensure!(interfaces.is_tool(), "it does not export motionbox:host/tool"),
        }
        let ungranted = grants.ungranted(&interfaces.imports);
        ensure!(ungranted.is_empty(), "it imports {}, which the registry does not grant it", ungranted.join(", "));
        Ok(component)
    }
}
