//! Where two texts differ: first by lines, and then by words within the lines that changed.

use imara_diff::{Algorithm, Diff, InternedInput};
use serde::Serialize;
use std::ops::Range;

const SHOWN_CHARACTERS: usize = 80;
/// The most that is compared word by word at once, which takes far longer than its length.
const BLOCK_WEIGHT: usize = 2000;

/// Bytes of the old text, and those of the new one that take their place.
#[derive(Debug, Clone)]
pub(crate) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// What ends a value in markup, JSON, styles and scripts.
pub(crate) fn is_separator(c: char) -> bool {
    "\"'<>{}()[];=\n".contains(c)
}

/// Whether what stands before this text and what stands after it are two values. A comma alone may be a sentence's.
pub(crate) fn parts_values(text: &str) -> bool {
    text.contains(is_separator) || (text.contains(',') && text.contains(':'))
}

/// Roughly how many values and words a text has, which is what comparing it costs.
pub(crate) fn weight(text: &str) -> usize {
    text.bytes().filter(|byte| matches!(byte, b'"' | b'<' | b'(' | b',' | b';' | b'\n')).count() + text.len() / 64
}

/// With any unit of time or length.
pub(crate) fn is_number(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit())
        && word.trim_end_matches(['m', 's', 'p', 'x', '%']).parse::<f64>().is_ok()
}

/// Tags, statements and objects, for lines that are too many or too long to compare by words.
fn phrases(text: &str) -> Vec<&str> {
    text.split_inclusive(['>', ';', '}', '\n']).collect()
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Each name, number and run of blanks, and each other character.
fn words(text: &str) -> Vec<&str> {
    let kind = |c: char| match c {
        ' ' | '\t' => Some(true),
        _ => (c.is_alphanumeric() || "._-#%".contains(c)).then_some(false),
    };
    let (mut words, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let run = kind(first).map(|own| rest.find(|c| kind(c) != Some(own)).unwrap_or(rest.len()));
        let (word, after) = rest.split_at(run.unwrap_or(first.len_utf8()));
        words.push(word);
        rest = after;
    }
    words
}

/// Compares the parts of two texts that `within` names.
fn compare(old: &str, new: &str, within: Hunk, split: fn(&str) -> Vec<&str>, algorithm: Algorithm) -> Vec<Hunk> {
    let (before, after) = (split(&old[within.old.clone()]), split(&new[within.new.clone()]));
    let mut input = InternedInput::default();
    input.update_before(before.iter().copied());
    input.update_after(after.iter().copied());
    let mut diff = Diff::compute(algorithm, &input);
    diff.postprocess_no_heuristic(&input);
    let edges = |start: usize, tokens: &[&str]| -> Vec<usize> {
        let ends = tokens.iter().scan(start, |end, token| {
            *end += token.len();
            Some(*end)
        });
        [start].into_iter().chain(ends).collect()
    };
    let (old, new) = (edges(within.old.start, &before), edges(within.new.start, &after));
    let bytes = |edges: &[usize], tokens: Range<u32>| edges[tokens.start as usize]..edges[tokens.end as usize];
    diff.hunks().map(|hunk| Hunk { old: bytes(&old, hunk.before), new: bytes(&new, hunk.after) }).collect()
}

/// Values that changed where they stand, as in a retime. A diff would rather match them with equal values nearby.
fn in_place(old: &str, new: &str, within: &Hunk) -> Option<Vec<Hunk>> {
    let (before, after) = (words(&old[within.old.clone()]), words(&new[within.new.clone()]));
    let (mut hunks, mut old_at, mut new_at) = (Vec::new(), within.old.start, within.new.start);
    for (was, now) in (before.len() == after.len()).then(|| before.iter().zip(&after))? {
        if was != now {
            (is_number(was) && is_number(now)).then_some(())?;
            hunks.push(Hunk { old: old_at..old_at + was.len(), new: new_at..new_at + now.len() });
        }
        (old_at, new_at) = (old_at + was.len(), new_at + now.len());
    }
    Some(hunks)
}

pub(crate) fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let is_small = |block: &Hunk| weight(&old[block.old.clone()]) + weight(&new[block.new.clone()]) <= BLOCK_WEIGHT;
    let by_phrases = |block: Hunk| match is_small(&block) {
        true => vec![block],
        false => compare(old, new, block, phrases, Algorithm::Histogram),
    };
    let by_words = |block: Hunk| match in_place(old, new, &block) {
        Some(hunks) => hunks,
        None if is_small(&block) => compare(old, new, block, words, Algorithm::Myers),
        None => vec![block],
    };
    let whole = Hunk { old: 0..old.len(), new: 0..new.len() };
    compare(old, new, whole, lines, Algorithm::Histogram).into_iter().flat_map(by_phrases).flat_map(by_words).collect()
}

/// A value that two texts have differently, for a person to read.
#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct Difference {
    /// In the old text.
    pub line: usize,
    pub old: String,
    pub new: String,
}

/// The first `limit` differences, and how many there are.
pub fn differences(old: &str, new: &str, limit: usize) -> (Vec<Difference>, usize) {
    let mut all = hunks(old, new);
    all.dedup_by(|next, last| {
        let is_one_value = !parts_values(&old[last.old.end..next.old.start]);
        if is_one_value {
            (last.old.end, last.new.end) = (next.old.end, next.new.end);
        }
        is_one_value
    });
    let value = |text: &str, part: &Range<usize>| {
        let start = text[..part.start].rfind(is_separator).map_or(0, |at| at + 1);
        let end = text[part.end..].find(is_separator).map_or(text.len(), |at| part.end + at);
        text[start..end].trim().chars().take(SHOWN_CHARACTERS).collect()
    };
    let describe = |hunk: &Hunk| Difference {
        line: old[..hunk.old.start].matches('\n').count() + 1,
        old: value(old, &hunk.old),
        new: value(new, &hunk.new),
    };
    (all.iter().take(limit).map(describe).collect(), all.len())
}
