//! Finding where speech is, and the gain that gives way to it.

use crate::line::{Line, decibels_of, gain_of, seconds};
use crate::stream::Stream;
use motionbox_media::SAMPLE_RATE;
use motionbox_model::Result;

const WINDOW: usize = SAMPLE_RATE / 100;
/// In dB: speech is above the first, and less than the second under its own loud parts. A room's noise is neither.
const FLOOR: f32 = -50.0;
const RANGE: f32 = 24.0;
/// In seconds: the way down, which ends as speech begins; the way up; and the least pause that is worth both.
const ATTACK: f64 = 0.15;
const RELEASE: f64 = 0.5;
const PAUSE: f64 = 0.9;

/// The start and the end of each stretch of speech in the first `length` samples.
pub(crate) fn speech_in(mut speakers: Stream<'_>, length: usize) -> Result<Vec<(f64, f64)>> {
    let mut levels = Vec::new();
    for _ in (0..length).step_by(SAMPLE_RATE) {
        let block = speakers(SAMPLE_RATE)?;
        let energies =
            block.chunks(WINDOW).map(|window| window.as_flattened().iter().map(|value| value * value).sum::<f32>());
        levels.extend(energies.map(|energy| decibels_of((energy / WINDOW as f32).sqrt())));
    }
    let mut heard: Vec<f32> = levels.iter().copied().filter(|level| *level > FLOOR).collect();
    heard.sort_by(f32::total_cmp);
    let threshold = heard.get(heard.len() * 9 / 10).map_or(FLOOR, |loud| FLOOR.max(loud - RANGE));
    let mut spans = Vec::<(f64, f64)>::new();
    for (at, _) in levels.iter().enumerate().filter(|(_, level)| **level > threshold) {
        let (start, end) = (seconds(at * WINDOW), seconds((at + 1) * WINDOW));
        match spans.last_mut() {
            Some(span) if start - span.1 < PAUSE => span.1 = end,
            _ => spans.push((start, end)),
        }
    }
    Ok(spans)
}

pub(crate) fn ducking(speech: &[(f64, f64)], decibels: f32) -> Line {
    let low = f64::from(gain_of(-decibels.clamp(0.0, 60.0)));
    let dip = |&(start, end): &(f64, f64)| [(start - ATTACK, 1.0), (start, low), (end, low), (end + RELEASE, 1.0)];
    Line(speech.iter().flat_map(dip).collect())
}
