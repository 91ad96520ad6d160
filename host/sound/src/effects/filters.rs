//! Web Audio's biquad filters, and a phaser made of them.

use super::stage::{RATE, Settings, Stage};
use crate::line::seconds;
use motionbox_film::Effect;
use motionbox_media::Sample;
use std::f64::consts::{PI, SQRT_2, TAU};

/// For how many samples a filter's shape holds while a lane moves it.
const STEADY: usize = 16;

/// b0, b1, b2, a0, a1 and a2.
type Shape = [f64; 6];

#[derive(Default, Clone, Copy)]
struct Biquad([[f64; 4]; 2]);

impl Biquad {
    fn run(&mut self, block: &mut [Sample], shape: Shape) {
        let [b0, b1, b2, _, a1, a2] = shape.map(|term| term / shape[3]);
        for sample in block {
            for (value, past) in sample.iter_mut().zip(&mut self.0) {
                let ([x1, x2, y1, y2], x) = (*past, f64::from(*value));
                // The offset keeps a dying filter clear of subnormal numbers, which are slow.
                let y = b0 * x + b1 * x1 + b2 * x2 - a1 * y1 - a2 * y2 + 1e-30;
                (*past, *value) = ([x, x1, y, y1], y as f32);
            }
        }
    }
}

fn angle(hertz: f64) -> f64 {
    TAU * hertz.min(22_000.0) / f64::from(RATE)
}

fn shape(effect: Effect, hertz: f64, decibels: f64, q: f64) -> Shape {
    let ((sin, cos), a) = (angle(hertz).sin_cos(), 10_f64.powf(decibels / 40.0));
    // A high filter is the low one, mirrored.
    let sign = if [Effect::HighShelf, Effect::HighPass].contains(&effect) { -1.0 } else { 1.0 };
    match effect {
        Effect::Peaking => {
            let alpha = sin / (2.0 * q);
            [1.0 + alpha * a, -2.0 * cos, 1.0 - alpha * a, 1.0 + alpha / a, -2.0 * cos, 1.0 - alpha / a]
        }
        Effect::LowShelf | Effect::HighShelf => {
            let (cos, slope) = (sign * cos, sin * SQRT_2 * a.sqrt());
            let (top, bottom) = (a + 1.0 - (a - 1.0) * cos, a + 1.0 + (a - 1.0) * cos);
            let (b1, a1) = (2.0 * a * (a - 1.0 - (a + 1.0) * cos), -2.0 * (a - 1.0 + (a + 1.0) * cos));
            [a * (top + slope), sign * b1, a * (top - slope), bottom + slope, sign * a1, bottom - slope]
        }
        _ => {
            let (alpha, half) = (sin / (2.0 * 10_f64.powf(q / 20.0)), (1.0 - sign * cos) / 2.0);
            [half, sign * 2.0 * half, half, 1.0 + alpha, -2.0 * cos, 1.0 - alpha]
        }
    }
}

fn one_pole(effect: Effect, hertz: f64) -> Shape {
    let k = (angle(hertz) / 2.0).tan();
    let (b0, b1) = if effect == Effect::HighPass { (1.0, -1.0) } else { (k, k) };
    [b0, b1, 0.0, k + 1.0, k - 1.0, 0.0]
}

pub(super) fn filter(settings: Settings<'_>) -> Stage {
    let (effect, is_gentle) = (settings.node.effect, settings.node.choice() == "1");
    let is_pass = [Effect::HighPass, Effect::LowPass].contains(&effect);
    let has_q = is_pass || effect == Effect::Peaking;
    let lines = [Some("frequency"), (!is_pass).then_some("gain"), has_q.then_some("q")]
        .map(|name| name.map(|name| settings.moving(name)).unwrap_or_default());
    let steady = if lines.iter().all(|line| line.0.len() < 2) { usize::MAX } else { STEADY };
    let mut biquad = Biquad::default();
    Stage::new(move |block, time| {
        for (index, part) in block.chunks_mut(steady).enumerate() {
            let [hertz, decibels, q] = lines.each_ref().map(|line| line.at(time + seconds(index * STEADY)));
            biquad.run(part, if is_gentle { one_pole(effect, hertz) } else { shape(effect, hertz, decibels, q) });
        }
    })
}

pub(super) fn phaser(settings: Settings<'_>) -> Stage {
    let [input, output, speed] = ["in_gain", "out_gain", "speed"].map(|name| settings.moving(name));
    let (centre, depth) = (1000.0 / f64::from(settings.fixed("delay")), f64::from(settings.fixed("decay")));
    let (is_sine, mut turns, mut passes) = (settings.node.choice() == "1", 0.0, [Biquad::default(); 6]);
    Stage::new(move |block, time| {
        for (index, part) in block.chunks_mut(STEADY).enumerate() {
            let now = time + seconds(index * STEADY);
            let sweep = if is_sine { f64::sin(TAU * turns) } else { f64::sin(TAU * turns).asin() * 2.0 / PI };
            turns += speed.at(now) * seconds(part.len());
            let (sin, cos) = angle(centre * (1.0 + depth * sweep)).sin_cos();
            let (low, high, mut wet) = (1.0 - sin / 2.0, 1.0 + sin / 2.0, part.to_vec());
            passes.iter_mut().for_each(|pass| pass.run(&mut wet, [low, -2.0 * cos, high, high, -2.0 * cos, low]));
            let gain = (input.at(now) * output.at(now)) as f32;
            for (sample, wet) in part.iter_mut().zip(wet) {
                *sample = [0, 1].map(|side| gain * (sample[side] + wet[side]));
            }
        }
    })
}
