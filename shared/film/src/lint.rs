//! The one lint policy of preview and export: an error is something that breaks the film, all else is a warning.

use crate::composition::{Composition, seconds};
use crate::finding::{Finding, Place, Severity};
use crate::markup::{Element, Markup};
use crate::reference::{Reference, resolve};
use crate::{css, decode};
use std::collections::HashSet;

/// The largest HTML or CSS file that is read.
pub const MAX_SOURCE_BYTES: u64 = 32 << 20;

/// Attributes that other engines act on and this one does not. A film that has one would render wrongly.
const UNSUPPORTED: [&str; 10] = [
    "data-composition-src",
    "data-composition-variables",
    "data-var-text",
    "data-var-src",
    "data-automation",
    "data-color-grading",
    "data-fx-chain",
    "data-motion-blur",
    "data-vfx-chain",
    "data-hf-media-start-basis",
];

const NUMERIC: [&str; 8] = [
    "data-duration",
    "data-end",
    "data-media-start",
    "data-playback-start",
    "data-playback-rate",
    "data-volume",
    "data-fade-in",
    "data-fade-out",
];

/// A film's files, by project-relative path.
pub trait Source {
    /// The length in bytes, or `None` if the film has no such file.
    fn size(&self, path: &str) -> Option<u64>;
    fn read(&self, path: &str) -> Result<Vec<u8>, String>;
}

#[derive(Debug, Clone, PartialEq)]
pub struct Report {
    /// `None` if the entry file has no root.
    pub composition: Option<Composition>,
    /// Errors first.
    pub findings: Vec<Finding>,
}

impl Report {
    pub fn errors(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.severity == Severity::Error)
    }
}

/// Reads the film that starts at `entry`, and reports all its problems at once.
pub fn lint(source: &dyn Source, entry: &str) -> Report {
    let mut linter = Linter { source, findings: Vec::new(), sheets: Vec::new(), known_sheets: HashSet::new() };
    let composition = linter.page(entry);
    while let Some(sheet) = linter.sheets.pop() {
        if let Some(text) = linter.text(&sheet) {
            linter.css(Place { file: &sheet, line: 1 }, None, &text);
        }
    }
    linter.findings.sort_by(|a, b| (a.severity, &a.file, a.line).cmp(&(b.severity, &b.file, b.line)));
    Report { composition, findings: linter.findings }
}

struct Linter<'a> {
    source: &'a dyn Source,
    findings: Vec<Finding>,
    /// Style sheets still to be read.
    sheets: Vec<String>,
    known_sheets: HashSet<String>,
}

impl Linter<'_> {
    fn text(&mut self, file: &str) -> Option<String> {
        let place = Place { file, line: 1 };
        let problem = match self.source.size(file) {
            None => place.error("missing_entry", format!("the film has no {file}"), "Write the film in that file."),
            Some(size) if size > MAX_SOURCE_BYTES => {
                let message = format!("the file has {size} bytes, and the limit is {MAX_SOURCE_BYTES}");
                place.error("source_too_large", message, "Move embedded data into files of their own.")
            }
            Some(_) => match self.source.read(file).as_deref().map(decode) {
                Ok((text, false)) => return Some(text.into_owned()),
                Ok((text, true)) => {
                    let line = text.lines().position(|line| line.contains('\u{fffd}')).unwrap_or(0) as u32 + 1;
                    Place { file, line }.error("not_utf8", "the file is not UTF-8".into(), "Save it as UTF-8.")
                }
                Err(cause) => place.error("unreadable_file", cause.clone(), "Check the file's permissions."),
            },
        };
        self.findings.push(problem);
        None
    }

    fn page(&mut self, file: &str) -> Option<Composition> {
        let markup = Markup::parse(&self.text(file)?);
        let base = markup.elements.iter().filter(|element| element.tag == "base").find_map(|e| e.attribute("href"));
        let ids: HashSet<&str> = (markup.elements.iter())
            .flat_map(|element| [element.attribute("id"), element.attribute("data-composition-id")])
            .flatten()
            .collect();
        let mut compositions = HashSet::new();
        for element in &markup.elements {
            let place = Place { file, line: element.line };
            self.timing(element, place, &ids);
            self.loads(element, place, base);
            if let Some(id) = element.attribute("data-composition-id").filter(|&id| !compositions.insert(id)) {
                let message = format!("the composition id {id:?} is used twice");
                self.findings.push(place.warning("duplicate_composition_id", message, "Give each its own id."));
            }
            for name in UNSUPPORTED.iter().filter(|name| element.attribute(name).is_some()) {
                let fix = "Remove the attribute, and write its effect into the film's own HTML.";
                self.findings.push(place.error("unsupported_feature", format!("{name} is not supported"), fix));
            }
        }
        for (line, text) in &markup.styles {
            self.css(Place { file, line: *line }, base, text);
        }
        let Some(root) = markup.elements.iter().find(|element| element.attribute("data-composition-id").is_some())
        else {
            self.findings.push(Place { file, line: 1 }.error(
                "root_missing_composition_id",
                "no element has data-composition-id, so the film has no root".into(),
                r#"Wrap the film in <div data-composition-id="main" data-width="1920" data-height="1080" data-duration="5">."#,
            ));
            return None;
        };
        Some(Composition::read(root, Place { file, line: root.line }, &mut self.findings))
    }

    fn timing(&mut self, element: &Element, place: Place<'_>, ids: &HashSet<&str>) {
        for name in NUMERIC {
            if let Some(text) = element.attribute(name).filter(|text| seconds(text).is_none()) {
                let message = format!("{name}={text:?} is not a number, so it is ignored");
                self.findings.push(place.warning("invalid_number", message, "Write a plain number, such as 2 or 0.5."));
            }
        }
        if let Some(text) = element.attribute("data-start").map(str::trim) {
            let offset_from_id = text
                .rsplit_once(['+', '-'])
                .is_some_and(|(id, offset)| ids.contains(id.trim_end()) && seconds(offset).is_some());
            if seconds(text).is_none() && !ids.contains(text) && !offset_from_id {
                let message = format!("data-start={text:?} is neither a number nor a clip's id, so it counts as 0");
                let fix = r#"Write plain seconds, or the id of the clip to follow, such as "intro + 0.5"."#;
                self.findings.push(place.warning("invalid_start", message, fix));
            }
        }
    }

    fn loads(&mut self, element: &Element, place: Place<'_>, base: Option<&str>) {
        let is_sheet = element.tag == "link"
            && element.attribute("rel").is_some_and(|rel| rel.to_ascii_lowercase().contains("stylesheet"));
        let url = match element.tag.as_str() {
            "script" | "img" | "video" | "audio" | "source" | "iframe" => element.attribute("src"),
            "image" => element.attribute("href"),
            _ => element.attribute("href").filter(|_| is_sheet),
        };
        if let Some(url) = url {
            // A <source> is one of several candidates, so only the render can tell whether it matters.
            let severity = if element.tag == "source" { Severity::Warning } else { Severity::Error };
            self.reference(place, base, url, severity, is_sheet);
        }
        if let Some(style) = element.attribute("style") {
            self.css(place, base, style);
        }
    }

    fn css(&mut self, start: Place<'_>, base: Option<&str>, text: &str) {
        for found in css::urls(text) {
            // The browser loads a url() only if its rule is used, and the render fails then.
            let severity = if found.is_import { Severity::Error } else { Severity::Warning };
            self.reference(
                Place { line: start.line + found.line, ..start },
                base,
                &found.url,
                severity,
                found.is_import,
            );
        }
    }

    fn reference(&mut self, place: Place<'_>, base: Option<&str>, url: &str, severity: Severity, is_sheet: bool) {
        let copy_it = "Copy the file into the film's folder, and refer to it by a relative path.";
        let (code, message, fix) = match resolve(place.file, base, url) {
            Reference::Inline => return,
            Reference::File(path) if self.source.size(&path).is_some() => {
                if is_sheet && self.known_sheets.insert(path.clone()) {
                    self.sheets.push(path);
                }
                return;
            }
            Reference::File(path) => match motionbox_files::ignored_parent(&path) {
                Some(folder) => (
                    "missing_local_asset",
                    format!("{path} lies in {folder}/, which is never part of a film"),
                    "Copy the file to another folder of the film, such as vendor/.",
                ),
                None => (
                    "missing_local_asset",
                    format!("{url} refers to {path}, which is not a file of the film"),
                    "Add the file, or correct the path. Links, and files outside the film's folder, are not loaded.",
                ),
            },
            Reference::Remote => ("remote_url", format!("{url} is remote, and a film has no network"), copy_it),
            Reference::Unreachable => ("unreachable_url", format!("{url} cannot be loaded by a film"), copy_it),
        };
        self.findings.push(place.finding(severity, code, message, fix));
    }
}
