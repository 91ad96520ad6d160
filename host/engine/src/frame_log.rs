//! The frame log: a thumbnail of each frame as it left the browser, kept beside its segment. Every frame of the video
//! must be its own entry, and no neighbour's.

use motionbox_model::{Check, Result, VideoSpec};
use motionbox_picture::Thumbnail;
use std::collections::VecDeque;
use std::path::Path;

pub(crate) fn frame_log_name(index: usize) -> String {
    format!("segment-{index}.thumbnails")
}

/// Takes a video's frames in order.
pub(crate) struct FrameCheck<'a> {
    expected: &'a VideoSpec,
    segments: usize,
    folder: &'a Path,
    /// The most that encoding may move a cell, on average and at worst.
    limit: (f32, f32),
    segments_read: usize,
    before: Option<Thumbnail>,
    /// From the next frame's on.
    entries: VecDeque<Thumbnail>,
    frames: u32,
    worst: f32,
    fault: Option<String>,
}

impl<'a> FrameCheck<'a> {
    pub fn new(expected: &'a VideoSpec, segments: usize, folder: &'a Path, limit: (f32, f32)) -> Self {
        let (segments_read, before, entries, frames, worst, fault) = Default::default();
        Self { expected, segments, folder, limit, segments_read, before, entries, frames, worst, fault }
    }

    pub fn add(&mut self, seen: &Thumbnail) -> Result<()> {
        while self.entries.len() < 2 && self.segments_read < self.segments {
            let bytes = std::fs::read(self.folder.join(frame_log_name(self.segments_read)))?;
            let size = Thumbnail::bytes(self.expected.size(), Thumbnail::COARSE);
            self.entries.extend(bytes.chunks_exact(size).map(|entry| Thumbnail(entry.to_vec())));
            self.segments_read += 1;
        }
        let (frame, own) = (self.expected.first + self.frames, self.entries.pop_front());
        let fault = own.as_ref().map_or(Some("was never drawn".to_owned()), |own| self.judge(seen, own));
        self.fault = self.fault.take().or(fault.map(|fault| format!("frame {frame} {fault}")));
        (self.before, self.frames) = (own, self.frames + 1);
        Ok(())
    }

    fn judge(&mut self, seen: &Thumbnail, own: &Thumbnail) -> Option<String> {
        let (mean, worst) = seen.distance(own);
        self.worst = self.worst.max(worst);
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

    pub fn finish(self) -> Check {
        let Self { frames, worst, fault, .. } = self;
        let passed = fault.is_none();
        let detail = format!("each of {frames} frames is the one that was drawn, within {worst} of 255");
        Check { name: "every_frame".into(), passed, detail: fault.unwrap_or(detail) }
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
        let (segments, folder) = (FRAMES.div_ceil(7), Scratch::new().unwrap());
        for (index, span) in Vec::from_iter(0..FRAMES).chunks(7).enumerate() {
            let entries: Vec<u8> = span.iter().flat_map(|&number| small(&frame(number)).0).collect();
            std::fs::write(folder.path().join(frame_log_name(index)), entries).unwrap();
        }
        let mut audit = FrameCheck::new(&expected, segments, folder.path(), (3.0, 36.0));
        video.iter().for_each(|frame| audit.add(&small(frame)).unwrap());
        audit.finish()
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
