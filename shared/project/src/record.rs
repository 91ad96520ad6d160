//! Records: the store's JSON files.

use motionbox_files::{Files, optional};
use motionbox_model::{Code, Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) fn bytes(record: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(record).expect("records have only string keys")
}

pub(crate) fn damaged(dir: &impl Files, path: &str, cause: &str) -> Error {
    Code::StoreDamaged.with(format!("{}/{path} {cause}. Put it back from a backup.", dir.location()))
}

pub(crate) fn find<T: DeserializeOwned>(dir: &impl Files, path: &str) -> Result<Option<T>> {
    let parse =
        |bytes: Vec<u8>| serde_json::from_slice(&bytes).map_err(|e| damaged(dir, path, &format!("is damaged: {e}")));
    optional(dir.read(path))?.map(parse).transpose()
}

pub(crate) fn read<T: DeserializeOwned>(dir: &impl Files, path: &str) -> Result<T> {
    find(dir, path)?.ok_or_else(|| damaged(dir, path, "is missing"))
}

/// Replaces a record so that even a loss of power leaves the old one or the new one. The caller holds a lock.
pub(crate) fn replace(dir: &impl Files, path: &str, record: &impl Serialize) -> Result<()> {
    let draft = format!("{path}.draft");
    dir.write(&draft, &bytes(record))?;
    dir.sync(&draft)?;
    Ok(dir.rename(&draft, dir, path, motionbox_files::Rename::Replace)?)
}
