//! The sound effects.

use super::tones::{Wave, bell, decay, glide, hertz_of, hiss, kick, panned, played, saws, struck, wave};
use super::write_wav;
use crate::line::sample_at;
use motionbox_film::Sfx;
use motionbox_media::Sample;
use motionbox_model::Result;
use std::f32::consts::TAU;
use std::path::Path;

/// -9 dBFS, which sits under a voice.
const PEAK: f32 = 0.355;

/// When it begins, its gain, where it is at its start and at its end, and its wave.
type Layer = (f32, f32, [f32; 2], Wave);

const MIDDLE: [f32; 2] = [0.0; 2];

/// Rises to 1 at `top` of its length, and falls again.
fn swell(share: f32, top: f32) -> f32 {
    if share < top { (share / top).powf(2.5) } else { ((1.0 - share) / (1.0 - top)).max(0.0).powi(2) }
}

fn tap(seed: u64, hertz: f32) -> Wave {
    hiss(0.05, seed, 2.5, |_| hertz, |time| decay(time, 0.005))
}

fn melody(step: f32, notes: &[i32], sound: impl Fn(i32) -> Wave) -> Vec<Layer> {
    let place = |at: usize| 0.5 * at as f32 / notes.len() as f32 - 0.2;
    notes.iter().enumerate().map(|(at, &note)| (at as f32 * step, 1.0, [place(at); 2], sound(note))).collect()
}

fn layers(name: Sfx) -> Vec<Layer> {
    let mut random = fastrand::Rng::with_seed(7);
    let one = |wave| vec![(0.0, 1.0, MIDDLE, wave)];
    match name {
        Sfx::Whoosh => {
            let shape = |time: f32| swell(time / 0.7, 0.5);
            let air = hiss(0.7, 1, 1.4, |time| 300.0 + 2200.0 * shape(time), shape);
            vec![(0.0, 1.0, [-0.7, 0.7], air), (0.0, 1.5, MIDDLE, hiss(0.7, 2, 1.0, |_| 180.0, shape))]
        }
        Sfx::Swipe => vec![(
            0.0,
            1.0,
            [-0.5, 0.5],
            hiss(0.25, 3, 2.0, |time| 1200.0 + 20_000.0 * time, |time| swell(time / 0.25, 0.35)),
        )],
        Sfx::Riser => {
            let level = |time: f32| (time / 2.0).powi(2);
            let tone = glide(2.0, |time| 160.0 * (1.3 * time).exp2(), level);
            vec![
                (0.0, 1.0, [0.3, -0.3], hiss(2.0, 4, 1.8, |time| 350.0 * (2.1 * time).exp2(), level)),
                (0.0, 0.12, MIDDLE, tone),
            ]
        }
        Sfx::Drop => one(glide(1.2, |time| 38.0 + 170.0 * decay(time, 0.25), |time| decay(time, 0.45))),
        Sfx::Impact => {
            let crack =
                |seed| hiss(0.9, seed, 0.7, |time| 250.0 + 3000.0 * decay(time, 0.06), |time| decay(time, 0.14));
            vec![(0.0, 1.0, MIDDLE, kick(0.9, 55.0)), (0.0, 1.0, [-0.6; 2], crack(5)), (0.0, 1.0, [0.6; 2], crack(6))]
        }
        Sfx::Boom => {
            let rumble = |seed| hiss(2.5, seed, 0.8, |time| 70.0 + 500.0 * decay(time, 0.15), |time| decay(time, 0.5));
            vec![(0.0, 1.0, MIDDLE, kick(2.5, 42.0)), (0.0, 4.0, [-0.7; 2], rumble(8)), (0.0, 4.0, [0.7; 2], rumble(9))]
        }
        Sfx::Pop => one(glide(0.12, |time| 950.0 - 650.0 * decay(time, 0.02), |time| decay(time, 0.022))),
        Sfx::Click => {
            vec![(0.0, 1.0, MIDDLE, tap(10, 2600.0)), (0.0, 0.2, MIDDLE, struck(0.05, 900.0, &[(1.0, 1.0, 0.006)]))]
        }
        Sfx::Tick => one(struck(0.06, 1900.0, &[(1.0, 1.0, 0.008), (2.7, 0.5, 0.004)])),
        Sfx::Typing => {
            let key = |at: u8| {
                let (start, gain) =
                    (0.105 * f32::from(at) + 0.04 * random.f32() * f32::from(at.min(1)), 0.6 + 0.4 * random.f32());
                let place = [0.4 * random.f32() - 0.2; 2];
                [
                    (start, gain, place, tap(at.into(), 1800.0 + 1500.0 * random.f32())),
                    (start, 1.5 * gain, place, tap(99, 380.0)),
                ]
            };
            (0..12).flat_map(key).collect()
        }
        Sfx::Shutter => {
            let blades = hiss(0.08, 13, 0.8, |_| 5000.0, |time| 0.2 * decay(time, 0.03));
            vec![
                (0.0, 1.0, MIDDLE, tap(11, 3200.0)),
                (0.005, 1.0, MIDDLE, blades),
                (0.09, 1.2, MIDDLE, tap(12, 1700.0)),
            ]
        }
        Sfx::Ding => one(bell(1.5, 88)),
        Sfx::Chime => melody(0.12, &[79, 84, 88, 91], |note| bell(1.8, note)),
        Sfx::Notify => {
            melody(0.11, &[81, 88], |note| struck(0.6, hertz_of(note), &[(1.0, 1.0, 0.11), (4.0, 0.2, 0.02)]))
        }
        Sfx::Success => melody(0.08, &[72, 76, 79, 84], |note| bell(0.9, note)),
        Sfx::Error => {
            melody(0.16, &[55, 51], |note| saws(0.22, &[hertz_of(note)], |_| 1100.0, |time| decay(time, 0.12)))
        }
        Sfx::Coin => {
            let square =
                |length, note| struck(length, hertz_of(note), &[(1.0, 1.0, 0.15), (3.0, 0.33, 0.12), (5.0, 0.2, 0.1)]);
            vec![(0.0, 1.0, MIDDLE, square(0.08, 83)), (0.07, 1.0, MIDDLE, square(0.6, 88))]
        }
        Sfx::Sparkle => {
            let glint = |at: u8| {
                let note = [96, 98, 100, 103, 105, 108][random.usize(..6)];
                (0.055 * f32::from(at), 1.0 - 0.06 * f32::from(at), [1.6 * random.f32() - 0.8; 2], bell(0.5, note))
            };
            (0..14).map(glint).collect()
        }
        Sfx::Glitch => {
            let blip = |at: u8| {
                let hertz = 150.0 * (5.0 * random.f32()).exp2();
                let buzz = wave(0.02 + 0.03 * random.f32(), |time| {
                    (3.0 * (TAU * hertz * time + 4.0 * (TAU * 173.0 * time).sin()).sin()).tanh()
                });
                (0.045 * f32::from(at), 0.4 + 0.4 * random.f32(), [1.4 * random.f32() - 0.7; 2], buzz)
            };
            (0..9).map(blip).collect()
        }
        Sfx::Heartbeat => vec![(0.0, 1.0, MIDDLE, kick(0.25, 52.0)), (0.28, 0.7, MIDDLE, kick(0.35, 46.0))],
    }
}

/// Writes it as a WAV file.
pub fn write_sfx(name: Sfx, path: &Path) -> Result<()> {
    let mut samples: Vec<Sample> = Vec::new();
    for (start, gain, [from, to], wave) in layers(name) {
        let first = sample_at(start.into());
        samples.resize(samples.len().max(first + wave.len()), [0.0; 2]);
        for (at, (sample, value)) in samples[first..].iter_mut().zip(&wave).enumerate() {
            let [left, right] = panned(gain * value, from + (to - from) * at as f32 / wave.len() as f32);
            *sample = [sample[0] + left, sample[1] + right];
        }
    }
    let gain = PEAK / samples.as_flattened().iter().fold(0.0, |peak, value| value.abs().max(peak));
    samples.as_flattened_mut().iter_mut().for_each(|value| *value *= gain);
    let length = samples.len();
    write_wav(played(samples), length, path)
}
