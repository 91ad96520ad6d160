//! Effects that play what came a moment ago.

use super::stage::{RATE, Settings, Stage, blended};
use crate::grains::{Grains, HOP};
use crate::line::Line;
use motionbox_media::Sample;
use std::collections::VecDeque;
use std::f32::consts::TAU;

/// The newest sample is first.
struct Past(VecDeque<Sample>);

impl Past {
    fn reaching(milliseconds: f64) -> Self {
        Self(vec![[0.0; 2]; (milliseconds * f64::from(RATE) / 1000.0) as usize + 3].into())
    }

    fn ago(&self, milliseconds: f32) -> Sample {
        let place = (f64::from(milliseconds) * f64::from(RATE) / 1000.0 - 1.0).max(0.0);
        let (near, far) = (self.0[place as usize], self.0[place as usize + 1]);
        [0, 1].map(|side| near[side] + place.fract() as f32 * (far[side] - near[side]))
    }

    fn push(&mut self, sample: Sample) {
        self.0.pop_back();
        self.0.push_front(sample);
    }
}

fn greatest(line: &Line) -> f64 {
    line.0.iter().fold(0.0, |most, &(_, value)| value.max(most))
}

pub(super) fn delay(settings: Settings<'_>) -> Stage {
    let lines = ["time", "feedback"].map(|name| settings.moving(name));
    let mut past = Past::reaching(greatest(&lines[0]));
    let echoes = Stage::new(move |block, time| {
        let [wait, feedback] = lines.each_ref().map(|line| line.over(time, block.len()));
        for (at, sample) in block.iter_mut().enumerate() {
            let echo = past.ago(wait[at]);
            // The offset keeps a dying echo clear of subnormal numbers, which are slow.
            past.push([0, 1].map(|side| sample[side] + feedback[at] * echo[side] + 1e-20));
            *sample = echo;
        }
    });
    blended(echoes, settings.moving("mix"))
}

pub(super) fn chorus(settings: Settings<'_>) -> Stage {
    let lines = ["delay", "depth", "speed"].map(|name| settings.moving(name));
    let (mut past, mut turn) = (Past::reaching(greatest(&lines[0]) + greatest(&lines[1])), 0.0_f64);
    let double = Stage::new(move |block, time| {
        let [wait, depth, speed] = lines.each_ref().map(|line| line.over(time, block.len()));
        for (at, sample) in block.iter_mut().enumerate() {
            let late = past.ago(wait[at] + depth[at] * (TAU * turn as f32).sin());
            past.push(std::mem::replace(sample, late));
            turn = (turn + f64::from(speed[at] / RATE)).fract();
        }
    });
    blended(double, settings.moving("mix"))
}

pub(super) fn pitch_shift(settings: Settings<'_>) -> Stage {
    let mut grains = Grains::new(f64::from(settings.fixed("semitones") / 12.0).exp2());
    let latency = HOP + grains.reach();
    let (mut ready, mut place) = (VecDeque::from(vec![[0.0; 2]; latency]), HOP as f64);
    let shifter = Stage::new(move |block, _| {
        grains.add(block);
        while grains.lacks(place) == 0 {
            ready.extend(grains.hop(place));
            place += HOP as f64;
        }
        block.fill_with(|| ready.pop_front().unwrap_or_default());
    });
    blended(shifter.late_by(latency), settings.moving("mix"))
}
