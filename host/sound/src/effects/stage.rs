//! [`Stage`]: one effect at work, and the ways to combine them.

use crate::line::{Line, seconds};
use motionbox_film::Node;
use motionbox_media::{SAMPLE_RATE, Sample};
use std::collections::{HashMap, VecDeque};

pub(super) const RATE: f32 = SAMPLE_RATE as f32;

/// Changes a block in place. The time is that of the block's first sample.
type Process = Box<dyn FnMut(&mut [Sample], f64)>;

pub(crate) struct Stage {
    /// By how many samples its output is late.
    pub latency: usize,
    pub process: Process,
}

impl Stage {
    pub(super) fn new(process: impl FnMut(&mut [Sample], f64) + 'static) -> Self {
        Self { latency: 0, process: Box::new(process) }
    }

    pub(super) fn late_by(self, latency: usize) -> Self {
        Self { latency, ..self }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Settings<'a> {
    pub node: &'a Node,
    pub lanes: &'a HashMap<String, Line>,
}

impl Settings<'_> {
    pub fn fixed(self, name: &str) -> f32 {
        self.node.number(name).0 as f32
    }

    /// The parameter's lane, or else its value.
    pub fn moving(self, name: &str) -> Line {
        let (value, range) = self.node.number(name);
        let lane = self.node.target(name).and_then(|target| self.lanes.get(&target)).filter(|lane| !lane.0.is_empty());
        let within = |&(time, value): &(f64, f64)| (time, value.clamp(*range.start(), *range.end()));
        lane.map_or_else(|| Line::level(value), |lane| Line(lane.0.iter().map(within).collect()))
    }
}

pub(super) fn series(mut stages: Vec<Stage>) -> Stage {
    let latency = stages.iter().map(|stage| stage.latency).sum();
    let all = Stage::new(move |block, mut time| {
        for stage in &mut stages {
            (stage.process)(block, time);
            time -= seconds(stage.latency);
        }
    });
    all.late_by(latency)
}

/// A stage's output times `wet`, and its input times `dry`.
pub(super) fn beside(Stage { latency, mut process }: Stage, wet: Line, dry: Line) -> Stage {
    let mut held = VecDeque::from(vec![[0.0; 2]; latency]);
    let both = Stage::new(move |block, time| {
        held.extend(block.iter());
        process(block, time);
        let [wet, dry] = [&wet, &dry].map(|line| line.over(time - seconds(latency), block.len()));
        let inputs = held.drain(..block.len());
        for (at, (sample, input)) in block.iter_mut().zip(inputs).enumerate() {
            *sample = [0, 1].map(|side| sample[side] * wet[at] + input[side] * dry[at]);
        }
    });
    both.late_by(latency)
}

/// `amount` of a stage's output, and the rest of its input.
pub(super) fn blended(stage: Stage, amount: Line) -> Stage {
    let line =
        |of: fn(f64) -> f64| Line(amount.0.iter().map(|&(time, share)| (time, of(share.clamp(0.0, 1.0)))).collect());
    beside(stage, line(|share| share), line(|share| 1.0 - share))
}

/// A low-pass filter of `taps` points for a signal that has `factor` samples for each of ours. Its gain is `factor`.
pub(super) fn interpolator(factor: usize, taps: usize) -> Vec<f32> {
    use std::f32::consts::PI;
    let point = |at: usize| {
        let x = at as f32 - (taps - 1) as f32 / 2.0;
        let (angle, window) = (PI * x / factor as f32, (PI * x / (taps + 1) as f32).cos().powi(2));
        if x == 0.0 { 1.0 } else { window * angle.sin() / angle }
    };
    (0..taps).map(point).collect()
}
