//! What on this machine, besides the film, can change a video.

use crate::settings::Settings;
use motionbox_cache::{fingerprint, key_of};
use motionbox_files::OpenFile;
use motionbox_model::sha256;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The browser's flags, the time zone, and a file that changes with any system library.
const SYSTEM: [&str; 4] = ["/etc/chromium.d", "/etc/localtime", "/etc/ld.so.cache", "/snap/chromium/current/meta"];
/// Fonts and their settings.
const FONTS: [&str; 5] =
    ["/usr/share/fonts", "/usr/local/share/fonts", "/etc/fonts", "/Library/Fonts", "/System/Library/Fonts"];
const FONTS_IN_HOME: [&str; 5] = [".fonts", ".fonts.conf", ".local/share/fonts", ".config/fontconfig", "Library/Fonts"];
const FONT_TYPES: [&str; 11] = ["ttf", "otf", "ttc", "otc", "woff", "woff2", "pfb", "pcf", "gz", "dfont", "conf"];
/// A font begins with a checksum of each of its tables.
const HEAD_BYTES: u64 = 16 << 10;
const VARIABLES: [&str; 8] =
    ["LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "TZ", "FONTCONFIG_FILE", "FONTCONFIG_PATH", "CHROMIUM_FLAGS"];
const MAX_DEPTH: u32 = 6;

/// A hash that changes when motionbox, the browser, FFmpeg, a font or the locale does.
pub(crate) fn system_key(settings: &Settings) -> String {
    let Settings { browser, media, network, .. } = settings;
    let others = [browser.find_xvfb(), media.find_ffmpeg(), media.find_ffprobe()];
    let programs = browser.candidates().into_iter().flatten().chain(others.into_iter().flatten());
    // The running binary, even if an upgrade has replaced its file.
    let own = Some(PathBuf::from("/proc/self/exe")).filter(|path| path.exists()).or(std::env::current_exe().ok());
    let paths = programs.chain(own).chain(SYSTEM.map(PathBuf::from)).chain(font_places());
    key_of(&(browser.capture, browser.gpu, network, VARIABLES.map(std::env::var_os), fingerprint(paths, MAX_DEPTH)))
}

fn font_places() -> impl Iterator<Item = PathBuf> {
    let home = std::env::home_dir().into_iter().flat_map(|home| FONTS_IN_HOME.map(|path| home.join(path)));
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
    FONTS.map(PathBuf::from).into_iter().chain(home).chain(moved).chain(named)
}

/// A hash of the fonts and their settings, which is the same on any machine that has the same, wherever they lie.
pub(crate) fn font_set() -> String {
    let mut found = BTreeSet::new();
    font_places().for_each(|path| add_fonts(&path, MAX_DEPTH, &mut found));
    key_of(&found)[..12].to_owned()
}

fn add_fonts(path: &Path, depth: u32, found: &mut BTreeSet<(u64, String)>) {
    if path.extension().is_some_and(|own| FONT_TYPES.iter().any(|kind| own.eq_ignore_ascii_case(kind))) {
        found.extend(OpenFile::at(path).and_then(|file| Ok((file.size()?, sha256(file.read_range(0, HEAD_BYTES)?)))));
    }
    for child in path.read_dir().into_iter().flatten().flatten().filter(|_| depth > 0) {
        add_fonts(&child.path(), depth - 1, found);
    }
}
