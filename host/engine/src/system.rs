//! What on this machine, besides the film, can change a video.

use crate::settings::Settings;
use motionbox_cache::{fingerprint, key_of};
use std::path::PathBuf;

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
pub(crate) fn system_key(settings: &Settings) -> String {
    let Settings { browser, media, network, .. } = settings;
    let others = [browser.find_xvfb(), media.find_ffmpeg(), media.find_ffprobe()];
    let programs = browser.candidates().into_iter().flatten().chain(others.into_iter().flatten());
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
    let paths = programs.chain(own).chain(SYSTEM.map(PathBuf::from)).chain(home).chain(moved).chain(named);
    key_of(&(browser.capture, browser.gpu, network, VARIABLES.map(std::env::var_os), fingerprint(paths, MAX_DEPTH)))
}
