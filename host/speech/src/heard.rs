//! [`Output`]: what whisper.cpp heard, and the times of its words.

use crate::words::{Word, pieces, spread};
use serde::Deserialize;

/// Loudness is looked at so many times a second, which is also whisper.cpp's unit.
pub(crate) const LOOKS: f64 = 100.0;
/// In that unit: by how much attention trails the sound; the least pause; and how far from a pause the model may put it.
const LAG: usize = 4;
const PAUSE: usize = 12;
const NEAR: usize = 15;

#[derive(Deserialize)]
pub(crate) struct Output {
    transcription: Vec<Segment>,
}

/// One word.
#[derive(Deserialize)]
struct Segment {
    text: String,
    offsets: Offsets,
    tokens: Vec<Token>,
}

/// In milliseconds. They are guessed from the text's length, and often wrong by half a second.
#[derive(Deserialize)]
struct Offsets {
    from: usize,
    to: usize,
}

#[derive(Deserialize)]
struct Token {
    text: String,
    /// When the model's attention left it, or -1.
    t_dtw: i64,
}

impl Segment {
    /// When the last of its tokens of some kind ended.
    fn end(&self, counts: impl Fn(&str) -> bool) -> usize {
        let times = self
            .tokens
            .iter()
            .filter(|token| counts(&token.text))
            .filter_map(|token| usize::try_from(token.t_dtw).ok());
        times.max().map_or(self.offsets.to / 10, |time| time.saturating_sub(LAG))
    }
}

impl Output {
    /// A word lasts from the end of the one before, or from the end of a pause. `peaks` has one for each look.
    pub fn words(&self, peaks: &[f32]) -> Vec<Word> {
        let floor = peaks.iter().copied().fold(0.0, f32::max).max(0.01) / 40.0;
        let (mut pauses, mut at) = (Vec::new(), 0);
        for run in peaks.chunk_by(|a, b| (*a > floor) == (*b > floor)) {
            pauses.extend((run[0] <= floor && (run.len() >= PAUSE || at == 0)).then_some(at..at + run.len()));
            at += run.len();
        }
        let has_letters =
            |text: &str| text.chars().any(|one| one.is_alphanumeric() || one == char::REPLACEMENT_CHARACTER);
        let (mut words, mut start) = (Vec::new(), None);
        for segment in self.transcription.iter().filter(|segment| has_letters(&segment.text)) {
            let (said, stopped) = (segment.end(has_letters), segment.end(|_| true));
            let before = &pauses[..pauses.partition_point(|pause| pause.end <= said)];
            let from = start.unwrap_or(segment.offsets.from / 10).max(before.last().map_or(0, |pause| pause.end));
            let next = pauses.get(before.len()).filter(|pause| pause.start <= stopped + NEAR);
            let end = next.map_or(stopped, |pause| pause.start).max(from);
            start = Some(next.map_or(end, |pause| pause.end));
            // The model puts words into long silences.
            let is_heard =
                next.is_none_or(|pause| said < pause.start + LOOKS as usize || pause.end < said + LOOKS as usize);
            words.extend(spread(&pieces(&segment.text), from as f64 / LOOKS, end as f64 / LOOKS).filter(|_| is_heard));
        }
        words
    }
}
