//! [`Subtitle`]: a caption as it was shown, and the files that hold such.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Subtitle {
    /// In seconds.
    pub start: f64,
    pub end: f64,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SubtitleFormat {
    Srt,
    Vtt,
}

/// The longest line, where a Chinese character counts as two.
const COLUMNS: usize = 44;

/// On two lines of about one length, if it is too long for one.
fn wrapped(text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let width = |part: &str| part.chars().map(|one| if one >= '\u{2e80}' { 2 } else { 1 }).sum::<usize>();
    let breaks = text
        .match_indices([' ', '，', '、', '；', '：'])
        .map(|(at, found)| at + found.len())
        .filter(|at| *at < text.len());
    let middle =
        breaks.min_by_key(|at| width(&text[..*at]).abs_diff(width(&text[*at..]))).filter(|_| width(&text) > COLUMNS);
    middle.map_or_else(|| text.clone(), |at| format!("{}\n{}", text[..at].trim_end(), &text[at..]))
}

impl SubtitleFormat {
    pub fn extension(self) -> &'static str {
        if self == Self::Srt { "srt" } else { "vtt" }
    }

    pub fn write(self, subtitles: &[Subtitle]) -> String {
        let is_srt = self == Self::Srt;
        let stamp = |seconds: f64| {
            let (all, point) = ((seconds * 1000.0).round() as u64, if is_srt { ',' } else { '.' });
            format!("{:02}:{:02}:{:02}{point}{:03}", all / 3_600_000, all / 60_000 % 60, all / 1000 % 60, all % 1000)
        };
        let cue = |(at, Subtitle { start, end, text }): (usize, &Subtitle)| {
            // SRT has no escapes. A character of no width keeps text from being taken for a tag or a time.
            let text = match is_srt {
                true => {
                    wrapped(text).replace('<', "<\u{200b}").replace("-->", "--\u{200b}>").replace("{\\", "{\u{200b}\\")
                }
                false => wrapped(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
            };
            format!("{}\n{} --> {}\n{text}\n\n", at + 1, stamp(*start), stamp(*end))
        };
        subtitles
            .iter()
            .enumerate()
            .map(cue)
            .fold(if is_srt { "" } else { "WEBVTT\n\n" }.to_owned(), |all, cue| all + &cue)
    }
}
