//! Rules for a page's scripts.

use super::linter::{Linter, When};
use crate::markup::{Element, Lines, ScriptKind};
use crate::place::Place;
use crate::reference::{Locator, Reference};
use crate::script::{MAX_SCRIPT_BYTES, Script, Use};
use motionbox_model::Finding;
use std::collections::HashSet;

impl Linter<'_> {
    pub(super) fn script(&mut self, locator: Locator<'_>, element: &Element, html: &str) {
        let Some(kind) = element.script_kind() else { return };
        self.found.outline.has_scripts = true;
        let registers = match element.attribute("src").map(|url| locator.locate(url)) {
            None => {
                let start = Place { file: locator.file, line: element.text_line };
                let in_function = locator.is_part || element.nesting != crate::markup::Nesting::Document;
                self.code(start, &html[element.text.clone()], kind, in_function)
            }
            Some(Reference::File(path)) => self.script_file(&path, kind),
            Some(_) => false,
        };
        if registers {
            self.found.outline.registering.insert(locator.file.to_owned());
        }
    }

    fn script_file(&mut self, path: &str, kind: ScriptKind) -> bool {
        let name = motionbox_files::split(path).1.to_ascii_lowercase();
        self.found.has_om_marks |= name == "om.js";
        let is_library =
            name == "om.js" || name.contains(".min.") || name.starts_with("gsap") || path.starts_with("vendor/");
        if is_library || self.source.size(path).is_none_or(|size| size > MAX_SCRIPT_BYTES as u64) {
            return false;
        }
        if !self.found.scripts.contains_key(path) {
            let text = self.text(path).unwrap_or_default();
            self.note_mentions(&text);
            let registers = self.code(Place { file: path, line: 1 }, &text, kind, false);
            self.found.scripts.insert(path.to_owned(), registers);
        }
        self.found.scripts[path]
    }

    /// Says whether the code registers a timeline.
    fn code(&mut self, start: Place<'_>, text: &str, kind: ScriptKind, in_function: bool) -> bool {
        let (Script { error, uses, .. }, lines) = (Script::parse(text, kind, in_function), Lines::of(text));
        let at = |offset: usize| Place { line: start.line + lines.at(offset) - 1, ..start };
        if let Some((offset, message)) = error {
            self.report(at(offset).error(
                "script_syntax",
                format!("the script does not parse: {message}"),
                "Correct it.",
            ));
        }
        let lower = text.to_ascii_lowercase();
        let names = ["webgl", "pixi", "babylon", "hypershader", "colorgrading"];
        self.found.outline.has_webgl |= names.iter().any(|name| lower.contains(name));
        let mut registers = false;
        for (offset, what) in uses {
            let place = at(offset);
            match what {
                Use::Om => self.found.has_om_marks = true,
                Use::Canvas => self.found.outline.draws_on_canvas = true,
                Use::Registers(key) => {
                    registers = true;
                    self.found.timeline_keys.extend(key.map(|key| (key, place.file.to_owned(), place.line)));
                }
                Use::Play => self.found.outline.calls_play = true,
                Use::EndlessRepeat => {
                    let message = "an endless repeat gives the film no length".into();
                    let finding = place.warning("endless_repeat", message, "Set data-duration on the root.");
                    self.found.conditional.push((When::NoLengthDeclared, finding));
                }
            }
        }
        registers
    }
}

pub(super) fn unmatched_keys(keys: Vec<(String, String, u32)>, ids: &HashSet<String>) -> impl Iterator<Item = Finding> {
    keys.into_iter().filter(|(key, ..)| !ids.contains(key)).map(|(key, file, line)| {
        let message = format!("a timeline is registered as {key:?}, which is no composition's id");
        Place { file: &file, line }.warning("timeline_id_mismatch", message, "Use its data-composition-id as the key.")
    })
}
