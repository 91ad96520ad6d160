//! A limiter that looks ahead, and keeps the peaks between samples under its ceiling too.

use super::dynamics::pole;
use super::stage::{RATE, Stage, interpolator};
use crate::line::gain_of;
use motionbox_media::Sample;
use std::collections::VecDeque;

/// How many samples the wave is rebuilt from, and at how many points in each.
const SPAN: usize = 32;
const FACTOR: usize = 4;

/// In dB, milliseconds and milliseconds. Both channels get one gain, which reaches each peak's in a straight line.
pub(crate) fn true_peak(ceiling: f32, lookahead: f32, release: f32) -> Stage {
    let (ceiling, ahead, release) = (gain_of(ceiling), (lookahead * RATE / 1000.0) as usize + 1, pole(release));
    let filter = interpolator(FACTOR, SPAN * FACTOR + 1);
    let phases: [[f32; SPAN]; FACTOR] =
        std::array::from_fn(|phase| std::array::from_fn(|tap| filter[(SPAN - 1 - tap) * FACTOR + phase]));
    // No point of the wave is larger than the samples around it by more than this.
    let most = phases.iter().map(|taps| taps.iter().map(|tap| tap.abs()).sum()).fold(1.0, f32::max);
    // A peak's gain holds over all the samples that it is made of.
    let (hold, latency) = (ahead + SPAN, ahead + SPAN - 2);
    let mut held: Vec<Sample> = vec![[0.0; 2]; latency + 1];
    // The least gains in the window, each with its sample's number; and the gains of which the mean is taken.
    let (mut least, mut recent) = (VecDeque::<(usize, f32)>::new(), VecDeque::from(vec![1.0; ahead]));
    let (mut count, mut loud_until, mut gain, mut total) = (0, 0, 1.0, ahead as f64);
    let stage = Stage::new(move |block, _| {
        held.extend(block.iter());
        for (at, sample) in block.iter_mut().enumerate() {
            count += 1;
            if sample.iter().any(|value| value.abs() * most > ceiling) {
                loud_until = count + SPAN;
            }
            let around = &held[at + latency + 2 - SPAN..at + latency + 2];
            let peak = if count < loud_until { peak_in(around, &phases) } else { 0.0 };
            let wanted = (ceiling / peak).min(1.0);
            while least.pop_back_if(|last| last.1 >= wanted).is_some() {}
            least.push_back((count, wanted));
            least.pop_front_if(|first| first.0 + hold <= count);
            gain = f32::min(least[0].1, 1.0 + (gain - 1.0) * release);
            recent.push_back(gain);
            total += f64::from(gain) - recent.pop_front().map_or(0.0, f64::from);
            *sample = held[at + 1].map(|value| value * (total / ahead as f64) as f32);
        }
        held.drain(..block.len());
    });
    stage.late_by(latency)
}

fn peak_in(samples: &[Sample], phases: &[[f32; SPAN]; FACTOR]) -> f32 {
    let point = |taps: &[f32; SPAN]| {
        let add =
            |[left, right]: Sample, (tap, sample): (&f32, &Sample)| [left + tap * sample[0], right + tap * sample[1]];
        taps.iter().zip(samples).fold([0.0; 2], add)
    };
    phases.iter().flat_map(point).fold(0.0, |peak, value| value.abs().max(peak))
}
