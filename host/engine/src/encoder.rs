//! Encoding segments as H.264, and joining them with the sound.

use crate::ffmpeg::{self, Ffmpeg};
use crate::plan::{Expected, Plan};
use crate::{Code, Program, Result, Run};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use std::process::Stdio;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    Draft,
    #[default]
    Standard,
    High,
}

const BT709: [&str; 8] =
    ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv"];

fn segment_name(index: usize) -> String {
    format!("segment-{index}.mp4")
}

/// A clock in which every frame starts on a tick.
fn timescale(expected: &Expected) -> String {
    let num = expected.rate.num;
    (num * 15_000_u32.div_ceil(num)).to_string()
}

/// Starts an encoder that takes one segment's pictures on its input.
pub(crate) fn start_segment<'a>(
    run: &'a Run,
    expected: &Expected,
    quality: Quality,
    threads: u32,
    folder: &Path,
    index: usize,
) -> Result<Ffmpeg<'a>> {
    let (preset, crf) = match quality {
        Quality::Draft => ("ultrafast", "26"),
        Quality::Standard => ("veryfast", "16"),
        Quality::High => ("medium", "13"),
    };
    let mut command = ffmpeg::command(run, Program::Ffmpeg)?;
    command.args(["-f", "rawvideo", "-pix_fmt", "yuv420p", "-s", &format!("{}x{}", expected.width, expected.height)]);
    command.args(["-framerate", &expected.rate.to_string()]).args(BT709).args(["-i", "pipe:0"]);
    // Without B-frames the first frame is at time 0 with no edit list, and segments join without reordering.
    command.args(["-c:v", "libx264", "-preset", preset, "-crf", crf, "-bf", "0", "-threads", &threads.to_string()]);
    command.args(["-g", &expected.rate.frames_in(2.0).to_string(), "-x264-params", "stitchable=1"]).args(BT709);
    command.args(["-video_track_timescale", &timescale(expected)]).arg(folder.join(segment_name(index)));
    command.stdin(Stdio::piped());
    Ffmpeg::start(run, command, Code::EncoderFailed, "encoding the picture")
}

/// Joins the segments in `folder` by copying, and returns the video's path.
pub(crate) fn join(run: &Run, plan: &Plan, folder: &Path, sound: Option<&Path>) -> Result<PathBuf> {
    let microseconds = |frame: u32| (plan.expected.rate.time_of(frame) * 1e6).round() as u64;
    // A container rounds its length to milliseconds, so each segment's is stated.
    let list = plan.segments.iter().enumerate().map(|(index, frames)| {
        format!("file {}\nduration {}us\n", segment_name(index), microseconds(frames.end) - microseconds(frames.start))
    });
    let (list_path, output) = (folder.join("segments.txt"), folder.join("film.mp4"));
    std::fs::write(&list_path, list.collect::<String>())?;
    let mut command = ffmpeg::command(run, Program::Ffmpeg)?;
    command.current_dir(folder).args(["-f", "concat", "-i", "segments.txt"]);
    if let Some(sound) = sound {
        command.arg("-i").arg(sound);
    }
    command.args(["-c", "copy", "-video_track_timescale", &timescale(&plan.expected), "-movflags", "+faststart"]);
    command.args(["-progress", "pipe:1"]).arg(&output);
    Ffmpeg::start(run, command, Code::EncoderFailed, "joining the segments")?.follow_progress("frame")?;
    Ok(output)
}
