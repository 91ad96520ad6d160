//! Each effect against values that are worked out by hand.

use super::*;
use crate::line::{decibels_of, sample_at};
use motionbox_media::{SAMPLE_RATE, Sample};
use serde_json::{Value, json};
use std::f64::consts::TAU;

fn tone(hertz: f64, size: f64) -> impl Fn(usize) -> f64 {
    move |at| size * (TAU * hertz * seconds(at)).sin()
}

fn click(at: usize) -> f64 {
    f64::from(at == 1000)
}

/// The left channel of so many seconds, read in blocks of many lengths.
fn played(nodes: Value, lanes: Value, length: f64, wave: impl Fn(usize) -> f64) -> Vec<f32> {
    let chain = json!({ "version": 1, "nodes": nodes }).to_string();
    let (strip, mut done): (Strip, _) = (serde_json::from_value(json!({ "chain": chain, "lanes": lanes })).unwrap(), 0);
    let input = Box::new(move |count| {
        done += count;
        Ok((done - count..done).map(|at| [wave(at) as f32; 2]).collect::<Vec<Sample>>())
    });
    let (mut stream, mut lengths, mut all) =
        (Chain::of(&strip).unwrap().apply(input, 0.0), fastrand::Rng::with_seed(1), Vec::new());
    while all.len() < sample_at(length) {
        all.extend(stream(lengths.usize(0..5000)).unwrap().iter().map(|sample| sample[0]));
    }
    all[..sample_at(length)].to_vec()
}

fn one(effect: &str, params: Value, wave: impl Fn(usize) -> f64) -> Vec<f32> {
    played(json!([{ "type": effect, "params": params }]), json!({}), 1.0, wave)
}

/// In dB, of one frequency in the second half.
fn level(sound: &[f32], hertz: f64) -> f32 {
    let part = &sound[sound.len() / 2..];
    let sum = |wave: fn(f64) -> f64| -> f64 {
        let window = |at: usize| 1.0 - (TAU * at as f64 / part.len() as f64).cos();
        part.iter()
            .enumerate()
            .map(|(at, value)| f64::from(*value) * window(at) * wave(TAU * hertz * seconds(at)))
            .sum()
    };
    decibels_of((2.0 * sum(f64::sin).hypot(sum(f64::cos)) / part.len() as f64) as f32)
}

#[track_caller]
fn assert_near(found: f32, wanted: f32, within: f32) {
    assert!((found - wanted).abs() <= within, "{found} is not within {within} of {wanted}");
}

#[test]
fn filters_have_their_gains() {
    for (effect, params, hertz, wanted) in [
        ("gain", json!({ "gain": -6 }), 1000.0, -6.0),
        ("gain", json!({ "gain": 99 }), 1000.0, 12.0),
        ("peaking", json!({ "gain": 9 }), 1000.0, 9.0),
        ("peaking", json!({ "gain": 9, "q": 8 }), 4000.0, 0.0),
        ("lowshelf", json!({ "gain": -10 }), 200.0, -5.0),
        ("lowshelf", json!({ "gain": -10 }), 20.0, -10.0),
        ("highshelf", json!({ "gain": "10" }), 4000.0, 5.0),
        ("highshelf", json!({ "gain": 10 }), 100.0, 0.0),
        ("highpass", json!({ "q": 3 }), 300.0, 3.0),
        ("highpass", json!({}), 30.0, -39.95),
        ("highpass", json!({ "poles": "1" }), 30.0, -20.04),
        ("lowpass", json!({ "frequency": 100 }), 1000.0, -39.97),
        ("lowpass", json!({ "poles": 1 }), 8000.0, -3.01),
        // Six all-passes turn their own frequency three whole turns, so the two halves add up.
        ("phaser", json!({ "decay": 0, "delay": 1 }), 1000.0, -4.55),
    ] {
        assert_near(level(&one(effect, params, tone(hertz, 1.0)), hertz), wanted, 0.1);
    }
}

#[test]
fn dynamics_settle_on_their_curves() {
    for (effect, params, input, wanted) in [
        ("compressor", json!({}), -4.0, -19.0),
        ("compressor", json!({ "makeup": 3 }), -40.0, -37.0),
        // At the threshold a knee of 10 dB to each side takes a quarter of that, times the slope.
        ("compressor", json!({ "knee": 3.1623 }), -24.0, -25.875),
        ("compressor", json!({ "mix": 0 }), -4.0, -4.0),
        ("limiter", json!({ "limit": -10, "level_out": 2 }), 0.0, -8.0),
        ("limiter", json!({}), -6.0, -6.0),
        ("gate", json!({}), -36.0, -45.0),
        ("gate", json!({}), -50.0, -74.0),
        ("gate", json!({}), -30.0, -30.0),
    ] {
        let sound = one(effect, params, |_| 10_f64.powf(input / 20.0));
        assert_near(decibels_of(sound[SAMPLE_RATE - 1]), wanted, 0.02);
    }
}

#[test]
fn the_limiter_holds_peaks_between_samples_and_leaves_the_rest_alone() {
    // Every sample of this is at 0.707 of the wave's top.
    let hidden = one("truepeak", json!({}), |at| (TAU * (at as f64 + 0.5) / 4.0).sin());
    assert_near(level(&hidden, 12_000.0), -1.0, 0.05);
    let quiet = one("truepeak", json!({}), tone(440.0, 0.8));
    quiet.iter().enumerate().for_each(|(at, value)| assert_near(*value, tone(440.0, 0.8)(at) as f32, 1e-6));
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let bursts: Vec<_> =
            (0..12).map(|_| (random.usize(..SAMPLE_RATE), random.f64() * 9000.0, random.f64() * 8.0)).collect();
        let wave = |at: usize| {
            let heard = bursts.iter().filter(|(start, ..)| (*start..start + 900).contains(&at));
            heard.map(|&(start, hertz, size)| tone(hertz, size)(at - start)).sum()
        };
        let mut meter = crate::Meter::default();
        meter.add(&one("truepeak", json!({ "ceiling": -3 }), wave).iter().map(|value| [*value; 2]).collect::<Vec<_>>());
        assert_near(meter.levels().true_peak as f32, -3.0, 0.1);
    }
}

#[test]
fn saturation_bends_and_stays_in_time() {
    for name in ["tanh", "atan", "cubic", "exp", "alg", "quintic", "sin", "erf", "hard"] {
        let params = json!({ "type": name, "threshold": -20 });
        let faint = one("saturate", params.clone(), tone(440.0, 1e-3));
        assert_near(faint[5000], tone(440.0, 1e-3)(5000) as f32, 2e-5);
        assert_near(one("saturate", params, |_| -50.0)[5000], -0.1, 1e-3);
    }
    // The fifth harmonic of 9 kHz would fold down to 3 kHz.
    let folded =
        |oversample: u32| level(&one("saturate", json!({ "oversample": oversample }), tone(9000.0, 1.0)), 3000.0);
    assert!(folded(1) > -40.0 && folded(4) < -70.0, "{} and {}", folded(1), folded(4));
    let crushed = one("bitcrush", json!({ "bits": 2, "samples": 3 }), |at| at as f64 / 10.0);
    assert_eq!(crushed[..10], [0.0, 0.0, 0.0, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 1.0]);
}

#[test]
fn echoes_come_at_their_times() {
    let heard = |sound: Vec<f32>| -> Vec<_> {
        let loud = sound.into_iter().enumerate().filter(|(_, value)| *value > 0.02);
        loud.map(|(at, value)| (at, (value * 1000.0).round() as u32)).collect()
    };
    assert_eq!(heard(one("delay", json!({}), click)), [(1000, 600), (13_000, 400), (25_000, 140), (37_000, 49)]);
    assert_eq!(heard(one("chorus", json!({ "depth": 0 }), click)), [(1000, 500), (1336, 500)]);
    // A quarter of a turn in, the delay is at its longest: 9 ms.
    let late = heard(one("chorus", json!({ "mix": 1 }), |at| f64::from(at == 12_000 - 432)));
    assert_eq!(late, [(12_000, 1000)]);
}

#[test]
fn a_room_keeps_the_energy_and_ends_on_time() {
    let room = json!([{ "type": "reverb", "params": { "size": 0, "wet": 1, "dry": 0 } }]);
    let sound = played(room, json!({}), 1.0, click);
    let energy = |part: &[f32]| part.iter().map(|value| value * value).sum::<f32>();
    let end = 1000 + sample_at(0.6);
    assert_near(energy(&sound[1000..end]), 1.0, 1e-3);
    assert_near(energy(&sound[..1000]) + energy(&sound[end..]), 0.0, 1e-8);
    // The square of (1 - x) to the 2.5 leaves a 64th for the second half.
    assert_near(energy(&sound[1000 + sample_at(0.3)..]), 1.0 / 64.0, 0.003);
    assert_near(one("reverb", json!({ "wet": 0 }), click)[1000], 0.7, 1e-6);
}

#[test]
fn pitch_moves_and_time_does_not() {
    for (semitones, hertz) in [(12, 880.0), (-12, 220.0), (7, 659.255), (0, 440.0)] {
        let burst = |at| if at >= 12_000 { tone(440.0, 0.5)(at) } else { 0.0 };
        let sound = one("pitchshift", json!({ "semitones": semitones }), burst);
        assert_near(level(&sound, hertz), -6.02, 0.3);
        assert_near(seconds(sound.iter().position(|value| value.abs() > 0.25).unwrap()) as f32, 0.25, 0.025);
    }
}

#[test]
fn lanes_move_parameters_in_time_behind_a_late_effect_and_presets_blend() {
    let nodes = json!([
        { "type": "reverb", "params": { "wet": 0, "dry": 1 } },
        { "type": "gain", "id": "g" },
        { "type": "gain", "enabled": false, "params": { "gain": -60 } },
    ]);
    let sound = played(nodes, json!({ "fx.g.gain": [[0, 0], [1, -40]] }), 1.0, |_| 1.0);
    assert_near(sound[24_000], 0.1, 1e-4);

    let quarter = json!({ "type": "gain", "fromPreset": "p", "presetAmount": 0.5, "params": { "gain": -6.0206 } });
    let nodes = json!([quarter, quarter]);
    assert_near(played(nodes.clone(), json!({}), 0.1, |_| 1.0)[0], 0.625, 1e-4);
    assert_near(played(nodes, json!({ "fx.preset.p": [[0, 0], [1, 1]] }), 1.0, |_| 1.0)[12_000], 0.8125, 1e-4);
}
