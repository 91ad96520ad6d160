//! The words that the host and the tools share: errors, formats, frame rates, findings and stages. It does no I/O.

mod batch;
mod code;
mod error;
mod format;
mod frame_rate;
#[cfg(feature = "guest")]
mod guest;
mod levels;
mod report;
mod size;
mod stage;
mod subtitles;
mod video;

pub use {
    batch::{BATCH_RESULTS, BATCH_SHEET, Delivery, Item, Items, Tally},
    code::Code,
    error::{Applied, Error, FileError, Result},
    format::{Format, Quality, Sound},
    frame_rate::FrameRate,
    levels::Levels,
    report::{Check, Finding, Qa, Remark, Severity},
    size::{MAX_SIDE, Size},
    stage::Stage,
    subtitles::{Subtitle, SubtitleFormat},
    video::VideoSpec,
};

/// In lower-case hexadecimal.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(<sha2::Sha256 as sha2::Digest>::digest(bytes))
}
