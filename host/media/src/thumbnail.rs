//! A small picture of a photo or of footage, in the colours that a film would show.

use crate::{Ffmpeg, Form, MediaInfo, Playback, StillDecoder};
use motionbox_files::OpenFile;
use motionbox_model::{Code, FrameRate, Result};

/// Footage often fades in, so its picture is from this many seconds on, or from its middle.
const LATEST_SECONDS: f64 = 1.0;

/// The media type and the bytes of a picture whose long side is at most `side`. It has alpha if the file does.
pub fn thumbnail(
    ffmpeg: &Ffmpeg,
    file: &OpenFile,
    name: &str,
    info: &MediaInfo,
    side: u32,
) -> Result<(&'static str, Vec<u8>)> {
    let mut small = info.clone();
    let video = small.video.as_mut().ok_or_else(|| Code::MediaUnreadable.with(format!("{name} has no picture")))?;
    // The decoder knows untagged HD footage by its size, which is about to change.
    if video.is_untagged_hd() && video.colours().is_none() {
        video.matrix = "bt709".into();
    }
    let scale = (f64::from(side) / f64::from(video.width.max(video.height))).min(1.0);
    [video.width, video.height] =
        [video.width, video.height].map(|length| ((f64::from(length) * scale).round() as u32).max(1));
    let from = info.duration.map_or(0.0, |seconds| LATEST_SECONDS.min(seconds / 2.0));
    let playback = Playback {
        from,
        speed: 1.0,
        rate: FrameRate { num: 30, den: 1 },
        slack: 0.0,
        may_seek: true,
        form: Form::File,
    };
    StillDecoder::start(ffmpeg, file, name, &small, playback)?.read()
}
