//! [`Environment`]: what the application gives the sandbox.

use crate::{Audit, PreviewOptions};
use motionbox_files::{Folder, Lock, OpenFile};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// What the application offers behind the `media` capability.
pub trait Services: Send + Sync {
    fn start_export(&self, job: &Folder, alive: Lock, copy: Option<&Path>) -> std::io::Result<()>;
    fn preview_url(&self, film: &Folder, options: PreviewOptions) -> Option<String>;
    fn is_previewed(&self, film: &Folder) -> bool;
    fn tell_preview(&self, film: &Folder, notice: Option<Value>);
    /// Whether this is the film of one of the data folder's projects.
    fn is_project_film(&self, path: &Path) -> bool;
    fn download_url(&self, file: &OpenFile, name: &str) -> Option<String>;
}

/// What the operator set for the whole server. Every path is canonical.
pub struct Environment {
    pub workspaces: Vec<PathBuf>,
    /// Folders where no argument may create a file, even inside a workspace.
    pub protected: Vec<PathBuf>,
    /// Where compiled components may be kept.
    pub cache: Option<PathBuf>,
    pub audit: Option<Audit>,
    pub engine: motionbox_engine::Settings,
    /// The built-in tools read it as the connection's `max-wait-seconds`.
    pub max_wait_seconds: Option<u32>,
    pub services: Box<dyn Services>,
}
