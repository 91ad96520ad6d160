//! [`Search`]: finding a title by what a person remembers of it.

use unicode_normalization::UnicodeNormalization;

/// They part a query's words, as spaces do.
const SEPARATORS: &str = ",;、。\"“”";
/// Letters that Unicode does not take apart, and how they are typed without their keys.
const SPELLINGS: [(char, &str); 8] =
    [('ø', "o"), ('ł', "l"), ('đ', "d"), ('æ', "ae"), ('œ', "oe"), ('ς', "σ"), ('‘', "'"), ('’', "'")];

/// A query. Each of its words must be part of a text, in any order, whatever their case, accents and width.
#[derive(Debug, Clone)]
pub struct Search(Vec<Vec<char>>);

impl Search {
    pub fn new(query: &str) -> Self {
        let letters: Vec<char> = plain(query).chars().collect();
        let words = letters.split(|&c| c.is_whitespace() || SEPARATORS.contains(c));
        Self(words.flat_map(|word| word.chunk_by(|&a, &b| is_unspaced(a) == is_unspaced(b))).map(Vec::from).collect())
    }

    pub fn finds(&self, text: &str) -> bool {
        if self.0.is_empty() {
            return true;
        }
        let text = plain(text);
        let has = |letters: &[char]| text.contains(&String::from_iter(letters));
        // Nothing shows where such words end, so each character need only be there with one of its neighbours.
        let has_pair = |word: &[char], at: usize| word[at.saturating_sub(1)..].windows(2).take(1 + at.min(1)).any(has);
        self.0.iter().all(|word| has(word) || (is_unspaced(word[0]) && (0..word.len()).all(|at| has_pair(word, at))))
    }
}

/// Chinese characters and kana, which are written without spaces.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}')
}

/// The accents of Latin, Greek and Cyrillic, and the vowel points of Hebrew and Arabic. Other marks make other letters.
fn is_accent(mark: char) -> bool {
    matches!(mark, '\u{300}'..='\u{36f}' | '\u{5b0}'..='\u{5bd}' | '\u{64b}'..='\u{652}')
}

fn plain(text: &str) -> String {
    let letters = text.nfkd().filter(|&c| !is_accent(c)).flat_map(char::to_uppercase).flat_map(char::to_lowercase);
    SPELLINGS.iter().fold(letters.nfc().collect(), |text: String, (letter, typed)| text.replace(*letter, typed))
}

#[cfg(test)]
mod tests {
    use super::Search;

    #[test]
    fn each_word_must_be_there_however_it_is_typed() {
        for (title, found, missed) in [
            (
                "Acme video, part 12",
                &["acme 12", "12, ACME", "ａｃｍｅ　１２", " ", "vid"][..],
                &["acme 13", "acme12"][..],
            ),
            ("Café", &["cafe", "CAFE\u{301}"], &["cafes"]),
            ("Cafe Straße Łódź Søren’s", &["café strasse lodz soren's"], &["strase"]),
            (
                "Acme 产品发布视频",
                &["发布", "视频，产品", "产品视频", "视频产品", "acme视频", "布"],
                &["品产", "产品视觉", "产品频"],
            ),
            ("ガイド", &["ｶﾞｲﾄﾞ"], &["カイト"]),
            ("C++ 50% (v2.*)", &["c++", ".*", "%"], &["c#", ".+"]),
        ] {
            found.iter().for_each(|query| assert!(Search::new(query).finds(title), "{query} in {title}"));
            missed.iter().for_each(|query| assert!(!Search::new(query).finds(title), "{query} not in {title}"));
        }
    }
}
