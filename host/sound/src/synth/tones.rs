//! What effects and instruments are built from. Times are seconds from a sound's start.

use crate::line::{sample_at, seconds};
use crate::stream::Stream;
use motionbox_media::{SAMPLE_RATE, Sample};
use std::f32::consts::{FRAC_PI_4, PI, SQRT_2, TAU};

const RATE: f32 = SAMPLE_RATE as f32;

pub(super) type Wave = Vec<f32>;

/// Its first and last milliseconds are ramps, so that it neither begins nor ends with a click.
pub(super) fn wave(length: f32, mut value: impl FnMut(f32) -> f32) -> Wave {
    let point = |at: usize| {
        let time = seconds(at) as f32;
        value(time) * (time / 0.001).min(1.0) * ((length - time) / (length / 4.0).min(0.03)).min(1.0)
    };
    (0..sample_at(length.into())).map(point).collect()
}

pub(super) fn hertz_of(midi: i32) -> f32 {
    440.0 * ((midi - 69) as f32 / 12.0).exp2()
}

pub(super) fn decay(time: f32, seconds: f32) -> f32 {
    (-time / seconds).exp()
}

/// A sine whose pitch may glide.
pub(super) fn glide(length: f32, hertz: impl Fn(f32) -> f32, level: impl Fn(f32) -> f32) -> Wave {
    let mut turn = 0.0;
    wave(length, |time| {
        turn = (turn + hertz(time) / RATE) % 1.0;
        (TAU * turn).sin() * level(time)
    })
}

/// Partials, each with its ratio, its size and how long it takes to die away.
pub(super) fn struck(length: f32, hertz: f32, partials: &[(f32, f32, f32)]) -> Wave {
    let heard: Vec<_> = partials.iter().filter(|partial| partial.0 * hertz < 18_000.0).collect();
    wave(length, |time| {
        heard.iter().map(|(ratio, size, life)| size * (TAU * hertz * ratio * time).sin() * decay(time, *life)).sum()
    })
}

pub(super) fn bell(length: f32, midi: i32) -> Wave {
    struck(
        length,
        hertz_of(midi),
        &[(1.0, 1.0, length / 5.0), (2.0, 0.3, length / 8.0), (3.01, 0.14, length / 14.0), (5.4, 0.08, 0.03)],
    )
}

/// A filter whose frequency may move. It gives its low and its band output.
#[derive(Default)]
pub(super) struct Sweep(f32, f32);

impl Sweep {
    pub fn next(&mut self, input: f32, hertz: f32, q: f32) -> (f32, f32) {
        let g = (PI * hertz.min(20_000.0) / RATE).tan();
        let band = (self.0 + g * (input - self.1)) / (1.0 + g * (g + 1.0 / q));
        let low = self.1 + g * band;
        *self = Self(2.0 * band - self.0, 2.0 * low - self.1);
        (low, band / q)
    }
}

/// Noise around a frequency.
pub(super) fn hiss(length: f32, seed: u64, q: f32, hertz: impl Fn(f32) -> f32, level: impl Fn(f32) -> f32) -> Wave {
    let (mut noise, mut filter) = (fastrand::Rng::with_seed(seed), Sweep::default());
    wave(length, |time| filter.next(2.0 * noise.f32() - 1.0, hertz(time), q).1 * level(time))
}

/// Sawtooth waves at these frequencies, through a low-pass filter.
pub(super) fn saws(length: f32, pitches: &[f32], cutoff: impl Fn(f32) -> f32, level: impl Fn(f32) -> f32) -> Wave {
    let (mut turns, mut filter): (Vec<f32>, _) =
        ((0..pitches.len()).map(|at| at as f32 * 0.37 % 1.0).collect(), Sweep::default());
    wave(length, |time| {
        let saw = |(turn, hertz): (&mut f32, &f32)| {
            let step = hertz / RATE;
            *turn = (*turn + step) % 1.0;
            // Its jump is rounded off, or it would alias.
            let rounding = (1.0 - *turn / step).max(0.0).powi(2) - (1.0 - (1.0 - *turn) / step).max(0.0).powi(2);
            2.0 * *turn - 1.0 + rounding
        };
        let sum: f32 = turns.iter_mut().zip(pitches).map(saw).sum();
        filter.next(sum / (pitches.len() as f32).sqrt(), cutoff(time), 0.8).0 * level(time)
    })
}

pub(super) fn kick(length: f32, hertz: f32) -> Wave {
    glide(length, |time| hertz * (1.0 + 2.2 * decay(time, 0.025)), |time| decay(time, length / 4.0))
}

/// From -1 at the left to 1 at the right.
pub(super) fn panned(value: f32, pan: f32) -> Sample {
    let (right, left) = (FRAC_PI_4 * (pan + 1.0)).sin_cos();
    [left, right].map(|share| value * share * SQRT_2)
}

pub(super) fn played<'a>(samples: Vec<Sample>) -> Stream<'a> {
    let mut rest = samples.into_iter().chain(std::iter::repeat([0.0; 2]));
    Box::new(move |count| Ok(rest.by_ref().take(count).collect()))
}
