//! [`Settings`]: which programs the engine runs, and how.

use motionbox_browser::{Launcher, Pool};
use motionbox_cache::Cache;
use motionbox_child::Run;
use motionbox_files::Folder;
use motionbox_film::Network;
use motionbox_media::Ffmpeg;
use motionbox_model::{Code, Result};
use motionbox_packages::Packages;
use motionbox_page::Toolchain;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// Its JSON is flat, with the names of the command line's flags.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Settings {
    #[serde(flatten)]
    pub browser: motionbox_browser::Settings,
    #[serde(flatten)]
    pub media: motionbox_media::Settings,
    /// How long one step, such as a frame, may take before the run fails.
    pub stall_seconds: u64,
    pub network: Network,
    /// Without one, packages are fetched for each run.
    pub package_cache: Option<PathBuf>,
    /// Where segments and videos are kept for later exports, and how many megabytes of them.
    pub render_cache: Option<PathBuf>,
    pub render_cache_mb: u64,
    pub speech: motionbox_speech::Home,
    /// A plan's folder, from which alone packages and narration then come.
    #[serde(skip)]
    pub carried: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        let (browser, media, network, package_cache, render_cache, speech, carried) = Default::default();
        let (stall_seconds, render_cache_mb) = (Self::STALL_SECONDS, Self::RENDER_CACHE_MB);
        Self { browser, media, stall_seconds, network, package_cache, render_cache, render_cache_mb, speech, carried }
    }
}

impl Settings {
    pub const STALL_SECONDS: u64 = 60;
    pub const RENDER_CACHE_MB: u64 = 2000;
    /// In a plan's folder.
    pub const CARRIED_PACKAGES: &str = "packages";
    pub const CARRIED_SPEECH: &str = "speech";

    pub fn packages(&self) -> Packages {
        Packages::new(self.network, self.package_cache.clone())
    }

    /// The render cache. None if it is off or cannot be opened, which only costs time.
    pub fn cache(&self) -> Option<Cache> {
        let limit = Some(self.render_cache_mb.saturating_mul(1_000_000)).filter(|limit| *limit > 0)?;
        Some(Cache { folder: Folder::create(self.render_cache.as_ref()?).ok()?, limit: Some(limit) })
    }

    /// For a new run, which gets the browser that a `pool` has kept.
    pub fn toolchain(&self, pool: Option<&Pool>) -> Result<Toolchain> {
        let launcher = match pool {
            Some(pool) => pool.take(&self.browser, self.stall_seconds)?,
            None => Launcher::new(Run::new(self.stall_seconds)?, &self.browser),
        };
        let run = launcher.run.clone();
        let packages = match &self.carried {
            Some(plan) => Packages::carried(self.network, plan.join(Self::CARRIED_PACKAGES))
                .map_err(|cause| Code::IoFailed.with(format!("the plan's packages cannot be read: {cause}")))?,
            None => self.packages(),
        };
        Ok(Toolchain {
            ffmpeg: Ffmpeg::new(&run, &self.media),
            run,
            launcher,
            packages: packages.into(),
            speech: self.speech.clone(),
            speech_deadline: None,
            carried_speech: self.carried.as_ref().map(|plan| plan.join(Self::CARRIED_SPEECH)),
            cache: self.cache(),
        })
    }
}
