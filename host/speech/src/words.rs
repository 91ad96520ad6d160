//! [`Word`]: a piece of text with its time, and the WebVTT that holds such pieces.

use std::fmt::Write;

/// In seconds. A longer silence, or the end of a sentence, ends a cue.
const PAUSE: f64 = 0.5;
const CUE_CHARACTERS: usize = 84;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Word {
    /// With the space before it, if there is one.
    pub text: String,
    pub start: f64,
    pub end: f64,
}

/// Chinese and Japanese, in which each character is timed.
fn stands_alone(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}')
}

/// Cuts text into words, each with its punctuation and the space before it.
pub(crate) fn pieces(text: &str) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        pieces.push(" ".into());
        for character in word.chars() {
            let last = pieces.last_mut().expect("there is one");
            let is_new = stands_alone(character) || (character.is_alphanumeric() && last.chars().any(stands_alone));
            if is_new && last.chars().any(char::is_alphanumeric) {
                pieces.push(character.into());
            } else {
                last.push(character);
            }
        }
    }
    pieces
}

/// Shares a stretch of time among some pieces by their lengths.
pub(crate) fn spread(pieces: &[String], start: f64, end: f64) -> impl Iterator<Item = Word> {
    let size = |piece: &String| piece.trim().chars().count() as f64;
    let (unit, mut time) = ((end - start).max(0.0) / pieces.iter().map(size).sum::<f64>(), start);
    pieces.iter().map(move |piece| {
        time += unit * size(piece);
        Word { text: piece.clone(), start: time - unit * size(piece), end: time }
    })
}

fn stamp(seconds: f64) -> String {
    let all = (seconds * 1000.0).round() as u64;
    format!("{:02}:{:02}:{:02}.{:03}", all / 3_600_000, all / 60_000 % 60, all / 1000 % 60, all % 1000)
}

/// A cue for each sentence, in which each later word follows its time.
pub(crate) fn to_vtt(words: &[Word]) -> String {
    let mut length = 0;
    let cues = words.iter().enumerate().filter_map(|(at, word)| {
        length += word.text.chars().count();
        let is_sentence = word
            .text
            .trim_end_matches(['"', '\'', '”', '’', ')', '」'])
            .ends_with(['.', '!', '?', '。', '！', '？', '؟', '…']);
        let is_over = words
            .get(at + 1)
            .is_none_or(|next| is_sentence || next.start - word.end > PAUSE || length > CUE_CHARACTERS);
        is_over.then(|| std::mem::take(&mut length)).map(|_| at + 1)
    });
    let (mut text, mut first) = (String::from("WEBVTT\n"), 0);
    for next in cues {
        let cue = &words[std::mem::replace(&mut first, next)..next];
        let _ =
            writeln!(text, "\n{} --> {}", stamp(cue[0].start), stamp(cue[cue.len() - 1].end.max(cue[0].start + 0.001)));
        for (at, word) in cue.iter().enumerate() {
            let (gap, own) = word.text.split_at(word.text.len() - word.text.trim_start().len());
            if at > 0 {
                let _ = write!(text, "{gap}<{}>", stamp(word.start));
            }
            text += &own.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        }
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_keep_their_punctuation_and_their_spaces() {
        assert_eq!(pieces(" Hi,\n“you”. 用iPhone拍，「好」"), [" Hi,", " “you”.", " 用", "iPhone", "拍，「", "好」"]);
    }

    #[test]
    fn a_cue_ends_with_its_sentence_and_text_stays_text() {
        let words: Vec<_> = spread(&pieces("a<b &. 好的"), 3599.0, 3606.0).collect();
        let cues = "00:59:59.000 --> 01:00:04.000\na&lt;b <01:00:02.000>&amp;.\n\n01:00:04.000 --> 01:00:06.000\n好<01:00:05.000>的";
        assert_eq!(to_vtt(&words), format!("WEBVTT\n\n{cues}\n"));
    }
}
