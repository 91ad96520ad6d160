//! [`Plan`]: the video that a render must produce, cut into segments.

use motionbox_film::{Composition, FrameRate};
use std::ops::Range;

/// Long enough to pay for an encoder's start, short enough to share the work evenly.
const SEGMENT_FRAMES: u32 = 150;
/// Fewer frames than this do not pay for another browser's start.
const FRAMES_PER_WORKER: u32 = 90;
const SAMPLES: u32 = 4;

/// The picture that the output must have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Expected {
    /// Rounded up to even, as 4:2:0 needs.
    pub width: u32,
    pub height: u32,
    pub rate: FrameRate,
    pub frames: u32,
}

impl Expected {
    pub fn new(composition: &Composition, seconds: f64) -> Self {
        let Composition { width, height, rate, .. } = *composition;
        Self {
            width: width.next_multiple_of(2),
            height: height.next_multiple_of(2),
            rate,
            frames: rate.frames_in(seconds),
        }
    }

    pub fn seconds(&self) -> f64 {
        self.rate.time_of(self.frames)
    }
}

#[derive(Debug)]
pub(crate) struct Plan {
    pub expected: Expected,
    /// In order, covering every frame once.
    pub segments: Vec<Range<u32>>,
    /// The frames that verification seeks to.
    pub samples: Vec<u32>,
}

impl Plan {
    pub fn new(expected: Expected, workers: u32) -> Self {
        let frames = expected.frames;
        let count = (frames.div_ceil(SEGMENT_FRAMES * workers) * workers).min(frames);
        let edge = |index: u32| (u64::from(frames) * u64::from(index) / u64::from(count)) as u32;
        let mut samples: Vec<u32> = (0..SAMPLES).map(|index| (frames - 1) * index / (SAMPLES - 1)).collect();
        samples.dedup();
        Self { expected, segments: (0..count).map(|index| edge(index)..edge(index + 1)).collect(), samples }
    }
}

pub(crate) fn cores() -> u32 {
    std::thread::available_parallelism().map_or(1, |count| count.get() as u32)
}

/// How many browsers to run when nobody said. Each takes memory in step with the frame's size.
pub(crate) fn default_workers(composition: &Composition) -> u32 {
    let by_length = composition.duration.map_or(2, |seconds| composition.rate.frames_in(seconds) / FRAMES_PER_WORKER);
    let by_size = 4 * 1920 * 1080 * 2 / (composition.width * composition.height);
    cores().min(4).min(by_length).min(by_size).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn segments_cover_every_frame_once(frames in prop_oneof![1u32..40, 1u32..864_000], workers in 1u32..=16) {
            let plan = Plan::new(Expected { width: 2, height: 2, rate: FrameRate::default(), frames }, workers);
            prop_assert!(plan.segments.iter().all(|part| !part.is_empty() && part.len() <= SEGMENT_FRAMES as usize));
            prop_assert!(plan.segments.iter().cloned().flatten().eq(0..frames));
            prop_assert_eq!((plan.samples[0], plan.samples[plan.samples.len() - 1]), (0, frames - 1));
        }
    }
}
