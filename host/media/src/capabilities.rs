//! [`FfmpegBuild`]: what one FFmpeg can do, and every option that differs between releases and builds.

use crate::settings::FFMPEG;
use motionbox_model::{Code, Error, Result};
use std::collections::BTreeSet;

/// libavformat's version in the releases that matter. A build from Git has no release number, but has this.
const RELEASE_4_4: (u32, u32) = (58, 76);
const RELEASE_5_0: (u32, u32) = (59, 16);
const RELEASE_5_1: (u32, u32) = (59, 27);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FfmpegBuild {
    /// As it names itself, such as `7.1.1` or `N-118000-g1234abcd`.
    pub version: String,
    libavformat: (u32, u32),
    encoders: BTreeSet<String>,
}

/// The H.264 encoders that can be used, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum H264 {
    X264,
    VideoToolbox,
    OpenH264,
}

impl H264 {
    /// FFmpeg's name for it.
    pub fn encoder(self) -> &'static str {
        match self {
            Self::X264 => "libx264",
            Self::VideoToolbox => "h264_videotoolbox",
            Self::OpenH264 => "libopenh264",
        }
    }
}

impl FfmpegBuild {
    /// Reads all that `ffmpeg -encoders` prints, on both streams. Refuses a release that is too old.
    pub fn parse(printed: &str) -> Result<Self> {
        let after = |start: &str| printed.lines().find_map(|line| line.trim_start().strip_prefix(start));
        let version = after("ffmpeg version ").and_then(|rest| rest.split_whitespace().next());
        // "libavformat  59. 27.100 / 59. 27.100"
        let libavformat = after("libavformat ").and_then(|rest| {
            let mut numbers = rest.split('.').map(|number| number.trim().parse().ok());
            numbers.next()?.zip(numbers.next()?)
        });
        let Some((version, libavformat)) = version.zip(libavformat) else {
            return Err(unavailable(&format!("FFmpeg did not state its version: {}", printed.trim())));
        };
        if libavformat < RELEASE_4_4 {
            return Err(unavailable(&format!("FFmpeg {version} is too old; motionbox needs 4.4 or later.")));
        }
        let rows = printed.lines().skip_while(|line| line.trim() != "------");
        let encoders = rows.filter_map(|row| row.split_whitespace().nth(1)).map(str::to_owned).collect();
        Ok(Self { version: version.to_owned(), libavformat, encoders })
    }

    pub fn h264(&self) -> Result<H264> {
        let all = [H264::X264, H264::VideoToolbox, H264::OpenH264];
        let found = all.into_iter().find(|one| self.encoders.contains(one.encoder()));
        found.ok_or_else(|| self.lacks("an H.264 encoder (libx264, VideoToolbox or OpenH264), which an MP4 needs"))
    }

    /// Whether it has both x264 and an encoder in hardware to hold against it.
    pub fn has_rival_hardware(&self) -> bool {
        [H264::X264, H264::VideoToolbox].iter().all(|one| self.encoders.contains(one.encoder()))
    }

    pub fn vp9(&self) -> Result<&'static str> {
        let name = "libvpx-vp9";
        if self.encoders.contains(name) { Ok(name) } else { Err(self.lacks("libvpx-vp9, which a WebM needs")) }
    }

    /// The options that choose an Opus encoder, and how many samples of padding it begins with.
    pub fn opus(&self) -> (&'static [&'static str], u32) {
        if self.encoders.contains("libopus") {
            (&["-c:a", "libopus"], 312)
        } else {
            (&["-c:a", "opus", "-strict", "-2"], 120)
        }
    }

    /// Whether it mirrors a video as its display matrix says. Any release rotates it.
    pub fn mirrors(&self) -> bool {
        self.libavformat >= RELEASE_5_0
    }

    /// The options of an encoder that keeps RGB exactly, in a MOV.
    pub fn lossless(&self) -> &'static [&'static str] {
        if self.encoders.contains("libx264rgb") {
            &["-c:v", "libx264rgb", "-preset", "ultrafast", "-qp", "0"]
        } else {
            &["-c:v", "png", "-pix_fmt", "rgb24", "-compression_level", "1"]
        }
    }

    /// The options with which an output neither drops nor repeats a frame.
    pub fn every_frame(&self) -> [&'static str; 2] {
        [if self.libavformat < RELEASE_5_1 { "-vsync" } else { "-fps_mode" }, "passthrough"]
    }

    fn lacks(&self, what: &str) -> Error {
        unavailable(&format!("FFmpeg {} was built without {what}.", self.version))
    }
}

fn unavailable(cause: &str) -> Error {
    Code::FfmpegUnavailable.with(format!("{cause} {}", FFMPEG.remedy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build(version: &str, libavformat: &str, encoders: &[&str]) -> Result<FfmpegBuild> {
        let rows: String = encoders.iter().map(|name| format!(" V....D {name:20} Some words\n")).collect();
        FfmpegBuild::parse(&format!(
            "ffmpeg version {version} Copyright (c) 2000-2025\n  configuration: --disable-libx264\n  libavformat    {libavformat} / {libavformat}\nEncoders:\n V..... = Video\n ------\n{rows}"
        ))
    }

    #[test]
    fn a_release_before_4_4_is_refused_with_its_version_and_the_remedy() {
        let error = build("4.2.7-0ubuntu0.1", "58. 29.100", &["libx264"]).unwrap_err();
        assert_eq!(error.code, Code::FfmpegUnavailable);
        assert!(error.message.starts_with("FFmpeg 4.2.7-0ubuntu0.1 is too old; motionbox needs 4.4 or later. Install"));
        assert_eq!(build("4.4.2-0ubuntu0.22.04.1", "58. 76.100", &[]).unwrap().version, "4.4.2-0ubuntu0.22.04.1");
    }

    #[test]
    fn options_follow_the_libraries_and_not_the_name() {
        let option = |version, libavformat| build(version, libavformat, &[]).unwrap().every_frame()[0];
        assert_eq!(option("n5.0.3", "59. 16.100"), "-vsync");
        assert_eq!(option("5.1.9", "59. 27.100"), "-fps_mode");
        assert_eq!(option("N-121000-g0123abcd", "62.  3.100"), "-fps_mode");
    }

    #[test]
    fn the_best_h264_encoder_is_chosen_and_none_is_an_error() {
        let chosen = |encoders: &[&str]| build("7.1", "61.  7.100", encoders).unwrap().h264();
        assert_eq!(chosen(&["libopenh264", "h264_videotoolbox", "libx264"]), Ok(H264::X264));
        assert_eq!(chosen(&["libopenh264", "h264_videotoolbox"]), Ok(H264::VideoToolbox));
        assert_eq!(chosen(&["h264_nvenc", "libopenh264", "libx264rgb"]), Ok(H264::OpenH264));
        assert!(chosen(&["h264_vaapi"]).unwrap_err().message.contains("7.1 was built without an H.264 encoder"));
    }

    #[test]
    fn a_webm_needs_libvpx() {
        assert_eq!(build("7.1", "61.  7.100", &["libvpx-vp9"]).unwrap().vp9(), Ok("libvpx-vp9"));
        assert!(build("7.1", "61.  7.100", &["vp9_vaapi"]).unwrap().vp9().unwrap_err().message.contains("WebM"));
    }

    #[test]
    fn another_program_is_quoted() {
        let error = FfmpegBuild::parse("dyld: Library not loaded: libx265.209.dylib\n").unwrap_err();
        assert!(error.message.contains("did not state its version: dyld: Library not loaded"));
    }
}
