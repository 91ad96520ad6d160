//! The cues of a page's CSS animations.

use super::clips::{Clips, Kind, time};
use super::cue::{Anchor, Cue, Form, Motion, Spot, Time};
use super::page::Draft;
use super::selector::{select, split};
use crate::composition::seconds;
use crate::markup::Lines;
use std::collections::BTreeMap;

/// A style sheet or a `style` attribute, with its comments blanked.
struct Sheet {
    file: String,
    css: String,
    /// Where it lies in its file.
    offset: usize,
    line: u32,
    /// The element of an attribute.
    element: Option<usize>,
}

fn without_comments(css: &str) -> String {
    let mut plain = String::new();
    let mut rest = css;
    while let Some(start) = rest.find("/*") {
        let end = rest[start + 2..].find("*/").map_or(rest.len(), |end| start + end + 4);
        plain += &rest[..start];
        plain.extend(rest[start..end].bytes().map(|byte| if b"\r\n".contains(&byte) { byte as char } else { ' ' }));
        rest = &rest[end..];
    }
    plain + rest
}

fn sheets(draft: &Draft<'_>, clips: &Clips<'_>) -> Vec<Sheet> {
    let page = clips.page;
    let sheet = |file: &str, css: &str, offset, line, element| Sheet {
        file: file.to_owned(),
        css: without_comments(css),
        offset,
        line,
        element,
    };
    let found = page.markup.elements.iter().filter_map(|element| {
        if element.tag == "style" {
            let css = &page.text[element.text.clone()];
            return Some(sheet(&page.path, css, element.text.start, element.text_line, None));
        }
        if element.is_style_sheet_link() {
            let file = draft.locate(page, element.attribute("href")?)?;
            return Some(sheet(&file, &draft.text(&file)?, 0, 1, None));
        }
        let css = element.attribute("style").filter(|css| css.to_ascii_lowercase().contains("animation"))?;
        let offset = element.name_end + page.text[element.name_end..element.text.start].find(css)?;
        Some(sheet(&page.path, css, offset, element.line, Some(element.index)))
    });
    found.collect()
}

/// Each declaration's offset and text, after the preludes of the rules around it.
fn declarations(css: &str) -> Vec<(Vec<&str>, usize, &str)> {
    let (mut found, mut around, mut from) = (Vec::new(), Vec::new(), 0);
    for (at, mark) in css.match_indices(['{', '}', ';']).chain([(css.len(), ";")]) {
        if mark == "{" {
            around.push(css[from..at].trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}'));
        } else if around.len() < 20 {
            found.push((around.clone(), from, &css[from..at]));
        }
        if mark == "}" {
            around.pop();
        }
        from = css.len().min(at + 1);
    }
    found
}

/// What each `@keyframes` does, by its name.
fn motions(sheets: &[Sheet]) -> BTreeMap<&str, Motion> {
    let mut motions = BTreeMap::new();
    for (around, _, text) in sheets.iter().flat_map(|sheet| declarations(&sheet.css)) {
        let [.., rule, step] = around[..] else { continue };
        let Some(name) = rule.strip_prefix("@keyframes") else { continue };
        let motion = motions.entry(name.trim()).or_insert(Motion::Enters);
        match text.split_whitespace().collect::<String>().as_str() {
            _ if ["from", "0%"].contains(&step) => {}
            "" | "opacity:1" => {}
            "opacity:0" if step == "to" || step.ends_with("100%") => *motion = Motion::Leaves,
            _ if *motion == Motion::Enters => *motion = Motion::Other,
            _ => {}
        }
    }
    motions
}

impl Sheet {
    /// `word` lies at the offset `at`. None if it is a `calc()` or a `var()`.
    fn time(&self, (at, word): (usize, &str)) -> Option<Time> {
        let scale = if word.to_ascii_lowercase().ends_with("ms") { 1000.0 } else { 1.0 };
        let (seconds, digits) = (seconds(word)?, word.trim_end_matches(char::is_alphabetic).len());
        let bytes = self.offset + at..self.offset + at + digits;
        let spot = Spot { file: self.file.clone(), bytes, form: Form::Number(seconds * scale), scale };
        Some(Time { seconds, spot: Some(spot), constant: None })
    }

    /// One animation of a shorthand, or one delay, with its time counted from its own zero.
    fn cue(&self, (at, text): (usize, &str), is_delay: bool, motions: &BTreeMap<&str, Motion>) -> Option<Cue> {
        let words = split(text, char::is_whitespace);
        let is_time = |word: &str| word.ends_with(['s', 'S']) && seconds(word).is_some();
        let times = words.iter().filter(|(_, word)| is_time(word) || word.starts_with("calc(") || is_delay);
        let mut times = times.map(|(offset, word)| self.time((at + offset, word)));
        let length = if is_delay { None } else { times.next()? };
        // After the length, a variable may be the easing or the delay.
        let variables = words.iter().filter(|(_, word)| word.starts_with("var(")).count();
        let time = times.next().unwrap_or_else(|| (variables < 2).then(Time::default));
        let motion = words.iter().find_map(|(_, word)| motions.get(word).copied()).unwrap_or_default();
        let cue = Cue { file: self.file.clone(), time, length, motion, is_style: true, ..Cue::default() };
        words.iter().all(|(_, word)| *word != "infinite").then_some(cue)
    }
}

/// A cue for each clock that the animation's elements run on.
fn on_each_clock(clips: &Clips<'_>, cue: &Cue, targets: &[usize], is_pseudo: bool) -> Vec<Cue> {
    let mut groups: BTreeMap<(bool, Option<usize>), Vec<usize>> = BTreeMap::new();
    for &target in targets.iter().filter(|&&target| clips.page.scope_of(target) == clips.scope) {
        let mut around = clips.page.around(target).chain([clips.page.at(target)]);
        let on_film = is_pseudo || clips.times_only_media || around.any(|element| element.tag == "svg");
        groups.entry((on_film, clips.holding(target).filter(|_| !on_film))).or_default().push(target);
    }
    let placed = groups.into_iter().filter_map(|((on_film, clip), targets)| {
        let mut cue = Cue { targets, anchor: if on_film { Anchor::Film } else { Anchor::Composition }, ..cue.clone() };
        if let Some(at) = clip {
            let clip = &clips.all[at];
            let trimmed = clip.element.and_then(|element| time(element, "data-trimmed")).unwrap_or(0.0);
            cue.time.as_mut()?.seconds += clip.start - if clip.kind == Kind::Host { clip.head() } else { trimmed };
            cue.anchor = Anchor::Clip(at);
        }
        Some(cue)
    });
    placed.collect()
}

pub(super) fn cues(draft: &Draft<'_>, clips: &Clips<'_>) -> Vec<Cue> {
    let (sheets, mut cues) = (sheets(draft, clips), Vec::new());
    let motions = motions(&sheets);
    for sheet in &sheets {
        let lines = Lines::of(&sheet.css);
        for (around, at, text) in declarations(&sheet.css) {
            let Some((name, value)) = text.split_once(':') else { continue };
            let is_delay = name.trim().eq_ignore_ascii_case("animation-delay");
            if !is_delay && !name.trim().eq_ignore_ascii_case("animation") {
                continue;
            }
            let rules: Vec<&str> = around.into_iter().filter(|rule| !rule.starts_with('@')).collect();
            let selector = rules.join(" ").replace(" &", "");
            let targets = sheet.element.map_or_else(|| select(clips.page, &selector), |element| vec![element]);
            let is_pseudo = [":before", ":after"].iter().any(|pseudo| selector.contains(pseudo));
            for (offset, one) in split(value, |character| character == ',') {
                let at = at + name.len() + 1 + offset;
                let Some(cue) = sheet.cue((at, one), is_delay, &motions) else { continue };
                let line = sheet.line + lines.at(at + one.len() - one.trim_start().len()) - 1;
                cues.extend(on_each_clock(clips, &Cue { line, ..cue }, &targets, is_pseudo));
            }
        }
    }
    cues
}
