//! How much of an export's whole time is behind it, and how long the rest will take.

use motionbox_engine::Progress;
use motionbox_model::{Format, Stage};
use std::time::Instant;

/// From 0 to 1, in thousandths. Each stage has about the share that it takes of the time.
pub(crate) fn fraction(Progress { stage, frames_done, stage_done, expected }: Progress) -> f64 {
    // A GIF is encoded in the join, where the other formats are only copied.
    let is_gif = expected.is_some_and(|video| video.format == Format::Gif);
    let (drawn, joined, verified) = if is_gif { (0.45, 0.85, 0.98) } else { (0.85, 0.88, 0.98) };
    let between = |from: f64, to: f64, share: f64| from + (to - from) * share.clamp(0.0, 1.0);
    let fraction = match stage {
        Stage::Queued | Stage::Checking | Stage::Loading => 0.0,
        Stage::Rendering => {
            between(0.0, drawn, expected.map_or(0.0, |video| f64::from(frames_done) / f64::from(video.frames)))
        }
        Stage::Mixing => drawn,
        Stage::Joining => between(drawn, joined, stage_done),
        Stage::Verifying => between(joined, verified, stage_done),
        Stage::Saving => verified,
        Stage::Done => 1.0,
    };
    (fraction * 1000.0).round() / 1000.0
}

/// When an export began to advance, and how far it was then.
#[derive(Default)]
pub(crate) struct Pace(Option<(Instant, f64)>);

impl Pace {
    /// None until it has advanced for a second.
    pub fn seconds_left(&mut self, fraction: f64) -> Option<u32> {
        self.0 = self.0.or((fraction > 0.0).then(|| (Instant::now(), fraction)));
        let (spent, gained) = self.0.map(|(since, then)| (since.elapsed().as_secs_f64(), fraction - then))?;
        (spent >= 1.0 && gained > 0.0).then(|| (spent / gained * (1.0 - fraction)).ceil() as u32)
    }
}
