//! What on this machine, besides the film, can change a video.

use crate::cache::sha256;
use crate::{Program, Settings};
use std::fmt::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// Fonts and their settings, the time zone, and a file that changes with any system library.
const SYSTEM: [&str; 9] = [
    "/etc/chromium.d",
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "/etc/fonts",
    "/Library/Fonts",
    "/System/Library/Fonts",
    "/etc/localtime",
    "/etc/ld.so.cache",
    "/snap/chromium/current/meta",
];
const IN_HOME: [&str; 5] = [".fonts", ".fonts.conf", ".local/share/fonts", ".config/fontconfig", "Library/Fonts"];
const VARIABLES: [&str; 8] =
    ["LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "TZ", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "CHROMIUM_FLAGS"];
const MAX_DEPTH: u32 = 6;

/// A hash that changes when motionbox, the browser, FFmpeg, a font or the locale does.
pub(crate) fn identity(settings: &Settings) -> String {
    let programs = [Program::Chromium, Program::Xvfb, Program::Ffmpeg, Program::Ffprobe];
    let programs = programs.into_iter().flat_map(|program| settings.candidates(program).unwrap_or_default());
    let home = std::env::home_dir().into_iter().flat_map(|home| IN_HOME.map(|path| home.join(path)));
    let moved = [
        ("XDG_DATA_DIRS", "fonts"),
        ("XDG_DATA_HOME", "fonts"),
        ("XDG_CONFIG_HOME", "fontconfig"),
        ("FONTCONFIG_PATH", ""),
    ]
    .into_iter();
    let moved = moved.flat_map(|(name, part)| {
        let list = std::env::var_os(name).unwrap_or_default();
        std::env::split_paths(&list)
            .filter(|folder| folder.is_absolute())
            .map(|folder| folder.join(part))
            .collect::<Vec<_>>()
    });
    let named = std::env::var_os("FONTCONFIG_FILE").map(PathBuf::from);
    // The running binary, even if an upgrade has replaced its file.
    let own = Some(PathBuf::from("/proc/self/exe")).filter(|path| path.exists()).or(std::env::current_exe().ok());
    let mut text = format!("{:?} {:?} {:?}", settings.capture, settings.network, VARIABLES.map(std::env::var_os));
    for path in programs.chain(own).chain(SYSTEM.map(PathBuf::from)).chain(home).chain(moved).chain(named) {
        describe(&path, MAX_DEPTH, &mut text);
    }
    sha256(text)
}

/// A hash that changes when any of these files does.
pub(crate) fn fingerprint(files: &[PathBuf]) -> String {
    let mut text = String::new();
    files.iter().for_each(|path| describe(path, 0, &mut text));
    sha256(text)
}

fn describe(path: &Path, depth: u32, text: &mut String) {
    let Ok(found) = path.metadata() else { return };
    if !found.is_dir() {
        let _ = writeln!(text, "{} {} {} {}", path.display(), found.len(), found.ctime(), found.ctime_nsec());
    } else if depth > 0 {
        let mut children: Vec<PathBuf> =
            path.read_dir().into_iter().flatten().flatten().map(|one| one.path()).collect();
        children.sort();
        children.iter().for_each(|child| describe(child, depth - 1, text));
    }
}
