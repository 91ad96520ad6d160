//! [`Beats`]: a piece of music's pulse, by Ellis's tracker: the strength of onsets, a tempo, and the best path.

use crate::line::seconds;
use motionbox_files::OpenFile;
use motionbox_media::{Audio, Ffmpeg, SAMPLE_RATE, Samples, Speed};
use motionbox_model::Result;
use realfft::RealFftPlanner;
use std::f32::consts::PI;

const HOP: usize = SAMPLE_RATE / 100;
const WINDOW: usize = 1024;
/// In hops: from 200 to 50 beats a minute. Of a tempo and its double, the one nearer to the last is taken.
const PERIODS: std::ops::RangeInclusive<usize> = 30..=120;
const USUAL_PERIOD: f32 = 55.0;
/// How much of the onsets' power must repeat, a beat later and a few beats later. Speech stays under it.
const PULSE: f32 = 0.22;
const TIGHTNESS: f32 = 300.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Beats {
    pub bpm: f64,
    /// In the file's seconds.
    pub times: Vec<f64>,
}

/// None for sound without a steady pulse.
pub fn find_beats(ffmpeg: &Ffmpeg, file: &OpenFile, name: &str, audio: &Audio) -> Result<Option<Beats>> {
    let (mut decoder, fft) = (
        Samples::decode(ffmpeg, file, name, audio, 0.0, Speed::NORMAL)?,
        RealFftPlanner::new().plan_fft_forward(WINDOW),
    );
    let shape: Vec<f32> = (0..WINDOW).map(|at| (PI * at as f32 / WINDOW as f32).sin().powi(2)).collect();
    // Bands of about equal ratios, so that a drum counts as much as a cymbal.
    let edges: Vec<usize> = (0..25).map(|band| band + 1.24_f32.powi(band as i32) as usize).collect();
    let (mut heard, mut spectrum, mut before, mut onsets) =
        (vec![0.0; WINDOW - HOP], fft.make_output_vec(), vec![0.0; 24], Vec::new());
    loop {
        let samples = decoder.read(SAMPLE_RATE)?;
        heard.extend(samples.iter().map(|[left, right]| left + right));
        for window in heard.windows(WINDOW).step_by(HOP) {
            let mut shaped: Vec<f32> = window.iter().zip(&shape).map(|(value, weight)| value * weight).collect();
            fft.process(&mut shaped, &mut spectrum).expect("the lengths are its own");
            let level = |band: &[usize]| {
                spectrum[band[0]..band[1]].iter().map(|bin| bin.norm_sqr()).sum::<f32>().sqrt().ln_1p()
            };
            let now: Vec<f32> = edges.windows(2).map(level).collect();
            onsets.push(now.iter().zip(&before).map(|(now, before)| (now - before).max(0.0)).sum());
            before = now;
        }
        if samples.len() < SAMPLE_RATE {
            return Ok(track(&onsets));
        }
        heard.drain(..SAMPLE_RATE);
    }
}

fn track(raw: &[f32]) -> Option<Beats> {
    let near = |at: usize, reach: usize| &raw[at.saturating_sub(reach)..raw.len().min(at + reach + 1)];
    let mean = |part: &[f32]| part.iter().sum::<f32>() / part.len() as f32;
    let mut onsets: Vec<f32> =
        (0..raw.len()).map(|at| mean(near(at, 1)) + raw[at] - 2.0 * mean(near(at, 50))).collect();
    let size = mean(&onsets.iter().map(|value| value * value).collect::<Vec<_>>()).sqrt();
    onsets.iter_mut().for_each(|value| *value /= size);
    let repeats =
        |lag: usize| onsets.iter().zip(onsets.iter().skip(lag)).map(|(a, b)| a * b).sum::<f32>() / raw.len() as f32;
    let all: Vec<f32> = (0..=4 * PERIODS.end() + 2).map(repeats).collect();
    // A period is no whole number of hops, so its multiples drift.
    let pulse = |period: usize| {
        mean(&[1, 2, 4].map(|count| {
            all[count * period - count / 2..=count * period + count / 2].iter().copied().fold(0.0, f32::max)
        }))
    };
    let liked = |period: usize| pulse(period) * (-(period as f32 / USUAL_PERIOD).log2().powi(2)).exp();
    let period = PERIODS
        .max_by(|a, b| liked(*a).total_cmp(&liked(*b)))
        .filter(|period| size > 0.05 && pulse(*period) > PULSE)?;
    // For each hop, the worth of the best run of beats that ends there, and the beat before.
    let mut best: Vec<(f32, Option<usize>)> = Vec::new();
    for (at, onset) in onsets.iter().enumerate() {
        let gaps = (period / 2..=2 * period).filter(|gap| *gap <= at);
        let steps =
            gaps.map(|gap| (best[at - gap].0 - TIGHTNESS * (gap as f32 / period as f32).ln().powi(2), Some(at - gap)));
        let (worth, before) = steps.filter(|step| step.0 > 0.0).max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        best.push((worth + onset, before));
    }
    let last = (0..best.len()).max_by(|a, b| best[*a].0.total_cmp(&best[*b].0))?;
    let mut hops: Vec<usize> = std::iter::successors(Some(last), |at| best[*at].1).collect();
    hops.reverse();
    // Those before the music has begun, and after it has ended, are none.
    let is_heard = |at: &usize| onsets[*at] > 1.0;
    let hops = &hops[hops.iter().position(is_heard)?..=hops.iter().rposition(is_heard)?];
    // An onset is strongest when the window's newest hop has just taken it in.
    let times: Vec<f64> = hops.iter().map(|at| seconds(at * HOP)).collect();
    let bpm = 60.0 * (times.len() - 1) as f64 / (times.last()? - times[0]);
    (times.len() >= 4).then(|| Beats { bpm: (bpm * 10.0).round() / 10.0, times })
}
