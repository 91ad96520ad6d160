//! [`Grains`]: changing speed and pitch apart, by overlapping short pieces that are each cut where they fit (WSOLA).

use motionbox_media::Sample;
use std::f32::consts::PI;

/// A grain is twice this long.
pub(crate) const HOP: usize = 960;
/// How far a grain may move to fit: half the period of a low voice.
const SEARCH: isize = 360;

pub(crate) struct Grains {
    /// How many of the input's samples make one of the output's.
    step: f64,
    input: Vec<Sample>,
    /// How many have been dropped before `input`.
    dropped: usize,
    /// Where in the input the middle of the last grain lay.
    middle: f64,
}

impl Grains {
    pub fn new(step: f64) -> Self {
        Self { step, input: Vec::new(), dropped: 0, middle: 0.0 }
    }

    /// How far past its place a hop reads.
    pub fn reach(&self) -> usize {
        (HOP as f64 * self.step) as usize + 2 * SEARCH as usize + 4
    }

    /// How many more samples the hop to `place` needs.
    pub fn lacks(&self, place: f64) -> usize {
        (place as usize + self.reach()).saturating_sub(self.dropped + self.input.len())
    }

    pub fn add(&mut self, samples: &[Sample]) {
        self.input.extend(samples);
    }

    fn whole(&self, at: isize) -> Sample {
        let index = usize::try_from(at - self.dropped as isize).ok();
        index.and_then(|index| self.input.get(index).copied()).unwrap_or_default()
    }

    /// By a cubic through its four neighbours.
    fn at(&self, place: f64) -> Sample {
        let (index, x) = (place.floor() as isize, (place - place.floor()) as f32);
        let [a, b, c, d] = [-1, 0, 1, 2].map(|offset| self.whole(index + offset));
        [0, 1].map(|side| {
            let (a, b, c, d) = (a[side], b[side], c[side], d[side]);
            b + 0.5 * x * (c - a + x * (2.0 * a - 5.0 * b + 4.0 * c - d + x * (3.0 * (b - c) + d - a)))
        })
    }

    /// The next [`HOP`] samples, which end at about `place` of the input.
    pub fn hop(&mut self, place: f64) -> Vec<Sample> {
        let length = HOP as f64 * self.step;
        // A whole number of samples from the last grain, so that a fit is exact.
        let nominal = self.middle + (place - length - self.middle).round();
        let mono = |from: f64, offset: isize| self.whole(from as isize + offset).iter().sum::<f32>();
        let wanted: Vec<f32> = (0..length as isize).step_by(3).map(|offset| mono(self.middle, offset)).collect();
        let near: Vec<f32> = (-SEARCH..=length as isize + SEARCH).map(|offset| mono(nominal, offset)).collect();
        let fit = |shift: &isize| {
            let pairs = near[(shift + SEARCH) as usize..].iter().step_by(3).zip(&wanted);
            let (product, energy) =
                pairs.fold((0.0, 1e-9), |(product, energy), (a, b)| (product + a * b, energy + a * a));
            // Of two that fit alike, the nearer.
            product / f32::sqrt(energy) * (1.0 - 1e-5 * shift.abs() as f32) - 1e-9 * shift.abs() as f32
        };
        let best = (-SEARCH..=SEARCH).map(|shift| (fit(&shift), shift)).max_by(|a, b| a.0.total_cmp(&b.0));
        let start = nominal + best.map_or(0, |(_, shift)| shift) as f64;
        let blend = |at: usize| {
            let (rise, offset) = ((PI / 2.0 * at as f32 / HOP as f32).sin().powi(2), at as f64 * self.step);
            let (old, new) = (self.at(self.middle + offset), self.at(start + offset));
            [0, 1].map(|side| old[side] + rise * (new[side] - old[side]))
        };
        let samples = (0..HOP).map(blend).collect();
        self.middle = start + length;
        let spent = (place as usize).saturating_sub(self.dropped + 2 * self.reach()).min(self.input.len());
        self.input.drain(..spent);
        self.dropped += spent;
        samples
    }
}
