//! [`Loudness`]: how loud a file is, and where it is not silent.

use ebur128::{EbuR128, Mode};
use motionbox_files::OpenFile;
use motionbox_media::{Audio, Ffmpeg, SAMPLE_RATE, Sample, Samples, Speed};
use motionbox_model::{Code, Result};

pub(crate) fn peak(samples: &[Sample]) -> f32 {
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
