//! [`Loudness`]: how loud a file is, and where it is not silent.

use ebur128::{EbuR128, Mode};
use motionbox_files::OpenFile;
use motionbox_media::{Audio, Ffmpeg, SAMPLE_RATE, Sample, Samples, Speed};
use motionbox_model::{Code, Levels, Result};

pub(crate) fn peak(samples: &[Sample]) -> f32 {
    samples.as_flattened().iter().fold(0.0, |peak, value| value.abs().max(peak))
}

/// Measures a finished sound as it goes by.
pub struct Meter(EbuR128);

impl Default for Meter {
    fn default() -> Self {
        Self(EbuR128::new(2, SAMPLE_RATE as u32, Mode::I | Mode::TRUE_PEAK).expect("stereo at 48 kHz can be measured"))
    }
}

impl Meter {
    pub fn add(&mut self, samples: &[Sample]) {
        self.0.add_frames_f32(samples.as_flattened()).expect("the samples come in pairs");
    }

    /// Where 1 is full scale.
    pub(crate) fn true_peak(&self) -> f64 {
        (0..2).filter_map(|channel| self.0.true_peak(channel).ok()).fold(0.0, f64::max)
    }

    /// To a hundredth. Silence has a peak of -120.
    pub fn levels(&self) -> Levels {
        let rounded = |level: f64| (level * 100.0).round() / 100.0;
        let lufs = self.0.loudness_global().ok().filter(|lufs| lufs.is_finite());
        Levels { lufs: lufs.map(rounded), true_peak: rounded(20.0 * self.true_peak().max(1e-6).log10()) }
    }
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

pub fn measure_sound(ffmpeg: &Ffmpeg, file: &OpenFile, name: &str, audio: &Audio) -> Result<Loudness> {
    const WINDOW: usize = SAMPLE_RATE / 100;
    const SILENCE: f32 = 0.003_162;
    let seconds = |samples: usize| samples as f64 / SAMPLE_RATE as f64;
    let unmeasurable = |error: ebur128::Error| Code::MediaUnreadable.with(format!("cannot measure {name}: {error}"));
    let mut meter = EbuR128::new(2, SAMPLE_RATE as u32, Mode::I | Mode::HISTOGRAM).map_err(unmeasurable)?;
    let mut decoder = Samples::decode(ffmpeg, file, name, audio, 0.0, Speed::NORMAL)?;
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
