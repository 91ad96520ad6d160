//! Holding a video to a limit on its file's size.

use crate::options::Options;
use motionbox_files::OpenFile;
use motionbox_media::{Ffmpeg, SOUND_KBPS, join, segment_name, shrink};
use motionbox_model::{Check, Code, Result, VideoSpec};
use std::path::Path;

const MAX_TRIES: usize = 5;
/// In bits a second.
const LEAST_RATE: f64 = 10_000.0;
const LEAST_SOUND_KBPS: u32 = 64;
/// What each try aims at, of the room that it has.
const AIM: f64 = 0.96;

/// The sound takes at most a quarter of a limit.
pub(crate) fn sound_kbps(options: &Options, expected: &VideoSpec) -> u32 {
    let share = options.max_mb.map(|limit| (limit * 8000.0 / expected.seconds() / 4.0) as u32);
    share.unwrap_or(SOUND_KBPS).clamp(LEAST_SOUND_KBPS, SOUND_KBPS)
}

fn too_small(limit: f64) -> String {
    format!("{limit} MB is too little for this video. Allow more, or export a smaller size or a shorter range")
}

/// If the video in `folder` has over `limit` megabytes, encodes its picture again, and gives the bit rate that took.
pub(crate) fn fit(
    ffmpeg: &Ffmpeg,
    expected: &VideoSpec,
    folder: &Path,
    sound: Option<(&Path, u32)>,
    limit: f64,
) -> Result<Option<f64>> {
    let (path, most) = (folder.join(expected.format.scratch_name()), limit * 1e6);
    let whole = OpenFile::at(&path)?;
    if whole.size()? as f64 <= most {
        return Ok(None);
    }
    let large = folder.join("large");
    std::fs::rename(&path, &large)?;
    let sound_rate = sound.map_or(0.0, |(_, kbps)| f64::from(kbps) * 1000.0);
    let mut rate = (most * 8.0 / expected.seconds() - sound_rate) * AIM;
    let all = expected.first..expected.first + expected.frames;
    for _ in 0..MAX_TRIES {
        if rate < LEAST_RATE {
            break;
        }
        shrink(ffmpeg, expected, &whole, rate as u64, folder)?;
        let picture = folder.join(segment_name(expected, 0)).metadata()?.len() as f64;
        join(ffmpeg, expected, std::slice::from_ref(&all), folder, sound, &drop)?;
        let over = path.metadata()?.len() as f64 - most;
        if over <= 0.0 {
            std::fs::remove_file(large)?;
            return Ok(Some(picture * 8.0 / expected.seconds()));
        }
        rate *= (picture - over) / picture * AIM;
    }
    Err(Code::LimitExceeded.with(too_small(limit) + "."))
}

/// What a video that was encoded again has to pass besides: that no other check has suffered from it.
pub(crate) fn check_fit(limit: f64, rate: f64, others: &[Check]) -> Check {
    let passed = others.iter().all(|check| check.passed);
    let detail = format!("encoded again at {:.0} kbit/s, to stay within {limit} MB", rate / 1000.0);
    Check { name: "file_size".into(), passed, detail: if passed { detail } else { too_small(limit) } }
}
