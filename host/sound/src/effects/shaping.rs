//! Effects that change each sample by itself.

use super::stage::{Settings, Stage, blended, interpolator, series};
use crate::line::{Line, gain_of};
use motionbox_media::Sample;
use std::f32::consts::{FRAC_2_PI, FRAC_PI_2};

/// How many samples the filters around a saturator reach to each side.
const REACH: usize = 12;

fn amplifier(decibels: Line) -> Stage {
    Stage::new(move |block, time| {
        let levels = decibels.over(time, block.len());
        for (sample, gain) in block.iter_mut().zip(levels.into_iter().map(gain_of)) {
            *sample = sample.map(|value| value * gain);
        }
    })
}

pub(super) fn gain(settings: Settings<'_>) -> Stage {
    amplifier(settings.moving("gain"))
}

/// Each has a slope of 1 at 0, and ends at 1.
fn curve(name: &str) -> fn(f32) -> f32 {
    match name {
        "atan" => |x| FRAC_2_PI * (FRAC_PI_2 * x).atan(),
        "cubic" => |x| x.clamp(-1.5, 1.5) - 4.0 / 27.0 * x.clamp(-1.5, 1.5).powi(3),
        "exp" => |x| x.signum() * (1.0 - (-x.abs()).exp()),
        "alg" => |x| x / (x * x + 1.0).sqrt(),
        "quintic" => |x| x.clamp(-1.25, 1.25) - 0.081_92 * x.clamp(-1.25, 1.25).powi(5),
        "sin" => |x| x.clamp(-FRAC_PI_2, FRAC_PI_2).sin(),
        // Within 0.04% of erf, scaled to that slope.
        "erf" => |x| (x + 0.070_2 * x.powi(3)).tanh(),
        "hard" => |x| x.clamp(-1.0, 1.0),
        _ => f32::tanh,
    }
}

fn weighed<'a>(samples: &[Sample], taps: impl Iterator<Item = &'a f32>) -> Sample {
    let add = |[left, right]: Sample, (sample, tap): (&Sample, &f32)| [left + tap * sample[0], right + tap * sample[1]];
    samples.iter().rev().zip(taps).fold([0.0; 2], add)
}

pub(super) fn saturate(settings: Settings<'_>) -> Stage {
    let (top, curve) = (gain_of(settings.fixed("threshold")), curve(&settings.node.choice()));
    let factor = settings.fixed("oversample").round() as usize;
    let filter = interpolator(factor, 2 * REACH * factor + 1);
    let (mut inputs, mut shaped) = (vec![[0.0; 2]; 2 * REACH], vec![[0.0; 2]; 2 * REACH * factor]);
    let shaper = Stage::new(move |block, _| {
        inputs.extend(block.iter());
        for (at, sample) in block.iter_mut().enumerate() {
            let point = |phase: usize| weighed(&inputs[..=at + 2 * REACH], filter[phase..].iter().step_by(factor));
            shaped.extend((0..factor).map(|phase| point(phase).map(|value| top * curve(value / top))));
            *sample = weighed(&shaped[..=(at + 2 * REACH) * factor], filter.iter()).map(|value| value / factor as f32);
        }
        inputs.drain(..block.len());
        shaped.drain(..block.len() * factor);
    });
    series(vec![shaper.late_by(2 * REACH), amplifier(settings.moving("output"))])
}

pub(super) fn bit_crush(settings: Settings<'_>) -> Stage {
    let (steps, hold) = ((settings.fixed("bits") - 1.0).exp2(), settings.fixed("samples").round() as usize);
    let (mut held, mut count) = ([0.0; 2], 0_usize);
    let crusher = Stage::new(move |block, _| {
        for sample in block {
            if count.is_multiple_of(hold) {
                held = sample.map(|value| (value * steps).round() / steps);
            }
            (*sample, count) = (held, count + 1);
        }
    });
    blended(crusher, settings.moving("mix"))
}
