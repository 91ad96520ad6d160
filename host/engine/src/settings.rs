//! [`Settings`]: which programs the engine runs, and how.

use crate::{Code, Result};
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Program {
    Chromium,
    Xvfb,
    Ffmpeg,
    Ffprobe,
}

impl Program {
    pub fn name(self) -> &'static str {
        match self {
            Self::Chromium => "Chromium",
            Self::Xvfb => "Xvfb",
            Self::Ffmpeg => "FFmpeg",
            Self::Ffprobe => "FFprobe",
        }
    }

    fn candidates(self) -> &'static [&'static str] {
        match self {
            Self::Chromium => &[
                "chromium",
                "chromium-browser",
                "google-chrome",
                "google-chrome-stable",
                "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
                "/Applications/Chromium.app/Contents/MacOS/Chromium",
            ],
            Self::Xvfb => &["Xvfb"],
            Self::Ffmpeg => &["ffmpeg"],
            Self::Ffprobe => &["ffprobe"],
        }
    }

    pub(crate) fn code(self) -> Code {
        match self {
            Self::Chromium | Self::Xvfb => Code::BrowserUnavailable,
            Self::Ffmpeg | Self::Ffprobe => Code::FfmpegUnavailable,
        }
    }

    /// How to get the program.
    pub fn remedy(self) -> String {
        let install = match (self, cfg!(target_os = "macos")) {
            (Self::Chromium, false) => "apt-get install chromium",
            (Self::Chromium, true) => "brew install --cask google-chrome",
            (Self::Xvfb, _) => "apt-get install xvfb",
            (Self::Ffmpeg | Self::Ffprobe, false) => "apt-get install ffmpeg",
            (Self::Ffmpeg | Self::Ffprobe, true) => "brew install ffmpeg",
        };
        let name = self.name();
        format!(
            "Install it ({install}), or name it with --{} or MOTIONBOX_{}.",
            name.to_lowercase(),
            name.to_uppercase()
        )
    }
}

impl Default for Settings {
    fn default() -> Self {
        let (chromium, xvfb, ffmpeg, ffprobe, network, package_cache, render_cache) = Default::default();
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
        }
    }
}

impl Settings {
    pub const STALL_SECONDS: u64 = 60;
    pub const RENDER_CACHE_MB: u64 = 2000;

    pub fn packages(&self) -> Packages {
        Packages::new(self.network, self.package_cache.clone())
    }

    /// The program that a setting names, else the first on PATH.
    pub fn find(&self, program: Program) -> Result<PathBuf> {
        let named = match program {
            Program::Chromium => &self.chromium,
            Program::Xvfb => &self.xvfb,
            Program::Ffmpeg => &self.ffmpeg,
            Program::Ffprobe => &self.ffprobe,
        };
        let (found, place) = match named {
            Some(path) => (which::which(path).ok(), format!("at {}", path.display())),
            None => (program.candidates().iter().find_map(|name| which::which(name).ok()), "on PATH".to_owned()),
        };
        found.ok_or_else(|| {
            program.code().with(format!("{} was not found {place}. {}", program.name(), program.remedy()))
        })
    }
}
