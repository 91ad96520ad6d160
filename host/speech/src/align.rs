//! Giving a known script the times of what was heard.

use crate::words::{Word, pieces, spread};
use imara_diff::{Algorithm, Diff, InternedInput};

fn plain(text: &str) -> String {
    text.chars().filter(|one| one.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A word that was misheard, or missed, shares the time between its neighbours. None if the speech is not this script.
pub(crate) fn align(script: &str, heard: &[Word]) -> Option<Vec<Word>> {
    let (wanted, mut input) = (pieces(script), InternedInput::default());
    input.update_before(heard.iter().map(|word| plain(&word.text)));
    input.update_after(wanted.iter().map(|piece| plain(piece)));
    let (mut words, mut next, mut matches) = (Vec::<Word>::new(), 0, 0);
    let changes: Vec<_> =
        Diff::compute(Algorithm::Myers, &input).hunks().map(|hunk| (hunk.before, hunk.after)).collect();
    let changes =
        changes.into_iter().map(|(a, b)| (a.start as usize..a.end as usize, b.start as usize..b.end as usize));
    for (theirs, ours) in changes.chain([(heard.len()..heard.len(), wanted.len()..wanted.len())]) {
        let same = heard[next..theirs.start].iter().zip(&wanted[words.len()..]);
        words.extend(same.map(|(word, text)| Word { text: text.clone(), ..*word }).collect::<Vec<_>>());
        (matches, next) = (matches + theirs.start - next, theirs.end);
        let (start, end) = match &heard[theirs.clone()] {
            [first, .., last] | [first @ last] => (first.start, last.end),
            [] => {
                let before = words.last().map(|word| word.end);
                let after = heard.get(theirs.end).map(|word| word.start).or(before).unwrap_or_default();
                (before.unwrap_or(after), after)
            }
        };
        words.extend(spread(&wanted[ours], start, end));
    }
    (matches * 3 >= wanted.len() && matches > 0).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_keeps_its_words_and_takes_the_times() {
        let word =
            |(at, text): (usize, &str)| Word { text: format!(" {text}"), start: at as f64, end: at as f64 + 0.5 };
        let heard: Vec<_> = "um meet motion box it makes videos".split(' ').enumerate().map(word).collect();
        let words = align("Meet Motionbox: it really makes videos.", &heard).unwrap();
        let found: Vec<_> = words.iter().map(|word| (word.text.trim(), word.start, word.end)).collect();
        let wanted = [
            ("Meet", 1.0, 1.5),
            ("Motionbox:", 2.0, 3.5),
            ("it", 4.0, 4.5),
            ("really", 4.5, 5.0),
            ("makes", 5.0, 5.5),
            ("videos.", 6.0, 6.5),
        ];
        assert_eq!(found, wanted);
        assert_eq!(align("Something else was said in this one.", &heard), None);
    }
}
