//! [`Envelope`]: the outline of a sound, by which an encoded copy is compared with it.

use motionbox_media::{SAMPLE_RATE, Sample};

/// In dB: below this level nothing is compared.
const FLOOR: f32 = -45.0;
/// In dB: nor is what lies this far under the other channel.
const CROSSTALK: f32 = 15.0;

/// Each channel's power in each 25 ms, from about 75 Hz to 5 kHz. Encoders keep that, and may drop the rest.
#[derive(Debug, Clone, Default)]
pub struct Envelope {
    energy: Vec<Sample>,
    filtered: [Sample; 3],
    pub samples: usize,
}

impl Envelope {
    const WINDOW: usize = SAMPLE_RATE / 40;

    pub fn add(&mut self, samples: &[Sample]) {
        for sample in samples {
            self.energy.resize(self.samples / Self::WINDOW + 1, [0.0; 2]);
            for (channel, value) in sample.iter().enumerate() {
                self.filtered[0][channel] += 0.4 * (value - self.filtered[0][channel]);
                self.filtered[1][channel] += 0.4 * (self.filtered[0][channel] - self.filtered[1][channel]);
                self.filtered[2][channel] += 0.01 * (self.filtered[1][channel] - self.filtered[2][channel]);
                let band = self.filtered[1][channel] - self.filtered[2][channel];
                self.energy[self.samples / Self::WINDOW][channel] += band.powi(2);
            }
            self.samples += 1;
        }
    }

    /// Each window's level, in dB against a full-scale sine.
    fn levels(&self) -> Vec<Sample> {
        let level = |energy: f32| 10.0 * (2.0 * energy / Self::WINDOW as f32 + 1e-12).log10();
        self.energy.iter().map(|both| both.map(level)).collect()
    }

    /// The time at which a copy differs most from this, in seconds, and by how many dB. `peak` is this sound's.
    pub fn largest_error(&self, copy: &Self, peak: f32) -> (f64, f32) {
        let (found, wanted) = (copy.levels(), self.levels());
        // A codec smears a sudden sound into the next window, and a loud channel into the other.
        let near = |levels: &[Sample], at: usize, channel: usize| -> f32 {
            let windows = levels.iter().skip(at.saturating_sub(1)).take(3);
            windows.fold(FLOOR, |most, both| most.max(both[channel]).max(both[1 - channel] - CROSSTALK))
        };
        // A limiter holds down what is above full scale.
        let held = (20.0 * peak.log10()).max(0.0);
        let channel_error = |at: usize, channel: usize| -> f32 {
            let added = found.get(at).map_or(0.0, |both| both[channel] - near(&wanted, at, channel));
            added.max(wanted[at][channel] - held - near(&found, at, channel))
        };
        let error = |at: usize| channel_error(at, 0).max(channel_error(at, 1));
        let (at, error) =
            (0..wanted.len()).map(|at| (at, error(at).max(0.0))).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        ((at * Self::WINDOW) as f64 / SAMPLE_RATE as f64, error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A second of 1 kHz, from the gain at each time.
    fn tone(gain: impl Fn(f32) -> f32) -> Envelope {
        let times = (0..SAMPLE_RATE).map(|at| at as f32 / SAMPLE_RATE as f32);
        let mut envelope = Envelope::default();
        envelope.add(&times.map(|time| [gain(time) * (time * 6283.185).sin(); 2]).collect::<Vec<_>>());
        envelope
    }

    #[test]
    fn a_dip_is_found_with_its_time_and_depth() {
        let whole = tone(|_| 0.5);
        assert_eq!(whole.largest_error(&whole, 0.5).1, 0.0);
        let (at, error) = whole.largest_error(&tone(|time| if (0.6..0.8).contains(&time) { 0.05 } else { 0.5 }), 0.5);
        assert!((0.6..0.8).contains(&at) && (error - 20.0).abs() < 0.1, "{error} dB at {at} s");
    }

    #[test]
    fn what_a_limiter_takes_from_above_full_scale_is_no_error() {
        assert!(tone(|_| 2.0).largest_error(&tone(|_| 1.0), 2.0).1 < 0.01);
        assert!(tone(|_| 1.0).largest_error(&tone(|_| 0.5), 1.0).1 > 6.0);
    }
}
