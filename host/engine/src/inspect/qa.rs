//! [`review`]: how any video plays, with contact sheets.

use motionbox_child::Scratch;
use motionbox_files::{Files, Folder, OpenFile};
use motionbox_media::{Ffmpeg, Sheets, probe, scan, sheet_name, tile_count};
use motionbox_model::{Code, Result};
use motionbox_picture::Motion;

#[derive(Debug, serde::Serialize)]
pub struct Review {
    pub width: u32,
    pub height: u32,
    #[serde(flatten)]
    pub motion: Motion,
    /// The name of each sheet, and the seconds that it covers.
    #[serde(skip)]
    pub sheets: Vec<(String, f64, f64)>,
}

/// `sheets` is the folder for contact sheets, how their names begin, and their tiles a second.
pub fn review(ffmpeg: &Ffmpeg, file: &OpenFile, name: &str, sheets: Option<(&Folder, &str, f64)>) -> Result<Review> {
    let info = probe(ffmpeg, file, name)?;
    let found =
        info.video.as_ref().zip(info.duration).and_then(|(video, seconds)| Some((video, seconds, video.frame_rate?)));
    let (video, seconds, rate) = found.ok_or_else(|| Code::MediaUnreadable.with(format!("{name} is not a video")))?;
    let scratch = Scratch::new()?;
    // In 64ths, so that FFmpeg and `tile_count` round alike.
    let every = sheets.map_or(1.0, |(.., per_second)| ((rate / per_second).clamp(1.0, 1e6) * 64.0).round() / 64.0);
    let wanted = sheets.map(|_| Sheets { folder: scratch.path(), every, frames: (seconds * rate).ceil() as u32 });
    let motion = scan(ffmpeg, file, name, video, rate, wanted)?;
    let mut made = Vec::new();
    if let Some((folder, stem, _)) = sheets {
        let span = 36.0 * every / rate;
        for number in 1..=tile_count(motion.frames, every).div_ceil(36) {
            let name = format!("{stem}-{}", sheet_name(number));
            folder.copy(&OpenFile::at(&scratch.path().join(sheet_name(number)))?, &name, u64::MAX)?;
            made.push((name, span * f64::from(number - 1), motion.duration.min(span * f64::from(number))));
        }
    }
    Ok(Review { width: video.width, height: video.height, motion, sheets: made })
}
