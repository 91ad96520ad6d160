//! The frame log: a thumbnail of each frame as it left the browser, kept beside its segment. Every frame of the video
//! must be its own entry, and no neighbour's.

use motionbox_model::{Check, Result, VideoSpec};
use motionbox_picture::Thumbnail;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::ops::Range;
use std::path::Path;

pub(crate) fn frame_log_name(index: usize) -> String {
    format!("segment-{index}.thumbnails")
}

/// The most that encoding may move a cell, on average and at worst, in levels of 255. A GIF, and a video that was
/// shrunk, are coarse.
const MAX_DRIFT: (f32, f32) = (3.0, 24.0);
const MAX_COARSE_DRIFT: (f32, f32) = (12.0, 96.0);

/// How far frames are from their entries.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Drift {
    pub worst: f32,
    /// The first.
    pub fault: Option<String>,
}

impl Drift {
    pub fn check(self, frames: u32) -> Check {
        let detail = format!("each of {frames} frames is the one that was drawn, within {} of 255", self.worst);
        Check { name: "every_frame".into(), passed: self.fault.is_none(), detail: self.fault.unwrap_or(detail) }
    }
}

/// Takes a video's frames in order, from the start of a segment on.
pub(crate) struct FrameCheck<'a> {
    expected: &'a VideoSpec,
    folder: &'a Path,
    limit: (f32, f32),
    /// The segments whose logs have not been read.
    unread: Range<usize>,
    before: Option<Thumbnail>,
    /// From the next frame's on.
    entries: VecDeque<Thumbnail>,
    next: u32,
    drift: Drift,
}

impl<'a> FrameCheck<'a> {
    pub fn new(
        expected: &'a VideoSpec,
        segments: &[Range<u32>],
        first: usize,
        folder: &'a Path,
        is_coarse: bool,
    ) -> Result<Self> {
        let limit = if is_coarse { MAX_COARSE_DRIFT } else { MAX_DRIFT };
        let (unread, next, (before, entries, drift)) =
            (first..segments.len(), segments[first].start, Default::default());
        let check = Self { expected, folder, limit, unread, before, entries, next, drift };
        let before = first.checked_sub(1).map(|index| check.log(index)).transpose()?.and_then(|mut log| log.pop());
        Ok(Self { before, ..check })
    }

    fn log(&self, index: usize) -> Result<Vec<Thumbnail>> {
        let size = Thumbnail::bytes(self.expected.size(), Thumbnail::COARSE);
        let bytes = std::fs::read(self.folder.join(frame_log_name(index)))?;
        Ok(bytes.chunks_exact(size).map(|entry| Thumbnail(entry.to_vec())).collect())
    }

    pub fn add(&mut self, seen: &Thumbnail) -> Result<()> {
        while self.entries.len() < 2
            && let Some(index) = self.unread.next()
        {
            self.entries.extend(self.log(index)?);
        }
        let (frame, own) = (self.next, self.entries.pop_front());
        let fault = own.as_ref().map_or(Some("was never drawn".to_owned()), |own| self.judge(seen, own));
        self.drift.fault = self.drift.fault.take().or(fault.map(|fault| format!("frame {frame} {fault}")));
        (self.before, self.next) = (own, frame + 1);
        Ok(())
    }

    fn judge(&mut self, seen: &Thumbnail, own: &Thumbnail) -> Option<String> {
        let (mean, worst) = seen.distance(own);
        self.drift.worst = self.drift.worst.max(worst);
        for (other, which) in [(self.before.as_ref(), "before"), (self.entries.front(), "after")] {
            // A cell counts if the two frames differ there by more than encoding explains.
            let cells = other.into_iter().flat_map(|other| seen.0.iter().zip(&own.0).zip(&other.0));
            let telling = cells.filter(|((_, own), other)| f32::from(own.abs_diff(**other)) > self.limit.1 / 3.0);
            let (mut count, mut astray) = (0, 0);
            for ((seen, own), other) in telling {
                count += 1;
                astray += u32::from(u32::from(seen.abs_diff(*other)) * 4 < u32::from(seen.abs_diff(*own)));
            }
            if astray * 8 > count {
                let share = if astray * 4 > count * 3 { "" } else { "a part of " };
                return Some(format!("shows {share}the frame {which} it"));
            }
        }
        (mean > self.limit.0 || worst > self.limit.1)
            .then(|| format!("differs from what was drawn by {mean:.2} of 255 overall and {worst} in one place"))
    }

    pub fn finish(self) -> Drift {
        self.drift
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use motionbox_child::Scratch;
    use motionbox_model::{Format, FrameRate};
    use motionbox_picture::Packing;
    use proptest::prelude::*;

    const SIZE: (usize, usize) = (128, 64);
    const FRAMES: usize = 40;

    /// A bar that moves by two pixels a frame.
    fn frame(number: usize) -> Vec<u8> {
        let level = |at: usize| if (2 * number..2 * number + 24).contains(&(at % SIZE.0)) { 235 } else { 16 };
        (0..SIZE.0 * SIZE.1).map(level).chain([128; SIZE.0 * SIZE.1 / 2]).collect()
    }

    fn audit(video: &[Vec<u8>]) -> Check {
        let small = |frame: &Vec<u8>| Thumbnail::of(frame, Packing::Yuv420, SIZE, Thumbnail::COARSE);
        let (rate, format) = (FrameRate::default(), Format::Mp4);
        let expected =
            VideoSpec { width: 128, height: 64, rate, first: 0, frames: FRAMES as u32, format, has_alpha: false };
        let (segments, folder) =
            (Vec::from_iter((0..FRAMES as u32).step_by(7).map(|start| start..start + 7)), Scratch::new().unwrap());
        for (index, span) in Vec::from_iter(0..FRAMES).chunks(7).enumerate() {
            let entries: Vec<u8> = span.iter().flat_map(|&number| small(&frame(number)).0).collect();
            std::fs::write(folder.path().join(frame_log_name(index)), entries).unwrap();
        }
        let mut audit = FrameCheck::new(&expected, &segments, 0, folder.path(), false).unwrap();
        audit.limit = (3.0, 36.0);
        video.iter().for_each(|frame| audit.add(&small(frame)).unwrap());
        audit.finish().check(FRAMES as u32)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_dropped_repeated_stale_or_torn_frame_is_named(at in 5..FRAMES - 1, kind in 0..4, tear in 16..48usize) {
            let mut video: Vec<_> = (0..FRAMES).map(frame).collect();
            video.iter_mut().flatten().step_by(3).for_each(|level| *level += 5);
            prop_assert!(audit(&video).passed);
            match kind {
                0 => drop(video.remove(at)),
                1 => video.insert(at, frame(at - 1)),
                2 => video[at] = frame(at - 5),
                _ => video[at][tear * SIZE.0..].copy_from_slice(&frame(at - 1)[tear * SIZE.0..]),
            }
            let check = audit(&video);
            prop_assert!(!check.passed && check.detail.starts_with(&format!("frame {at} ")), "{}", check.detail);
        }
    }
}
