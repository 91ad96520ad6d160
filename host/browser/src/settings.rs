//! [`Settings`]: which browser to run, where it is looked for, and how its frames are read.

use motionbox_child::{Program, install_advice, on_path};
use motionbox_model::{Code, Result};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const BROWSERS: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_BROWSERS: [&str; 2] = [
    "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "Applications/Chromium.app/Contents/MacOS/Chromium",
];
const HEADLESS_SHELLS: [&str; 2] = ["chrome-headless-shell", "chromium-headless-shell"];

/// Where the headless shell lies in the folder that `motionbox setup` fills.
pub const FETCHED_BROWSER: &str = "chrome-headless-shell";

pub(crate) const CHROMIUM: Program = Program {
    name: "Chromium",
    missing: Code::BrowserUnavailable,
    // Ubuntu's package is a snap, which cannot be used.
    how_to_get: || "Run `motionbox setup`, which can fetch one; or install Google Chrome".to_owned(),
    has_own_group: true,
};

pub(crate) const XVFB: Program = Program {
    name: "Xvfb",
    missing: Code::BrowserUnavailable,
    how_to_get: || install_advice("xvfb", "xorg-x11-server-Xvfb"),
    has_own_group: false,
};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Settings {
    pub chromium: Option<PathBuf>,
    pub xvfb: Option<PathBuf>,
    pub capture: Capture,
    #[serde(default)]
    pub gpu: Gpu,
    /// Where a fetched browser is kept, and the choice among browsers.
    pub browser_cache: Option<PathBuf>,
}

/// How frames leave the browser.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Capture {
    /// The framebuffer on Linux when Xvfb is there, else screenshots.
    #[default]
    Auto,
    /// Read from a private Xvfb's memory.
    Framebuffer,
    /// Ask a headless browser for a PNG.
    Screenshot,
}

/// Whether the machine's graphics driver draws.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Gpu {
    /// Where it passes a trial and is faster.
    #[default]
    Auto,
    /// For the whole page, even if it works in software.
    On,
    /// Never, so that all machines give the same pixels.
    Off,
}

impl Settings {
    /// The folder that `motionbox setup` unpacks a browser in.
    pub fn fetched_browser(&self) -> Option<PathBuf> {
        Some(self.browser_cache.as_ref()?.join("headless-shell"))
    }

    pub fn find_xvfb(&self) -> Result<PathBuf> {
        XVFB.find(self.xvfb.as_deref(), "Xvfb")
    }

    /// The browser that is named, else every one on this machine, in the order to try them.
    pub fn candidates(&self) -> Result<Vec<PathBuf>> {
        CHROMIUM.locate(self.chromium.as_deref(), || {
            let tops = [Some(PathBuf::from("/")), std::env::home_dir()].into_iter().flatten();
            let bundles = tops.flat_map(|top| MAC_BROWSERS.map(|path| top.join(path)));
            let at_paths = bundles.chain(self.fetched_browser().map(|folder| folder.join(FETCHED_BROWSER)));
            let mut found: Vec<PathBuf> = (BROWSERS.into_iter().flat_map(on_path))
                .chain(at_paths.filter_map(|path| which::which(path).ok()))
                .chain(HEADLESS_SHELLS.into_iter().flat_map(on_path))
                .collect();
            let mut seen = std::collections::HashSet::new();
            found.retain(|path| seen.insert(path.canonicalize().ok()));
            found.sort_by_key(|path| is_snap(path));
            found
        })
    }
}

/// A link to `snap`, or a script that starts such a link, as Ubuntu's `chromium-browser` is.
pub(crate) fn is_snap(path: &Path) -> bool {
    let is_script = path.metadata().is_ok_and(|file| file.len() < 64 << 10);
    path.canonicalize().is_ok_and(|real| real.ends_with("snap"))
        || (is_script && std::fs::read_to_string(path).is_ok_and(|text| text.contains("/snap/bin/")))
}

/// Whether this browser has no window, so that it cannot draw on Xvfb.
pub(crate) fn is_headless_shell(path: &Path) -> bool {
    HEADLESS_SHELLS.iter().any(|name| path.ends_with(name))
}
