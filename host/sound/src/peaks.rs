//! A file's sound as a waveform to draw.

use crate::loudness::peak;
use motionbox_files::OpenFile;
use motionbox_media::{Audio, Ffmpeg, SAMPLE_RATE, Samples, Speed};
use motionbox_model::Result;

const PEAKS_PER_SECOND: usize = 100;
/// Of a longer file, the rest is not drawn.
const MAX_SECONDS: usize = 4 * 3600;

/// The largest sample of each hundredth of a second, where 255 is full scale.
pub fn peaks(ffmpeg: &Ffmpeg, file: &OpenFile, name: &str, audio: &Audio) -> Result<Vec<u8>> {
    let mut decoder = Samples::decode(ffmpeg, file, name, audio, 0.0, Speed::NORMAL)?;
    let mut peaks = Vec::new();
    for _ in 0..MAX_SECONDS {
        let samples = decoder.read(SAMPLE_RATE)?;
        peaks.extend(samples.chunks(SAMPLE_RATE / PEAKS_PER_SECOND).map(|window| (peak(window) * 255.0).round() as u8));
        if samples.len() < SAMPLE_RATE {
            break;
        }
    }
    Ok(peaks)
}
