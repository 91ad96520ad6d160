//! Effects whose gain follows each channel's level.

use super::stage::{RATE, Settings, Stage, blended};
use crate::line::{decibels_of, gain_of};

/// The share of the way that a one-pole follower has left after each sample.
pub(super) fn pole(milliseconds: f32) -> f32 {
    (-1000.0 / (milliseconds * RATE)).exp()
}

/// `curve` gives the gain for a level, both in dB.
fn following(settings: Settings<'_>, curve: impl Fn(f32) -> f32 + 'static) -> Stage {
    let ([attack, release], mut levels) = (["attack", "release"].map(|name| pole(settings.fixed(name))), [0.0; 2]);
    Stage::new(move |block, _| {
        for sample in block {
            for (value, level) in sample.iter_mut().zip(&mut levels) {
                let size = value.abs().max(1e-9);
                *level = size + (*level - size) * if size > *level { attack } else { release };
                *value *= gain_of(curve(decibels_of(*level)));
            }
        }
    })
}

pub(super) fn compressor(settings: Settings<'_>) -> Stage {
    let [threshold, ratio, knee, makeup] = ["threshold", "ratio", "knee", "makeup"].map(|name| settings.fixed(name));
    let half = decibels_of(knee);
    let curve = move |level: f32| {
        let over = level - threshold;
        let bent = if over.abs() < half { (over + half).powi(2) / (4.0 * half) } else { over.max(0.0) };
        makeup + bent * (1.0 / ratio - 1.0)
    };
    blended(following(settings, curve), settings.moving("mix"))
}

pub(super) fn limiter(settings: Settings<'_>) -> Stage {
    let [limit, output] = ["limit", "level_out"].map(|name| settings.fixed(name));
    following(settings, move |level| output + (limit - level).min(0.0))
}

pub(super) fn gate(settings: Settings<'_>) -> Stage {
    let [threshold, range, ratio] = ["threshold", "range", "ratio"].map(|name| settings.fixed(name));
    following(settings, move |level| ((level - threshold) * (ratio - 1.0)).clamp(range, 0.0))
}
