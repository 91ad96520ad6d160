//! [`Settings`]: which programs the engine runs, and how.

use crate::{Program, Result};
use motionbox_film::Network;
use motionbox_packages::Packages;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Settings {
    pub chromium: Option<PathBuf>,
    pub xvfb: Option<PathBuf>,
    pub ffmpeg: Option<PathBuf>,
    pub ffprobe: Option<PathBuf>,
    pub unconfined_ffmpeg: bool,
    pub capture: Capture,
    /// How long one step, such as a frame, may take before the run fails.
    pub stall_seconds: u64,
    pub network: Network,
    /// Without one, packages are fetched for each run.
    pub package_cache: Option<PathBuf>,
    /// Where segments and videos are kept for later exports, and how many megabytes of them.
    pub render_cache: Option<PathBuf>,
    pub render_cache_mb: u64,
    /// Where a fetched browser is kept, and the choice among browsers.
    pub browser_cache: Option<PathBuf>,
}

/// How frames leave the browser.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Capture {
    /// The framebuffer on Linux when Xvfb is there, else screenshots.
    Auto,
    /// Read from a private Xvfb's memory.
    Framebuffer,
    /// Ask a headless browser for a PNG.
    Screenshot,
}

impl Default for Settings {
    fn default() -> Self {
        let (chromium, xvfb, ffmpeg, ffprobe, network, package_cache, render_cache, browser_cache) = Default::default();
        Self {
            chromium,
            xvfb,
            ffmpeg,
            ffprobe,
            unconfined_ffmpeg: false,
            capture: Capture::Auto,
            stall_seconds: Self::STALL_SECONDS,
            network,
            package_cache,
            render_cache,
            render_cache_mb: Self::RENDER_CACHE_MB,
            browser_cache,
        }
    }
}

impl Settings {
    pub const STALL_SECONDS: u64 = 60;
    pub const RENDER_CACHE_MB: u64 = 2000;

    pub fn packages(&self) -> Packages {
        Packages::new(self.network, self.package_cache.clone())
    }

    /// The folder that `motionbox setup` unpacks a browser in.
    pub fn fetched_browser(&self) -> Option<PathBuf> {
        Some(self.browser_cache.as_ref()?.join("headless-shell"))
    }

    /// The first of [`Self::candidates`].
    pub fn find(&self, program: Program) -> Result<PathBuf> {
        Ok(self.candidates(program)?.swap_remove(0))
    }

    /// The program that a setting names, else those that are installed. There is at least one.
    pub(crate) fn candidates(&self, program: Program) -> Result<Vec<PathBuf>> {
        let named = match program {
            Program::Chromium => self.chromium.clone(),
            Program::Xvfb => self.xvfb.clone(),
            Program::Ffmpeg => self.ffmpeg.clone(),
            // The two come as a pair.
            Program::Ffprobe => (self.ffprobe.clone())
                .or_else(|| which::which(self.find(Program::Ffmpeg).ok()?.with_file_name("ffprobe")).ok()),
        };
        let (found, place) = match named {
            Some(path) => (Vec::from_iter(which::which(&path).ok()), format!("at {}", path.display())),
            None => (program.installed(self.fetched_browser().as_deref()), "on PATH".to_owned()),
        };
        if found.is_empty() {
            return Err(program.code().with(format!("{} was not found {place}. {}", program.name(), program.remedy())));
        }
        Ok(found)
    }
}
