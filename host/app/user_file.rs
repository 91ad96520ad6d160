//! Changing a file that a person keeps, such as a registry or a client's settings.

use crate::data_folder::resolved;
use anyhow::{Context, Result};
use motionbox_files::{FileError, Folder};
use std::io::Write;
use std::path::Path;

/// Replaces it atomically, or makes it and its folders. A link to it stays a link, and its permissions stay.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let real = resolved(path).with_context(|| format!("{} is not a file's path", path.display()))?;
    let (folder, name) =
        real.parent().zip(real.file_name()).with_context(|| format!("{} is no file", real.display()))?;
    Ok(Folder::create(folder)?.write_with(&name.to_string_lossy(), |file, target| {
        let kept = target.metadata().map_or(Ok(()), |old| file.set_permissions(old.permissions()));
        let written = kept.and_then(|()| file.write_all(bytes)).and_then(|()| file.sync_all());
        written.map_err(|error| FileError::Other(format!("cannot write {}: {error}", target.display())))
    })?)
}
