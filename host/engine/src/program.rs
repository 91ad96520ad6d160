//! [`Program`]: the outside programs that the engine runs, where each is looked for, and how to get it.

use crate::Code;
use std::path::{Path, PathBuf};

/// Looked in after `PATH`. A client that was started from the Dock or a launcher has none of them there.
const USUAL_FOLDERS: [&str; 5] =
    ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin", "/home/linuxbrew/.linuxbrew/bin", "/snap/bin"];

const BROWSERS: [&str; 4] = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MAC_BROWSERS: [&str; 2] = [
    "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "Applications/Chromium.app/Contents/MacOS/Chromium",
];
const HEADLESS_SHELLS: [&str; 2] = ["chrome-headless-shell", "chromium-headless-shell"];

/// Where the headless shell lies in the folder that `motionbox setup` fills.
pub const FETCHED_BROWSER: &str = "chrome-headless-shell";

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

    pub(crate) fn code(self) -> Code {
        match self {
            Self::Chromium | Self::Xvfb => Code::BrowserUnavailable,
            Self::Ffmpeg | Self::Ffprobe => Code::FfmpegUnavailable,
        }
    }

    /// How to get the program.
    pub fn remedy(self) -> String {
        let install = |apt: &str, dnf: &str| match () {
            () if cfg!(target_os = "macos") => format!("brew install {apt}"),
            () if which::which("dnf").is_ok() => format!("sudo dnf install {dnf}"),
            () => format!("sudo apt-get install {apt}"),
        };
        let get = match self {
            // Ubuntu's package is a snap, which cannot be used.
            Self::Chromium => "Run `motionbox setup`, which can fetch one; or install Google Chrome".to_owned(),
            Self::Xvfb => format!("Install it ({})", install("xvfb", "xorg-x11-server-Xvfb")),
            Self::Ffmpeg | Self::Ffprobe => format!("Install it ({})", install("ffmpeg", "ffmpeg-free openh264")),
        };
        let name = self.name();
        format!("{get}, or name it with --{} or MOTIONBOX_{}.", name.to_lowercase(), name.to_uppercase())
    }

    /// Every copy on this machine, in the order to try them. `fetched` is the folder that `motionbox setup` fills.
    pub(crate) fn installed(self, fetched: Option<&Path>) -> Vec<PathBuf> {
        if self != Self::Chromium {
            return on_path(&self.name().replace("FF", "ff")).take(1).collect();
        }
        let tops = [Some(PathBuf::from("/")), std::env::home_dir()].into_iter().flatten();
        let bundles = tops.flat_map(|top| MAC_BROWSERS.map(|path| top.join(path)));
        let at_paths = bundles.chain(fetched.map(|folder| folder.join(FETCHED_BROWSER)));
        let mut found: Vec<PathBuf> = (BROWSERS.into_iter().flat_map(on_path))
            .chain(at_paths.filter_map(|path| which::which(path).ok()))
            .chain(HEADLESS_SHELLS.into_iter().flat_map(on_path))
            .collect();
        let mut seen = std::collections::HashSet::new();
        found.retain(|path| seen.insert(path.canonicalize().ok()));
        found.sort_by_key(|path| is_snap(path));
        found
    }
}

/// Whether a program here is found whatever `PATH` a client has.
pub fn is_in_usual_folder(path: &Path) -> bool {
    USUAL_FOLDERS.into_iter().chain(["/usr/bin", "/bin"]).any(|folder| path.parent() == Some(folder.as_ref()))
}

fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let usual = USUAL_FOLDERS.map(|folder| which::which(Path::new(folder).join(name)).ok());
    which::which_all(name).into_iter().flatten().chain(usual.into_iter().flatten())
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
