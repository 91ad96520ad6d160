//! [`Package`]: one release, read from its tar file. Nothing is unpacked, so no name in it reaches the file system.

use crate::{Error, Result};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::FileExt;

#[derive(Debug)]
pub(crate) struct Package {
    /// Such as `gsap@3.15.0`.
    pub id: String,
    /// Its `package.json`.
    pub manifest: Value,
    tar: File,
    /// The offset and the size of each file.
    files: BTreeMap<String, (u64, u64)>,
}

impl Package {
    pub fn read(id: String, mut tar: File) -> Result<Self> {
        std::io::Seek::rewind(&mut tar)?;
        let (mut files, length) = (BTreeMap::new(), tar.metadata()?.len());
        for entry in tar::Archive::new(&tar).entries_with_seek()? {
            let entry = entry?;
            let path = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            if entry.raw_file_position().saturating_add(entry.size()) > length {
                return Err(Error::Failed(format!("{id} is cut short")));
            }
            // The first name is the folder that the whole package lies in.
            if let Some((_, path)) = path.split_once('/').filter(|_| entry.header().entry_type().is_file()) {
                files.insert(path.to_owned(), (entry.raw_file_position(), entry.size()));
            }
        }
        let mut package = Self { id, manifest: Value::Null, tar, files };
        package.manifest = serde_json::from_str(&package.text("package.json")?).unwrap_or_default();
        Ok(package)
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn bytes(&self, path: &str) -> Result<Vec<u8>> {
        let &(offset, size) = self.files.get(path).ok_or_else(|| self.lacks(path))?;
        let mut bytes = vec![0; size as usize];
        self.tar.read_exact_at(&mut bytes, offset)?;
        Ok(bytes)
    }

    pub fn text(&self, path: &str) -> Result<String> {
        Ok(motionbox_film::decode(&self.bytes(path)?).0.into_owned())
    }

    pub fn lacks(&self, path: &str) -> Error {
        Error::Absent(format!("the npm package {} has no file {path:?}", self.id))
    }
}
