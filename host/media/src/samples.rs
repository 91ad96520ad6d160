//! [`Samples`]: any sound, decoded to 48 kHz stereo.

use crate::{Audio, Ffmpeg, Process};
use motionbox_files::OpenFile;
use motionbox_model::{Code, Result};
use serde::Deserialize;

pub const SAMPLE_RATE: usize = 48_000;

/// Left and right.
pub type Sample = [f32; 2];

/// The speeds at which a browser plays.
pub const MIN_RATE: f64 = 0.0625;
pub const MAX_RATE: f64 = 16.0;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Speed {
    pub rate: f64,
    pub keeps_pitch: bool,
}

impl Speed {
    pub const NORMAL: Self = Self { rate: 1.0, keeps_pitch: true };

    fn filters(self) -> String {
        if !self.keeps_pitch {
            return format!(",asetrate={:.0},aresample={SAMPLE_RATE}", SAMPLE_RATE as f64 * self.rate);
        }
        // One atempo slows by half at most, and skips samples above double.
        let stages = self.rate.log2().abs().ceil();
        format!(",atempo={}", self.rate.powf(1.0 / stages)).repeat(stages as usize)
    }
}

pub struct Samples<'a>(Process<'a>);

impl<'a> Samples<'a> {
    /// Decodes from `from` seconds.
    pub fn decode(
        ffmpeg: &'a Ffmpeg,
        file: &OpenFile,
        name: &str,
        audio: &Audio,
        from: f64,
        speed: Speed,
    ) -> Result<Self> {
        let mut command = ffmpeg.command()?;
        command.args(audio.is_bare_stream.then_some("-noxerror"));
        // A compressed frame leans on the one before, so decoding starts early and the lead is cut off.
        let seek = (from - 0.5).max(0.0);
        if seek > 0.0 {
            command.args(["-ss", &format!("{seek:.6}")]);
        }
        command.args(audio.origin.map(|_| "-copyts"));
        command.add_input(file)?;
        let shift = audio.origin.map(|origin| format!("asetpts=PTS-({:.6})/TB,", origin + seek)).unwrap_or_default();
        let lead = ((from - seek) * SAMPLE_RATE as f64).round();
        // Gaps in the timestamps become silence, so what follows stays in step.
        let mut filter =
            format!("{shift}aresample={SAMPLE_RATE}:async=1:first_pts=0,atrim=start_sample={lead},asetpts=N/SR/TB");
        if audio.channels == 1 {
            filter += ",pan=stereo|c0=c0|c1=c0";
        }
        filter += &speed.filters();
        command.args(["-map", &audio.stream, "-af", &filter, "-ac", "2", "-f", "f32le", "pipe:1"]);
        command.start(Code::MediaUnreadable, format!("decoding the sound of {name}")).map(Self)
    }

    /// Reads `count` samples; fewer only at the end.
    pub fn read(&mut self, count: usize) -> Result<Vec<Sample>> {
        let bytes = self.0.read(count * size_of::<Sample>())?;
        let values: Vec<f32> = bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect();
        let samples = values.as_chunks().0.to_vec();
        if samples.len() < count {
            self.0.finish()?;
        }
        Ok(samples)
    }
}
