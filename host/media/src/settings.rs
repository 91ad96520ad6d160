//! [`Settings`]: which FFmpeg and FFprobe to run.

use motionbox_child::{Program, install_advice};
use motionbox_model::{Code, Result};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

pub(crate) const FFMPEG: Program = program("FFmpeg");
const FFPROBE: Program = program("FFprobe");

const fn program(name: &'static str) -> Program {
    let how_to_get: fn() -> String = || install_advice("ffmpeg", "ffmpeg-free openh264");
    Program { name, missing: Code::FfmpegUnavailable, how_to_get, has_own_group: false }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Settings {
    pub ffmpeg: Option<PathBuf>,
    pub ffprobe: Option<PathBuf>,
    pub unconfined_ffmpeg: bool,
}

impl Settings {
    pub fn find_ffmpeg(&self) -> Result<PathBuf> {
        FFMPEG.find(self.ffmpeg.as_deref(), "ffmpeg")
    }

    /// The two come as a pair.
    pub fn find_ffprobe(&self) -> Result<PathBuf> {
        let beside = || Some(self.find_ffmpeg().ok()?.with_file_name("ffprobe")).filter(|path| path.is_file());
        FFPROBE.find(self.ffprobe.clone().or_else(beside).as_deref(), "ffprobe")
    }
}
