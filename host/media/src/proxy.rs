//! Proxies: small copies of footage that a browser can play.

use crate::encode::{BT709, set_h264};
use crate::filters::Corrections;
use crate::{Ffmpeg, MediaInfo};
use motionbox_files::OpenFile;
use motionbox_model::{Code, Quality, Result};
use std::path::Path;

/// The longest side of a proxy, in pixels.
const SIDE: u32 = 1280;

impl MediaInfo {
    /// Whether browsers would not play its picture, or would show it otherwise than an export does.
    pub fn needs_proxy(&self) -> bool {
        self.video.as_ref().is_some_and(|video| {
            let is_known = matches!((&*self.container, &*video.codec), ("mov", "h264") | ("matroska", "vp8" | "vp9"));
            let is_plain = ["yuv420p", "yuvj420p", "yuva420p"].contains(&video.pixel_format.as_str())
                && (video.colours().is_none() && video.mirror.is_none() && !video.is_interlaced);
            !(is_known && is_plain && video.origin.abs() < 0.1)
        })
    }

    /// H.264 has no alpha.
    pub fn proxy_name(&self) -> &'static str {
        if self.video.as_ref().is_some_and(|video| video.has_alpha) { "proxy.webm" } else { "proxy.mp4" }
    }
}

/// Writes the picture of a file that has one to [`MediaInfo::proxy_name`] in `folder`. Each frame keeps its time.
pub fn write_proxy(ffmpeg: &Ffmpeg, file: &OpenFile, name: &str, info: &MediaInfo, folder: &Path) -> Result<()> {
    let (video, build, mut command) =
        (info.video.as_ref().expect("it has a picture"), ffmpeg.build()?, ffmpeg.command()?);
    video.add_decoder(&mut command);
    command.arg("-noxerror");
    command.add_input(file)?;
    let Corrections { fields, picture, matrix } = video.corrections(ffmpeg, &mut command)?;
    let shrink = (f64::from(SIDE) / f64::from(video.width.max(video.height))).min(1.0);
    let [width, height] = [video.width, video.height].map(|side| (f64::from(side) * shrink / 2.0).ceil() as u32 * 2);
    // It shrinks first, since mapping tones takes longer than all the rest.
    let filter = format!(
        "{fields}setpts=PTS-({:.6})/TB,scale={width}:{height},{picture}scale=in_color_matrix={matrix}:out_color_matrix=bt709:out_range=tv,format={},setsar=1",
        video.origin,
        if video.has_alpha { "yuva420p" } else { "yuv420p" },
    );
    command.args(["-map", &video.stream, "-map_metadata", "-1", "-vf", &filter]).args(build.every_frame());
    if video.has_alpha {
        command.args(["-c:v", build.vp9()?, "-crf", "30", "-b:v", "0", "-deadline", "realtime", "-cpu-used", "8"]);
        command.args(["-auto-alt-ref", "0"]);
    } else {
        let pixel_rate = f64::from(width * height) * video.frame_rate.unwrap_or(30.0);
        set_h264(&mut command, build.h264()?, Quality::Draft, pixel_rate);
        command.args(["-bf", "0", "-movflags", "+faststart"]);
    }
    command.args(BT709).args(["-g", "15", "-progress", "pipe:1"]).arg(folder.join(info.proxy_name()));
    command.allow_writing(folder);
    command.start(Code::MediaUnreadable, format!("making a proxy of {name}"))?.follow_progress("frame").map(drop)
}
