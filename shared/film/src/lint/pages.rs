//! Reading the entry or a sub-composition, and handing its elements to the rules.

use super::linter::Linter;
use crate::markup::{Element, Markup, Nesting};
use crate::place::Place;
use crate::reference::Locator;
use crate::{decode, variables};
use serde_json::Value;

/// The largest HTML or CSS file that is read.
pub const MAX_SOURCE_BYTES: u64 = 32 << 20;

impl Linter<'_> {
    pub(super) fn text(&mut self, file: &str) -> Option<String> {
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
        self.report(problem);
        None
    }

    /// Reads the entry or a sub-composition's file, and gives its root.
    pub(super) fn page(&mut self, file: &str, is_part: bool) -> Option<Element> {
        let html = self.text(file)?;
        let mut markup = Markup::parse(&html);
        let locator = Locator { source: self.source, file, base: markup.base().filter(|_| !is_part), is_part };
        self.found.pages.entry(file.to_owned()).or_default().bytes = html.len() as u64;
        let live: Vec<&Element> = markup.live(is_part).collect();
        let is_root = |element: &Element| {
            element.attribute("data-composition-id").is_some() && (is_part || element.nesting == Nesting::Document)
        };
        let root = live.iter().copied().find(|element| is_root(element));
        let declared = self.declarations(file, live.iter().copied().find(|element| element.tag == "html"), root);
        self.note_mentions(&html);
        self.elements(file, &live, &declared, is_part);
        for element in &live {
            self.loads(locator, element, &html);
            self.script(locator, element, &html);
        }
        for &line in &markup.stray_comments {
            let message = "a /* comment */ between tags shows as text".into();
            self.report(Place { file, line }.warning(
                "visible_markup_comment",
                message,
                "Write it as <!-- comment -->.",
            ));
        }
        if is_part {
            if live.iter().all(|element| ["html", "head", "body", "meta"].contains(&element.tag.as_str())) {
                let (message, fix) = ("the sub-composition is empty".into(), "Write it, or remove its host.");
                self.report(Place { file, line: 1 }.error("missing_or_empty_sub_composition", message, fix));
            }
            self.found.outline.part_variables.extend(declared);
            return None;
        }
        self.found.outline.variables = declared;
        if crate::rewrite::is_fragment(&html) {
            self.found.fonts.others.push(crate::fonts::DEFAULT.into());
        }
        let index = markup.elements.iter().position(is_root);
        if index.is_none() {
            self.report(Place { file, line: 1 }.error(
                "root_missing_composition_id",
                "no element has data-composition-id, so the film has no root".into(),
                r#"Wrap the film in <div data-composition-id="main" data-width="1920" data-height="1080" data-duration="5">."#,
            ));
        }
        index.map(|index| markup.elements.swap_remove(index))
    }

    fn declarations(&mut self, file: &str, html: Option<&Element>, root: Option<&Element>) -> Vec<Value> {
        let mut declared = Vec::new();
        for element in html.into_iter().chain(root) {
            let Some(json) = element.attribute("data-composition-variables") else { continue };
            let (entries, problem) = variables::declarations(json);
            declared.extend(entries);
            if let Some(problem) = problem {
                let fix = r#"Write [{"id": "title", "type": "string", "label": "Title", "default": "Hello"}]."#;
                let message = format!("data-composition-variables is wrong: {problem}");
                self.report(Place { file, line: element.line }.error("invalid_variables", message, fix));
            }
        }
        self.found.fonts.others.extend(variables::font_names(&declared, self.values));
        declared
    }
}
