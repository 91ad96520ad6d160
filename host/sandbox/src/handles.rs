//! What a guest's handles stand for.

use motionbox_files::{Folder, OpenFile};
use motionbox_media::MediaInfo;
use motionbox_registry::Access;
use std::path::PathBuf;
use std::sync::OnceLock;

#[derive(Debug)]
pub struct Dir {
    pub(crate) folder: Folder,
    pub(crate) access: Access,
}

#[derive(Debug)]
pub struct File {
    pub(crate) open: OpenFile,
    pub(crate) probed: OnceLock<MediaInfo>,
}

#[derive(Debug)]
pub struct Destination(pub(crate) PathBuf);

impl From<OpenFile> for File {
    fn from(open: OpenFile) -> Self {
        Self { open, probed: OnceLock::new() }
    }
}
