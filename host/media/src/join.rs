//! Joining encoded segments and their sound into one video.

use crate::encode::{segment_name, set_timescale};
use crate::{Ffmpeg, SAMPLE_RATE, probe};
use motionbox_files::OpenFile;
use motionbox_model::{Code, Format, Result, VideoSpec};
use std::ops::Range;
use std::path::Path;
use std::process::Command;

/// The share of a GIF's join that goes on gathering its palette.
const GATHERING: f64 = 0.4;

/// Joins the segments in `folder` into the video there. The sound comes with its kbit/s. `progress` hears what share of that is done.
pub fn join(
    ffmpeg: &Ffmpeg,
    expected: &VideoSpec,
    segments: &[Range<u32>],
    folder: &Path,
    sound: Option<(&Path, u32)>,
    progress: &dyn Fn(f64),
) -> Result<()> {
    let microseconds = |frame: u32| (expected.rate.time_of(frame) * 1e6).round() as u64;
    // A container rounds its length to milliseconds, so each segment's is stated.
    let list = segments.iter().enumerate().map(|(index, frames)| {
        let length = microseconds(frames.end) - microseconds(frames.start);
        format!("file {}\nduration {length}us\n", segment_name(expected, index))
    });
    std::fs::write(folder.join("segments.txt"), list.collect::<String>())?;
    let joining = |options: &dyn Fn(&mut Command), output: &str, share: Range<f64>| {
        let mut command = ffmpeg.command()?;
        command.current_dir(folder).args(["-progress", "pipe:1", "-f", "concat", "-i", "segments.txt"]);
        options(&mut command);
        command.arg(output);
        let each = (share.end - share.start) / f64::from(expected.frames);
        let report = |frames| progress(share.start + each * frames as f64);
        command.start(Code::EncoderFailed, "joining the segments")?.report_progress("frame", report)
    };
    let name = expected.format.scratch_name();
    if expected.format == Format::Gif {
        // The copy that is thrown away reports progress while the palette is gathered.
        let gather = ["-f", "null", "-", "-vf", "palettegen=reserve_transparent=1", "-update", "1"];
        joining(&|command| _ = command.args(gather), "palette.png", 0.0..GATHERING)?;
        let apply = "paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle";
        joining(
            &|command| _ = command.args(["-i", "palette.png", "-lavfi", apply, "-loop", "0"]),
            &name,
            GATHERING..1.0,
        )?;
    } else {
        let (opus, padding) = ffmpeg.build()?.opus();
        let options = |command: &mut Command| {
            sound.into_iter().for_each(|(sound, _)| _ = command.arg("-i").arg(sound));
            match expected.format {
                Format::Webm => {
                    sound.into_iter().for_each(|(_, kbps)| _ = command.args(opus).args(["-b:a", &format!("{kbps}k")]));
                    command.args(["-c:v", "copy", "-avoid_negative_ts", "disabled"])
                }
                Format::Mov => {
                    command.args(["-c:v", "copy", "-c:a", "pcm_s16le", "-movflags", "+faststart+write_colr"])
                }
                Format::Png => command.args(["-c:v", "copy", "-c:a", "pcm_s16le"]),
                _ => command.args(["-c", "copy", "-movflags", "+faststart"]),
            };
            set_timescale(command, expected);
        };
        joining(&options, &name, 0.0..1.0)?;
        // Some FFmpeg releases count Opus's padding twice, which makes the sound early.
        if expected.format == Format::Webm && sound.is_some() {
            let written = probe(ffmpeg, &OpenFile::at(&folder.join(&name))?, "the video")?;
            if written.audio.is_some_and(|audio| audio.start * (SAMPLE_RATE as f64) < -1.5 * f64::from(padding)) {
                let later = |command: &mut Command| {
                    options(command);
                    command.args(["-af", &format!("asetpts=PTS+{padding}/SR/TB")]);
                };
                joining(&later, &name, 1.0..1.0)?;
            }
        }
    }
    for index in 0..segments.len() {
        std::fs::remove_file(folder.join(segment_name(expected, index)))?;
    }
    Ok(())
}
