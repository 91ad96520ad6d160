//! How much of an export's whole time is behind it.

use motionbox_engine::Progress;
use motionbox_model::{Format, Stage};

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
