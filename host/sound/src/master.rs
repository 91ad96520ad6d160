//! [`Master`]: a mix on disk, which is brought to a loudness through a limiter.

use crate::effects::{through, true_peak};
use crate::line::gain_of;
use crate::stream::Stream;
use ebur128::{EbuR128, Mode};
use motionbox_media::{SAMPLE_RATE, Sample};
use motionbox_model::Result;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;

/// In LU.
const TOLERANCE: f64 = 0.05;
const MAX_TRIALS: usize = 12;
/// In dB.
const MAX_GAIN: f64 = 60.0;

pub(crate) fn bytes_of(samples: &[Sample]) -> Vec<u8> {
    samples.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// The lengths of the blocks that make up so many samples.
pub(crate) fn blocks(length: usize) -> impl Iterator<Item = usize> {
    const BLOCK: usize = SAMPLE_RATE / 4;
    (0..length).step_by(BLOCK).map(move |first| BLOCK.min(length - first))
}

pub(crate) struct Master {
    file: File,
    length: usize,
    /// As it was mixed. Silence, and a sound under 0.4 s, has none.
    pub lufs: Option<f64>,
}

fn measured(length: usize, mut read: impl FnMut(usize) -> Result<Vec<Sample>>) -> Result<Option<f64>> {
    let mut meter = EbuR128::new(2, SAMPLE_RATE as u32, Mode::I).expect("stereo at 48 kHz can be measured");
    for count in blocks(length) {
        meter.add_frames_f32(read(count)?.as_flattened()).expect("the samples come in pairs");
    }
    Ok(meter.loudness_global().ok().filter(|lufs| lufs.is_finite()))
}

impl Master {
    /// Keeps `length` samples in a file of `folder` that has no name.
    pub fn record(mut mix: Stream<'_>, length: usize, folder: &Path) -> Result<Self> {
        let mut file = tempfile::tempfile_in(folder)?;
        let lufs = measured(length, |count| {
            let block = mix(count)?;
            file.write_all(&bytes_of(&block))?;
            Ok(block)
        })?;
        Ok(Self { file, length, lufs })
    }

    /// Both are in dB.
    pub fn play(&self, gain: f64, ceiling: f64) -> Result<Stream<'_>> {
        let (mut file, gain) = (&self.file, gain_of(gain as f32));
        file.rewind()?;
        let recorded: Stream<'_> = Box::new(move |count| {
            let mut bytes = Vec::with_capacity(count * size_of::<Sample>());
            file.take((count * size_of::<Sample>()) as u64).read_to_end(&mut bytes)?;
            let mut values: Vec<f32> =
                bytes.as_chunks().0.iter().map(|value| gain * f32::from_le_bytes(*value)).collect();
            values.resize(2 * count, 0.0);
            Ok(values.as_chunks().0.to_vec())
        });
        Ok(through(recorded, 0.0, true_peak(ceiling as f32, 3.0, 80.0)))
    }

    /// The gain at which it comes nearest to a loudness, with what the limiter takes. None if it has no loudness.
    pub fn gain_for(&self, target: f64, ceiling: f64) -> Result<Option<f64>> {
        let Some(mut gain) = self.lufs.map(|lufs| (target - lufs).min(MAX_GAIN)) else { return Ok(None) };
        let mut last: Option<(f64, f64)> = None;
        for _ in 0..MAX_TRIALS {
            let short = target - measured(self.length, self.play(gain, ceiling)?)?.unwrap_or(target);
            if short.abs() <= TOLERANCE || (gain >= MAX_GAIN && short > 0.0) {
                break;
            }
            // The more the limiter works, the less a dB of gain brings.
            let slope = last.map_or(1.0, |(before, was_short)| ((was_short - short) / (gain - before)).clamp(0.1, 1.0));
            last = Some((gain, short));
            gain = (gain + short / slope).min(MAX_GAIN);
        }
        Ok(Some(gain))
    }
}
