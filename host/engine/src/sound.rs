//! Decoding sound to 48 kHz stereo samples, and measuring it.

use crate::ffmpeg::{self, Ffmpeg};
use crate::{Audio, Code, Program, Result, Run};
use ebur128::{EbuR128, Mode};
use motionbox_files::OpenFile;
use serde::Deserialize;

pub(crate) const SAMPLE_RATE: usize = 48_000;

/// Left and right.
pub(crate) type Sample = [f32; 2];

/// The speeds at which a browser plays.
pub(crate) const MIN_RATE: f64 = 0.0625;
pub(crate) const MAX_RATE: f64 = 16.0;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Speed {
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

pub(crate) struct Samples<'a>(Ffmpeg<'a>);

impl<'a> Samples<'a> {
    /// Decodes from `from` seconds.
    pub fn decode(run: &'a Run, file: &OpenFile, name: &str, audio: &Audio, from: f64, speed: Speed) -> Result<Self> {
        let mut command = ffmpeg::command(run, Program::Ffmpeg)?;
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
        Ffmpeg::start(run, command, Code::MediaUnreadable, format!("decoding the sound of {name}")).map(Self)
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

/// Each channel's power in each 25 ms, from about 75 Hz to 5 kHz. Encoders keep that, and may drop the rest.
#[derive(Debug, Clone, Default)]
pub(crate) struct Envelope {
    energy: Vec<Sample>,
    filtered: [Sample; 3],
    pub samples: usize,
}

impl Envelope {
    pub const WINDOW: usize = SAMPLE_RATE / 40;

    pub fn add(&mut self, samples: &[Sample]) {
        for sample in samples {
            self.energy.resize(self.samples / Self::WINDOW + 1, [0.0; 2]);
            for (channel, value) in sample.iter().enumerate() {
                self.filtered[0][channel] += 0.4 * (value - self.filtered[0][channel]);
                self.filtered[1][channel] += 0.4 * (self.filtered[0][channel] - self.filtered[1][channel]);
                self.filtered[2][channel] += 0.01 * (self.filtered[1][channel] - self.filtered[2][channel]);
                let band = self.filtered[1][channel] - self.filtered[2][channel];
                self.energy[self.samples / Self::WINDOW][channel] += band.powi(2);
            }
            self.samples += 1;
        }
    }

    /// Each window's level, in dB against a full-scale sine.
    pub fn levels(&self) -> Vec<Sample> {
        let level = |energy: f32| 10.0 * (2.0 * energy / Self::WINDOW as f32 + 1e-12).log10();
        self.energy.iter().map(|both| both.map(level)).collect()
    }
}

fn peak(samples: &[Sample]) -> f32 {
    samples.as_flattened().iter().fold(0.0, |peak, value| value.abs().max(peak))
}

/// A file's sound as it would play in a film, where mono fills both channels.
#[derive(Debug, Clone, PartialEq)]
pub struct Loudness {
    /// Integrated loudness by EBU R 128. Silence, and a sound under 0.4 s, has none.
    pub lufs: Option<f64>,
    /// The largest sample, where 1 is full scale.
    pub peak: f64,
    pub seconds: f64,
    /// Start and end of each stretch above -50 dBFS. Pauses under 0.3 s do not split one.
    pub spans: Vec<(f64, f64)>,
}

pub fn measure_sound(run: &Run, file: &OpenFile, name: &str, audio: &Audio) -> Result<Loudness> {
    const WINDOW: usize = SAMPLE_RATE / 100;
    const SILENCE: f32 = 0.003_162;
    let seconds = |samples: usize| samples as f64 / SAMPLE_RATE as f64;
    let unmeasurable = |error: ebur128::Error| Code::MediaUnreadable.with(format!("cannot measure {name}: {error}"));
    let mut meter = EbuR128::new(2, SAMPLE_RATE as u32, Mode::I | Mode::HISTOGRAM).map_err(unmeasurable)?;
    let mut decoder = Samples::decode(run, file, name, audio, 0.0, Speed::NORMAL)?;
    let (mut position, mut loudest, mut spans) = (0, 0.0, Vec::<(f64, f64)>::new());
    loop {
        let samples = decoder.read(SAMPLE_RATE)?;
        meter.add_frames_f32(samples.as_flattened()).map_err(unmeasurable)?;
        for window in samples.chunks(WINDOW) {
            let (level, start, end) = (peak(window), seconds(position), seconds(position + window.len()));
            position += window.len();
            loudest = level.max(loudest);
            match spans.last_mut() {
                _ if level < SILENCE => {}
                Some(span) if start - span.1 < 0.3 => span.1 = end,
                _ => spans.push((start, end)),
            }
        }
        if samples.len() < SAMPLE_RATE {
            let lufs = meter.loudness_global().ok().filter(|lufs| lufs.is_finite());
            return Ok(Loudness { lufs, peak: f64::from(loudest), seconds: seconds(position), spans });
        }
    }
}
