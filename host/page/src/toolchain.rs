//! [`Toolchain`]: the outside programs and the packages of one run.

use motionbox_browser::Launcher;
use motionbox_cache::Cache;
use motionbox_child::Run;
use motionbox_media::Ffmpeg;
use motionbox_model::Result;
use motionbox_packages::Packages;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

#[derive(Debug)]
pub struct Toolchain {
    pub run: Run,
    pub ffmpeg: Ffmpeg,
    pub launcher: Launcher,
    pub packages: Arc<Packages>,
    pub speech: motionbox_speech::Home,
    /// For a call that must be answered in time: when to stop waiting for narration, which is then spoken without it.
    pub speech_deadline: Option<Instant>,
    /// The narration that another machine has spoken for this run.
    pub carried_speech: Option<PathBuf>,
    /// Keeps the hashes of large files.
    pub cache: Option<Cache>,
}

impl Toolchain {
    /// Does work that may wait on the network.
    pub(crate) fn fetch<T: Send + 'static>(&self, work: impl FnOnce(&Packages) -> T + Send + 'static) -> Result<T> {
        let packages = Arc::clone(&self.packages);
        self.run.wait_for(move || work(&packages))
    }
}
