//! [`Note`]: a short answer that took long to find, kept until what it depends on changes.

use motionbox_files::{Files, Folder};
use std::path::Path;

/// One that cannot be read or written only costs time.
pub struct Note {
    folder: Option<Folder>,
    name: String,
    key: String,
}

impl Note {
    /// `key` is a hash of all that the answer depends on. Without a `folder`, nothing is kept.
    pub fn new(folder: Option<&Path>, name: &str, key: String) -> Self {
        Self { folder: folder.and_then(|path| Folder::create(path).ok()), name: name.to_owned(), key }
    }

    pub fn read(&self) -> Option<String> {
        let text = String::from_utf8(self.folder.as_ref()?.read(&self.name).ok()?).ok()?;
        text.strip_prefix(&self.key).map(str::to_owned)
    }

    pub fn write(&self, answer: &str) {
        let _ = self.folder.as_ref().map(|folder| folder.write(&self.name, (self.key.clone() + answer).as_bytes()));
    }

    pub fn forget(&self) {
        let _ = self.folder.as_ref().map(|folder| folder.remove(&self.name));
    }
}
