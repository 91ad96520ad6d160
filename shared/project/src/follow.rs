//! Following a comment's element from the line that the person saw to the line where it is now.

use crate::ids::number_in;
use crate::layout::BLOBS;
use crate::{Comment, Host, SourceLine, Store, Version, record};
use imara_diff::{Algorithm, Diff, InternedInput};
use motionbox_files::{Files, optional};
use std::collections::BTreeSet;
use std::ops::Range;

/// The share of their words that two lines have in common if one is the other, edited.
const ALIKE: f64 = 0.6;
const ID_ATTRIBUTES: [&str; 2] = ["data-om-id", "id"];

impl<H: Host> Store<H> {
    /// A file as a version had it. Versions never change, so this takes no lock.
    fn stored_file(&self, project: &str, version_id: &str, path: &str) -> Option<Vec<u8>> {
        let dir = self.project_dir(project).ok()?;
        let version: Version = record::read(&dir, &Version::path(number_in(version_id)?)).ok()?;
        let blob = version.files.get(path).filter(|_| version.id == version_id)?;
        dir.read(&format!("{BLOBS}/{}", blob.sha256)).ok()
    }
}

impl Comment {
    /// The comment with its `source` as the film is now, or with `removed_from` if the element has gone.
    /// `history` is the film's store and its project's id. Without it, only an element with an id can be followed.
    pub fn followed<H: Host>(mut self, film: &H::Dir, history: Option<(&Store<H>, &str)>) -> Self {
        let Some(SourceLine { file, line }) = self.said.source.clone() else { return self };
        let Ok(now) = optional(film.read(&file)) else { return self };
        let seen = history
            .zip(self.said.version_id.as_deref())
            .and_then(|((store, project), version)| store.stored_file(project, version, &file));
        let start_tag = self.said.element.as_deref().and_then(|html| html.split('>').next()).unwrap_or_default();
        let found = now.and_then(|now| {
            let now = String::from_utf8_lossy(&now);
            let now = lines(&now);
            match &seen {
                Some(seen) => follow(&lines(&String::from_utf8_lossy(seen)), &now, line, start_tag),
                None => ids(start_tag).find_map(|id| line_with(&now, id, line)).or(Some(line)),
            }
        });
        match found {
            Some(line) => self.said.source = Some(SourceLine { file, line }),
            None => self.removed_from = self.said.source.take(),
        }
        self
    }
}

/// Indentation, line endings and a BOM are no change.
fn lines(text: &str) -> Vec<&str> {
    text.trim_start_matches('\u{feff}').lines().map(str::trim).collect()
}

/// Each id attribute in a piece of HTML, with its value.
fn ids(html: &str) -> impl Iterator<Item = (&'static str, &str)> {
    ID_ATTRIBUTES.into_iter().flat_map(move |name| {
        html.match_indices(name).filter_map(move |(at, _)| {
            let is_whole = html[..at].chars().next_back().is_none_or(char::is_whitespace);
            let value = html[at + name.len()..].strip_prefix('=').filter(|_| is_whole)?;
            Some((name, value.trim_start_matches(['"', '\'']).split(['"', '\'', ' ', '>']).next()?))
        })
    })
}

/// Of the lines that give an element this id, the nearest to `near`.
fn line_with(lines: &[&str], id: (&str, &str), near: u32) -> Option<u32> {
    let found = (1..).zip(lines).filter(|(_, line)| ids(line).any(|own| own == id));
    found.map(|(number, _)| number).min_by_key(|number: &u32| number.abs_diff(near))
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// From 0 to 1.
fn likeness(a: &str, b: &str) -> f64 {
    let [a, b] = [a, b].map(|line| words(line).collect::<BTreeSet<_>>());
    2.0 * a.intersection(&b).count() as f64 / (a.len() + b.len()).max(1) as f64
}

/// Each run of old lines that differs, with the new lines in its place.
fn changes(old: &[&str], new: &[&str]) -> Vec<(Range<usize>, Range<usize>)> {
    let mut input = InternedInput::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let indices = |lines: Range<u32>| lines.start as usize..lines.end as usize;
    Diff::compute(Algorithm::Histogram, &input)
        .hunks()
        .map(|hunk| (indices(hunk.before), indices(hunk.after)))
        .collect()
}

/// The line of `new` that holds the element which began on `line` of `old`. Lines count from 1.
fn follow(old: &[&str], new: &[&str], line: u32, start_tag: &str) -> Option<u32> {
    let at = line.saturating_sub(1) as usize;
    // The film that the person saw was not this version after all.
    let Some(&text) = old.get(at) else { return Some(line) };
    let count = |lines: &[&str], id| lines.iter().flat_map(|line| ids(line)).filter(|own| *own == id).count();
    let id = ids(start_tag).find(|&id| ids(text).any(|own| own == id) && count(old, id) == 1);
    if let Some(found) = id.and_then(|id| line_with(new, id, line)) {
        return Some(found);
    }

    let changes = changes(old, new);
    if !changes.iter().any(|(before, _)| before.contains(&at)) {
        let above = changes.iter().rfind(|(before, _)| before.end <= at);
        return Some(above.map_or(at, |(before, after)| after.end + at - before.end) as u32 + 1);
    }
    // The line was edited, moved or removed. Its heir is a new line that is like it, and no more like another.
    let added = changes.iter().flat_map(|(before, after)| after.clone().map(|index| (index, before.contains(&at))));
    let heirs = added.filter_map(|(index, is_in_its_place)| {
        let (heir, share) = (new[index], likeness(text, new[index]));
        let fits = match id {
            Some(_) => share >= ALIKE && ids(heir).any(|id| count(old, id) == 0),
            None => share >= ALIKE || (is_in_its_place && words(text).next() == words(heir).next()),
        };
        fits.then_some((share, is_in_its_place, index))
    });
    let (share, _, index) = heirs.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)).then(b.2.cmp(&a.2)))?;
    let mut removed = changes.iter().flat_map(|(before, _)| &old[before.clone()]);
    removed.all(|other| likeness(other, new[index]) <= share).then_some(index as u32 + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "<main>\n<h1>Hello big world</h1>\n<p id=\"a\" class=\"card\">One</p>\n<li>Same</li>\n<li>Same</li>\n<b class=\"x\">Red fox</b>\n<b class=\"x\">Blue whale</b>\n</main>";

    fn after(edit: (&str, &str), line: u32, start_tag: &str) -> Option<u32> {
        assert!(OLD.contains(edit.0));
        follow(&lines(OLD), &lines(&OLD.replacen(edit.0, edit.1, 1)), line, start_tag)
    }

    #[test]
    fn every_line_follows_lines_that_are_added_anywhere() {
        let old = lines(OLD);
        for place in 0..=old.len() {
            let new = [&old[..place], &["<hr>", "", "<h1>Hello big world!</h1>"], &old[place..]].concat();
            for line in 1..=old.len() as u32 {
                let wanted = if line as usize > place { line + 3 } else { line };
                assert_eq!(follow(&old, &new, line, ""), Some(wanted), "line {line}, added at {place}");
            }
        }
    }

    #[test]
    fn a_file_that_is_only_saved_differently_keeps_its_lines() {
        let new = format!("\u{feff}{}", OLD.replace('\n', "\r\n\t"));
        (1..=8).for_each(|line| assert_eq!(follow(&lines(OLD), &lines(&new), line, ""), Some(line)));
    }

    #[test]
    fn an_edited_or_moved_element_is_found() {
        let (card, tag) = ("<p id=\"a\" class=\"card\">One</p>", "<p id=\"a\" class=\"card\"");
        assert_eq!(after(("<h1>Hello big world</h1>", "<hr>\n<h1>Quite another text</h1>"), 2, "<h1"), Some(3));
        assert_eq!(after((card, "<hr>\n<section data-id=\"a\">\n<div id='a'>Two</div>"), 3, tag), Some(5));
        assert_eq!(after(("<p id=\"a\"", "<hr>\n<p id=\"renamed\""), 3, tag), Some(4));
        let moved = OLD.replace("<h1>Hello big world</h1>\n", "") + "\n<h1 hidden>Hello big world</h1>";
        assert_eq!(follow(&lines(OLD), &lines(&moved), 2, "<h1"), Some(8));
    }

    #[test]
    fn a_removed_element_is_not_taken_for_its_neighbour() {
        let (card, tag) = ("<p id=\"a\" class=\"card\">One</p>", "<p id=\"a\" class=\"card\"");
        assert_eq!(after((card, ""), 3, tag), None);
        assert_eq!(after((card, "<p class=\"card\">Two</p>"), 3, tag), None);
        assert_eq!(after(("<h1>Hello big world</h1>", "<img src=\"a.png\">"), 2, "<h1"), None);
        let edit = ("Red fox</b>\n<b class=\"x\">Blue whale", "Big blue whale");
        assert_eq!([6, 7].map(|line| after(edit, line, "<b class=\"x\"")), [None, Some(6)]);
    }
}
