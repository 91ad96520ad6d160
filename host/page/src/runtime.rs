//! The page runtime's files, which preview and render both serve, and how they enter a film.

use crate::film::{Film, FilmFiles, FilmSource};
use crate::fonts::Fonts;
use crate::link::link;
use include_dir::{Dir, include_dir};
use motionbox_film::{Composition, Dialect, Rewriter, decode};
use motionbox_model::Result;
use serde_json::json;
use std::collections::HashMap;
use std::sync::LazyLock;

/// The URL path that the runtime lies under. A film's own dot-folders are never served, so it hides nothing.
pub const PREFIX: &str = "/.motionbox/";

static FILES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/runtime");

/// The classic scripts that come before the film's own, as one file for each mode.
static RENDER_PRELUDE: LazyLock<String> = LazyLock::new(|| joined(["always", "render"]));
static PREVIEW_PRELUDE: LazyLock<String> = LazyLock::new(|| joined(["preview", "always"]));

/// The modules that come after them, likewise.
static RENDER_MODULES: LazyLock<String> = LazyLock::new(|| link("load.js", text));
static PREVIEW_MODULES: LazyLock<String> = LazyLock::new(|| link("remote.js", text));

fn text(name: &str) -> &'static str {
    source(name).expect("the runtime has it")
}

fn joined(lists: [&str; 2]) -> String {
    let all: HashMap<&str, Vec<&str>> = serde_json::from_str(text("classic-scripts.json")).expect("it lists names");
    lists.iter().flat_map(|list| &all[list]).map(|name| text(name)).collect()
}

/// What the film's frames run first.
const FRAME_SCRIPT: &str = "<script>for (let up = window; up !== top; up = up.parent) if (up.parent.__motionboxClock) { up.parent.__motionboxClock.adopt(window); break }</script>";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode<'a> {
    Render,
    /// With the path that package hosts are served under.
    Preview(&'a str),
}

impl<'a> Mode<'a> {
    fn package_prefix(self) -> Option<&'a str> {
        if let Self::Preview(prefix) = self { Some(prefix) } else { None }
    }
}

/// One of the runtime's files, by its name under [`PREFIX`].
pub fn file(name: &str) -> Option<&'static str> {
    match name {
        "before-render.js" => Some(&RENDER_PRELUDE),
        "before-preview.js" => Some(&PREVIEW_PRELUDE),
        "load.js" => Some(&RENDER_MODULES),
        "remote.js" => Some(&PREVIEW_MODULES),
        _ => source(name),
    }
}

fn source(name: &str) -> Option<&'static str> {
    FILES.get_file(name)?.contents_utf8()
}

/// The `Content-Type` of a film's or the runtime's file.
pub fn content_type(path: &str) -> String {
    let kind = mime_guess::from_path(path).first_or_octet_stream();
    if kind.type_() == "text" { format!("{kind}; charset=utf-8") } else { kind.to_string() }
}

/// Whether [`served`] may change a file of this name.
pub fn is_rewritten(path: &str) -> bool {
    ["text/html", "text/css", "text/javascript"].iter().any(|kind| content_type(path).starts_with(kind))
}

impl Film<'_> {
    fn text(&self, path: &str) -> Result<String> {
        Ok(decode(&self.files.find(path)?.read_range(0, u64::MAX)?).0.into_owned())
    }

    /// The entry file with the runtime ahead of it.
    pub fn entry_page(&self, mode: Mode<'_>, fonts: &Fonts) -> Result<String> {
        let Composition { dialect, width, height, own_size, rate, duration, .. } = self.composition;
        let (name, module) = match mode {
            Mode::Render => ("render", "load.js"),
            Mode::Preview(_) => ("preview", "remote.js"),
        };
        let rewriter = Rewriter { source: &FilmSource(self.files), dialect, package_prefix: mode.package_prefix() };
        let source = self.text(self.entry)?;
        let mut parts = serde_json::Map::new();
        for (name, file) in &self.outline.parts {
            parts.insert(name.clone(), json!({ "file": file, "html": rewriter.part(file, &self.text(file)?) }));
        }
        let setup = json!({
            "mode": name, "rules": dialect.rules(), "entry": self.entry, "parts": parts,
            "width": width, "height": height, "num": rate.num, "den": rate.den, "duration": duration,
            "ownSize": [own_size.width, own_size.height], "blur": self.blur,
            "clearsBackground": self.clears_background, "declared": self.outline.variables, "values": self.values,
            "registering": self.outline.registering, "hasScripts": self.outline.has_scripts,
            "drawsOnCanvas": self.outline.draws_on_canvas, "callsPlay": self.outline.calls_play,
            // No script can see into a closed one.
            "hasShadows": source.to_ascii_lowercase().contains("shadowrootmode"),
        });
        // As JSON text, so that a key such as `__proto__` stays data; and with no `<`, so that nothing ends the script.
        let setup = json!(setup.to_string()).to_string().replace('<', "\\u003c");
        let runtime = format!(
            r#"<script>window.__motionboxSetup = JSON.parse({setup}); document.currentScript.remove()</script><script src="{PREFIX}before-{name}.js"></script><script type="module" src="{PREFIX}{module}"></script><style>{}</style>"#,
            rewriter.package_urls(&fonts.css).replace('\n', " "),
        );
        Ok(rewriter.entry(self.entry, &source, &runtime))
    }
}

/// A film's file, other than its entry, as the browser gets it. `is_frame` is for the page of an `<iframe>`.
pub fn served(
    files: &dyn FilmFiles,
    dialect: Dialect,
    path: &str,
    bytes: Vec<u8>,
    mode: Mode<'_>,
    is_frame: bool,
) -> Vec<u8> {
    let rewriter = Rewriter { source: &FilmSource(files), dialect, package_prefix: mode.package_prefix() };
    match content_type(path).split(';').next() {
        Some("text/css") => rewriter.style_sheet(path, &decode(&bytes).0).into_bytes(),
        Some("text/html") if is_frame => rewriter.frame(&decode(&bytes).0, FRAME_SCRIPT).into_bytes(),
        Some("text/javascript") => rewriter.script(&decode(&bytes).0).into_bytes(),
        _ => bytes,
    }
}
