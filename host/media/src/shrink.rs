//! Encoding a finished picture again, at a bit rate.

use crate::encode::{BT709, segment_name, set_timescale};
use crate::{Ffmpeg, H264};
use motionbox_files::OpenFile;
use motionbox_model::{Code, Format, Result, VideoSpec};
use std::path::Path;

/// Writes the picture of an MP4 or a WebM to `folder` as one segment, of about so many bits a second.
pub fn shrink(ffmpeg: &Ffmpeg, expected: &VideoSpec, video: &OpenFile, bit_rate: u64, folder: &Path) -> Result<()> {
    let build = ffmpeg.build()?;
    let (encoder, options): (_, &[&str]) = match expected.format {
        Format::Webm => (build.vp9()?, &["-deadline", "good", "-cpu-used", "4", "-row-mt", "1", "-auto-alt-ref", "0"]),
        _ if build.h264()? == H264::X264 => (H264::X264.encoder(), &["-preset", "medium", "-bf", "0"]),
        _ if build.h264()? == H264::VideoToolbox => (build.h264()?.encoder(), &["-allow_sw", "1", "-bf", "0"]),
        _ => (build.h264()?.encoder(), &[]),
    };
    // libvpx has no second pass for alpha.
    let has_passes = encoder == H264::X264.encoder() || (expected.format == Format::Webm && !expected.has_alpha);
    for pass in if has_passes { &["1", "2"][..] } else { &[""] } {
        let mut command = ffmpeg.command()?;
        command.current_dir(folder).args(["-progress", "pipe:1"]);
        command.args(expected.has_alpha.then_some(["-c:v", encoder]).into_iter().flatten());
        // WebM has rounded the frames' times to milliseconds.
        command.args(["-r", &expected.rate.to_string()]);
        command.add_input(video)?;
        command.args(["-an", "-c:v", encoder, "-b:v", &bit_rate.to_string()]).args(options).args(BT709);
        command.args(["-pix_fmt", if expected.has_alpha { "yuva420p" } else { "yuv420p" }]);
        command.args(["-g", &expected.rate.frames_in(10.0).to_string()]).args(build.every_frame());
        command.args(has_passes.then_some(["-pass", pass, "-passlogfile", "pass"]).into_iter().flatten());
        set_timescale(&mut command, expected);
        command.arg(segment_name(expected, 0));
        command.start(Code::EncoderFailed, "making the video smaller")?.follow_progress("frame")?;
    }
    Ok(())
}
