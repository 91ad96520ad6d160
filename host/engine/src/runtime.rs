//! The page runtime's files, which preview and render both serve, and how they enter a film.

use motionbox_film::{Composition, decode, with_scripts};

/// The URL path that the runtime lies under. A film's own dot-folders are never served, so it hides nothing.
pub const PREFIX: &str = "/.motionbox/";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Render,
    Preview,
}

/// One of the runtime's files, by its name under [`PREFIX`].
pub fn file(name: &str) -> Option<&'static str> {
    macro_rules! files {
        ($($name:literal)*) => {
            match name {
                $($name => Some(include_str!(concat!("../page/", $name))),)*
                _ => None,
            }
        };
    }
    files!("animations.js" "clips.js" "clock.js" "film.js" "footage.js" "media.js" "playback.js" "prelude.js"
        "remote.js" "resources.js" "stage.html" "stage.js" "timelines.js" "timing.js")
}

/// A film's entry file with the runtime ahead of it.
pub fn entry_page(source: &[u8], composition: &Composition, mode: Mode) -> String {
    let Composition { width, height, rate, duration } = *composition;
    let declared =
        serde_json::json!({ "width": width, "height": height, "num": rate.num, "den": rate.den, "duration": duration });
    let (mode, module) = match mode {
        Mode::Render => ("render", "film.js"),
        Mode::Preview => ("preview", "remote.js"),
    };
    let scripts = format!(
        r#"<script src="{PREFIX}clock.js"></script><script src="{PREFIX}prelude.js" data-mode="{mode}" data-declared='{declared}'></script><script type="module" src="{PREFIX}{module}"></script>"#
    );
    with_scripts(&decode(source).0, &scripts)
}

/// The `Content-Type` of a film's or the runtime's file.
pub fn content_type(path: &str) -> String {
    let kind = mime_guess::from_path(path).first_or_octet_stream();
    if kind.type_() == "text" { format!("{kind}; charset=utf-8") } else { kind.to_string() }
}
