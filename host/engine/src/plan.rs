//! [`Plan`]: the video that a render must produce, cut into segments.

use crate::{Code, Format, Result};
use motionbox_film::{Composition, FrameRate};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Long enough to pay for an encoder's start, and short enough that an edit leaves most of them alone.
pub(crate) const SEGMENT_FRAMES: u32 = 75;
/// Each also pays for a seek in the footage.
pub(crate) const FOOTAGE_SEGMENT_FRAMES: u32 = 150;

/// The picture that the output must have.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Expected {
    /// Rounded up to even, as 4:2:0 needs.
    pub width: u32,
    pub height: u32,
    #[serde(with = "Rate")]
    pub rate: FrameRate,
    /// The film's frame that the video begins with.
    pub first: u32,
    pub frames: u32,
    pub format: Format,
    pub has_alpha: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "FrameRate")]
struct Rate {
    num: u32,
    den: u32,
}

impl Expected {
    /// The whole of a film of this length, as an MP4.
    pub fn new(composition: &Composition, seconds: f64) -> Self {
        let (width, height) = (composition.width.next_multiple_of(2), composition.height.next_multiple_of(2));
        let frames = composition.frames_in(seconds);
        Self { width, height, rate: composition.rate, first: 0, frames, format: Format::Mp4, has_alpha: false }
    }

    /// Keeps the frames from the one that shows at `start` up to `end`, in seconds.
    pub fn within(self, start: Option<f64>, end: Option<f64>) -> Result<Self> {
        let (first, last) =
            (self.rate.frame_at(start.unwrap_or(0.0)), end.map_or(self.frames, |end| self.rate.frames_in(end)));
        let (length, start) = (self.seconds(), start.unwrap_or(0.0));
        if !(start >= 0.0
            && end.is_none_or(|end| end > start)
            && first < last
            && last <= self.frames + 1
            && first < self.frames)
        {
            let end = end.unwrap_or(length);
            return Err(Code::InvalidArgument
                .with(format!("{start} s to {end} s is not a range of the film, which lasts {length} s")));
        }
        Ok(Self { first, frames: last.min(self.frames) - first, ..self })
    }

    pub(crate) fn size(&self) -> (usize, usize) {
        (self.width as usize, self.height as usize)
    }

    pub fn seconds(&self) -> f64 {
        self.rate.time_of(self.frames)
    }
}

/// The rate that was asked for, else the film's `own`. A browser slows down a GIF of over 50 frames a second.
pub fn rate_for(own: FrameRate, asked: Option<FrameRate>, is_gif: bool) -> Result<FrameRate> {
    match asked {
        Some(rate) if is_gif && rate.per_second() > 50.0 => {
            Err(Code::InvalidArgument.with("a GIF has at most 50 frames a second"))
        }
        Some(rate) => Ok(rate),
        None if is_gif => Ok(own.divided(own.num.div_ceil(50 * own.den))),
        None => Ok(own),
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub expected: Expected,
    /// The film's frames, in order, covering the video once.
    pub segments: Vec<Range<u32>>,
}

impl Plan {
    /// Segments begin at multiples of `length`, wherever the video begins and ends, so that other exports share them.
    /// They are shorter if a worker would have none.
    pub fn new(expected: Expected, length: u32, workers: u32) -> Self {
        let Expected { first, frames, .. } = expected;
        let (length, end) = (length.min(frames.div_ceil(workers)), first + frames);
        let starts = first / length..end.div_ceil(length);
        let segments = starts.map(|index| (index * length).max(first)..((index + 1) * length).min(end)).collect();
        Self { expected, segments }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn segments_cover_every_frame_once(frames in prop_oneof![1u32..40, 1u32..864_000], first in 0u32..99, workers in 1u32..=16) {
            let plan = Plan::new(Expected { width: 2, height: 2, rate: FrameRate::default(), first, frames, format: Format::Mp4, has_alpha: false }, SEGMENT_FRAMES, workers);
            prop_assert!(plan.segments.iter().all(|part| !part.is_empty() && part.len() <= SEGMENT_FRAMES as usize));
            prop_assert!(plan.segments.iter().cloned().flatten().eq(first..first + frames));
        }
    }
}
