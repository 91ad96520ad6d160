//! [`Merge`]: two texts that were made from one, put together value by value.

use crate::diff::{Hunk, hunks, is_number, is_separator, parts_values};
use std::cell::LazyCell;
use std::ops::Range;

/// How much of its line must stand before a change for it to be found again in text that has moved.
const CONTEXT_BYTES: Range<usize> = 20..48;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Mine,
    Theirs,
}

/// Who changed a place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Changed {
    Only(Side),
    /// Their text has my change.
    Alike,
    /// Their words grew out of mine.
    Further,
    Differently,
}

#[derive(Debug)]
struct Place {
    at: Range<usize>,
    changed: Changed,
    mine: String,
    theirs: String,
    my_hunks: Vec<Hunk>,
}

#[derive(Debug)]
pub struct Merge {
    base: String,
    places: Vec<Place>,
    /// My changes to text that they moved. The base has them already.
    moved: Vec<Changed>,
}

impl Merge {
    pub fn of(base: &str, mine: &str, theirs: &str) -> Self {
        let places = places(base, mine, theirs);
        let (mut moved, mut in_base, mut in_theirs) = (Vec::new(), Vec::new(), Vec::new());
        let contested = places.iter().filter(|place| place.changed == Changed::Differently);
        for Hunk { old, new } in contested.flat_map(|place| &place.my_hunks) {
            let text = &mine[new.clone()];
            if let Some(found) = find_again(base, old, theirs) {
                in_theirs.push((found, text));
                moved.push(Changed::Only(Side::Mine));
            } else if find_again(mine, new, theirs).is_some() {
                moved.push(Changed::Alike);
            } else {
                continue;
            }
            in_base.push((old.clone(), text));
        }
        in_theirs.sort_by_key(|(at, _)| at.start);
        if moved.is_empty() || in_theirs.windows(2).any(|pair| pair[0].0.end > pair[1].0.start) {
            return Self { base: base.to_owned(), places, moved: Vec::new() };
        }
        let (base, theirs) = (spliced(base, 0..base.len(), in_base), spliced(theirs, 0..theirs.len(), in_theirs));
        Self { places: self::places(&base, mine, &theirs), base, moved }
    }

    pub fn count(&self, changed: Changed) -> usize {
        self.places.iter().map(|place| &place.changed).chain(&self.moved).filter(|own| **own == changed).count()
    }

    /// Whether no place was changed in two ways.
    pub fn is_clean(&self) -> bool {
        self.count(Changed::Differently) + self.count(Changed::Further) == 0
    }

    /// Both sides' changes. `winner` has the places that were changed in two ways.
    pub fn text(&self, winner: Side) -> String {
        let chosen = self.places.iter().map(|place| {
            let side = match place.changed {
                Changed::Only(side) => side,
                Changed::Alike => Side::Theirs,
                Changed::Further | Changed::Differently => winner,
            };
            (place.at.clone(), if side == Side::Mine { &*place.mine } else { &*place.theirs })
        });
        spliced(&self.base, 0..self.base.len(), chosen)
    }
}

/// A part of `text`, with edits that lie in it, in order.
fn spliced<'a>(text: &str, part: Range<usize>, edits: impl IntoIterator<Item = (Range<usize>, &'a str)>) -> String {
    let (mut result, mut passed) = (String::new(), part.start);
    for (at, new) in edits {
        result.extend([&text[passed..at.start], new]);
        passed = at.end;
    }
    result + &text[passed..part.end]
}

/// Where a part of `text` is in `other`, if what stands around it is there once and only once.
fn find_again(text: &str, part: &Range<usize>, other: &str) -> Option<Range<usize>> {
    let value_start = text[..part.start].rfind(is_separator)?;
    let line_start = text[..=value_start].rfind('\n').map_or(0, |at| at + 1).min(value_start);
    let start = text.ceil_char_boundary(value_start.saturating_sub(CONTEXT_BYTES.end)).max(line_start);
    let start = part.start - text[start..part.start].trim_start().len();
    let context = &text[start..=part.end + text[part.end..].find(is_separator)?];
    let only = |within: &str| within.find(context).filter(|first| within.rfind(context) == Some(*first));
    let found = only(text).and(only(other)).filter(|_| part.start - start >= CONTEXT_BYTES.start)?;
    Some(found + part.start - start..found + part.end - start)
}

/// A part of the base, and the hunks in it.
type Group = (Range<usize>, Vec<(Side, Hunk)>);

/// The hunks of both sides, in groups that each lie in one value or overlap.
fn groups(base: &str, mine: &str, theirs: &str, their_hunks: &[Hunk]) -> Vec<Group> {
    let own = hunks(base, mine).into_iter().map(|hunk| (Side::Mine, hunk));
    let mut all: Vec<_> = own.chain(their_hunks.iter().map(|hunk| (Side::Theirs, hunk.clone()))).collect();
    all.sort_by_key(|(_, hunk)| (hunk.old.start, hunk.old.end));
    // Something that is put in beside a value, such as a new field, brings its own separators.
    let is_addition = |(side, Hunk { old, new }): &(Side, Hunk)| {
        old.is_empty() && parts_values(&(if *side == Side::Mine { mine } else { theirs })[new.clone()])
    };
    // Two numbers with a comma between them are two arguments, unless they are in a string, as in a colour.
    let are_arguments = |last: &Range<usize>, next: &Range<usize>| {
        let line = || base[..next.start].rsplit('\n').next().unwrap_or_default();
        is_number(&base[last.clone()])
            && is_number(&base[next.clone()])
            && base[last.end..next.start].contains(',')
            && line().matches('"').count() % 2 == 0
    };
    let mut groups: Vec<Group> = Vec::new();
    for next in all {
        let old = next.1.old.clone();
        match groups.last_mut() {
            Some((at, members))
                if old.start < at.end
                    || !(parts_values(&base[at.end..old.start])
                        || are_arguments(at, &old)
                        || members.iter().all(is_addition) != is_addition(&next)) =>
            {
                at.end = at.end.max(old.end);
                members.push(next);
            }
            _ => groups.push((old, vec![next])),
        }
    }
    groups
}

fn places(base: &str, mine: &str, theirs: &str) -> Vec<Place> {
    let (between, their_own) = (LazyCell::new(|| hunks(mine, theirs)), hunks(base, theirs));
    // Among lines that look alike, the two diffs may put one and the same change in two places.
    let is_in_theirs = |Hunk { old, new }: &Hunk| {
        let covers = |other: &Hunk| match new.is_empty() {
            true => base[other.old.clone()].contains(&base[old.clone()]),
            false => theirs[other.new.clone()].contains(&mine[new.clone()]),
        };
        their_own.iter().any(covers)
            && !between.iter().any(|other| other.old.start <= new.end && new.start <= other.old.end)
    };
    let place = |(at, members): Group| {
        let of = |side| members.iter().filter(|(own, _)| *own == side).map(|(_, hunk)| hunk.clone()).collect();
        let (my_hunks, their_hunks): (Vec<Hunk>, Vec<Hunk>) = (of(Side::Mine), of(Side::Theirs));
        let text = |hunks: &[Hunk], text: &str| {
            spliced(base, at.clone(), hunks.iter().map(|Hunk { old, new }| (old.clone(), &text[new.clone()])))
        };
        let (mine, theirs) = (text(&my_hunks, mine), text(&their_hunks, theirs));
        let changed = if my_hunks.is_empty() {
            Changed::Only(Side::Theirs)
        } else if mine == theirs || (their_hunks.is_empty() && my_hunks.iter().all(is_in_theirs)) {
            Changed::Alike
        } else if their_hunks.is_empty() {
            Changed::Only(Side::Mine)
        } else if is_further(&base[at.clone()], &mine, &theirs) {
            Changed::Further
        } else {
            Changed::Differently
        };
        Place { at, changed, mine, theirs, my_hunks }
    };
    groups(base, mine, theirs, &their_own).into_iter().map(place).collect()
}

/// A number or a letter may be in their text by chance, but new words are not.
fn is_further(base: &str, mine: &str, theirs: &str) -> bool {
    let letters = mine.chars().filter(|c| c.is_alphabetic()).count();
    letters >= 3 && !base.contains(mine) && theirs.contains(mine) && !parts_values(theirs)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const BASE: &str = r#"<html data-composition-variables='[{"id":"title","default":"Hello big world"},{"id":"size","default":20}]' lang="en">
<div id="one" class="scene" data-start="0" data-duration="2">One</div>
<div id="two" class="scene" data-start="2" data-duration="2">Two</div>
<p>End</p>
<p>Credits</p>
<script>tl.to(a, { duration: 1, x: 200 }, 2); fade("rgb(5, 6, 7)", 0.3, OUT, 0.8)</script>
"#;

    fn changed(text: &str, (find, new): (&str, &str)) -> String {
        assert_eq!(text.matches(find).count(), 1, "{find}");
        text.replace(find, new)
    }

    #[test]
    fn changes_to_two_values_merge_however_near_they_are() {
        for (mine, theirs) in [
            (("Hello", "你好"), (":20}", ":30}")),
            ((":20}", ":42}"), (r#"lang="en""#, r#"lang="zh""#)),
            (("Hello", "Hi"), (r#""title""#, r#""headline""#)),
            ((r#"start="2""#, r#"start="2.5""#), (r#""2">Two"#, r#""3">Two"#)),
            (("0.3", "2.3"), ("0.8", "1")),
            (("duration: 1", "duration: 1.5"), ("x: 200", "x: 300")),
            (("<p>End", r#"<p data-start="3">End"#), ("End<", "Fin<")),
            ((":20", ":42"), ("}]", r#","min":0}]"#)),
            ((":20", ":42"), ("]'", r#",{"id":"gap","default":8}]'"#)),
        ] {
            let merge = Merge::of(BASE, &changed(BASE, mine), &changed(BASE, theirs));
            assert!(merge.is_clean(), "{merge:?}");
            assert_eq!(merge.text(Side::Theirs), changed(&changed(BASE, mine), theirs));
        }
    }

    #[test]
    fn changes_to_one_value_conflict_and_either_side_can_win() {
        for (mine, theirs) in [
            (("Hello", "Hi"), ("world", "sky")),
            (("world", "world!"), ("Hello", "Bye")),
            (("(5,", "(50,"), ("7)", "70)")),
            ((":20}", ":21}"), (":20}", ":30}")),
            (("End<", "Fin<"), ("<p>End</p>\n", "")),
        ] {
            let (mine, theirs) = (changed(BASE, mine), changed(BASE, theirs));
            let merge = Merge::of(BASE, &mine, &theirs);
            assert_eq!(merge.count(Changed::Differently), 1, "{merge:?}");
            assert_eq!([merge.text(Side::Mine), merge.text(Side::Theirs)], [mine, theirs]);
        }
    }

    #[test]
    fn a_change_follows_a_line_that_moves_and_line_ends_that_change() {
        let mine = (r#"start="0""#, r#"start="0.5""#);
        let line = BASE.split_inclusive('\n').nth(1).unwrap();
        for theirs in [changed(BASE, (line, "")) + line, format!("\u{feff}{}", BASE.replace('\n', "\r\n  "))] {
            let both = changed(&theirs, mine);
            for (theirs, missing) in [(&theirs, 1), (&both, 0)] {
                let merge = Merge::of(BASE, &changed(BASE, mine), theirs);
                assert_eq!((merge.is_clean(), merge.count(Changed::Only(Side::Mine))), (true, missing));
                assert_eq!(merge.text(Side::Mine), both);
            }
        }
    }

    #[test]
    fn a_long_text_merges_though_every_line_changed_or_it_has_only_one() {
        let page = |first: u8, last: u8, between: &str| {
            let tags = (0..3000).map(|n| format!("<p id=\"p{n}\">{n}</p>{between}"));
            format!("<b data-start=\"{first}\">{}<i data-start=\"{last}\">", tags.collect::<String>())
        };
        for (old, new) in [("\n", "\r\n  "), ("", " ")] {
            let merge = Merge::of(&page(0, 0, old), &page(1, 0, old), &page(0, 2, new));
            assert!(merge.is_clean() && merge.text(Side::Theirs) == page(1, 2, new));
        }
    }

    #[test]
    fn a_copy_of_the_old_line_beside_my_change_is_left_alone() {
        let (base, mine) = ("<p a=\"1\">\n", "<p a=\"2\">\n");
        assert_eq!(Merge::of(base, mine, &format!("{base}{mine}")).text(Side::Mine), format!("{base}{mine}"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_side_that_changes_nothing_or_the_same_gives_the_other(texts in prop::array::uniform3("[ab1 ,:\"<>\r\n好]{0,40}")) {
            let [base, mine, theirs] = &texts;
            for side in [Side::Mine, Side::Theirs] {
                Merge::of(base, mine, theirs).text(side);
                prop_assert_eq!(&Merge::of(base, base, mine).text(side), mine);
                prop_assert_eq!(&Merge::of(base, mine, mine).text(side), mine);
                prop_assert_eq!(&Merge::of(base, mine, base).text(side), mine);
            }
        }

        #[test]
        fn each_value_is_that_of_the_side_that_changed_it(
            values in prop::collection::vec((0..4_u8, 1..4_u8, 0..3_u8), 1..24),
            between in prop::sample::select(vec!["", "\n"]),
        ) {
            let page = |sides: &[u8]| {
                let clip = |(at, (old, step, side)): (usize, &(u8, u8, u8))| {
                    format!("<p id=\"c{at}\" data-start=\"{}\">{between}", old + step * u8::from(sides.contains(side)))
                };
                values.iter().enumerate().map(clip).collect::<String>()
            };
            let merge = Merge::of(&page(&[]), &page(&[1]), &page(&[2]));
            prop_assert!(merge.is_clean());
            prop_assert_eq!(merge.text(Side::Theirs), page(&[1, 2]));
        }
    }
}
