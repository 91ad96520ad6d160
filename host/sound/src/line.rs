//! [`Line`]: a value that changes with time.

use motionbox_media::SAMPLE_RATE;
use serde::Deserialize;

/// Times and values, joined by straight lines. Its end values hold, and an empty one is 1.
#[derive(Debug, Clone, Default, Deserialize)]
pub(crate) struct Line(pub Vec<(f64, f64)>);

impl Line {
    pub fn level(value: f64) -> Self {
        Self(vec![(0.0, value)])
    }

    pub fn at(&self, time: f64) -> f64 {
        let next = self.0.partition_point(|&(at, _)| at <= time);
        match (next.checked_sub(1).map(|last| self.0[last]), self.0.get(next)) {
            (Some((from, a)), Some(&(to, b))) => a + (b - a) * (time - from) / (to - from),
            (Some((_, value)), None) | (None, Some(&(_, value))) => value,
            (None, None) => 1.0,
        }
    }

    /// Its values at `count` samples from `time` on.
    pub fn over(&self, time: f64, count: usize) -> Vec<f32> {
        let end = time + seconds(count);
        let inside = self.0.partition_point(|&(at, _)| at <= time)..self.0.partition_point(|&(at, _)| at < end);
        if inside.is_empty() && self.at(time) == self.at(end) {
            return vec![self.at(time) as f32; count];
        }
        (0..count).map(|at| self.at(time + seconds(at)) as f32).collect()
    }
}

pub(crate) fn seconds(samples: usize) -> f64 {
    samples as f64 / SAMPLE_RATE as f64
}

pub(crate) fn sample_at(seconds: f64) -> usize {
    (seconds * SAMPLE_RATE as f64).round() as usize
}

pub(crate) fn gain_of(decibels: f32) -> f32 {
    10_f32.powf(decibels / 20.0)
}

pub(crate) fn decibels_of(gain: f32) -> f32 {
    20.0 * gain.max(1e-9).log10()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_straight_between_its_points_and_holds_its_ends() {
        let line = Line(vec![(1.0, 0.0), (3.0, 1.0)]);
        assert_eq!([0.0, 2.0, 3.5].map(|time| line.at(time)), [0.0, 0.5, 1.0]);
        assert_eq!(Line::default().over(0.0, 2), [1.0, 1.0]);
        // A dip within a block is not passed over.
        assert_eq!(Line(vec![(0.0, 1.0), (seconds(2), 0.0), (seconds(4), 1.0)]).over(0.0, 4), [1.0, 0.5, 0.0, 0.5]);
    }
}
