//! Sound effects and music, made from nothing. The same request gives the same samples.

mod music;
mod sfx;
mod tones;

use crate::master::blocks;
use crate::stream::Stream;
use motionbox_media::SAMPLE_RATE;
use motionbox_model::Result;
use std::io::Error;
use std::path::Path;

pub use {
    music::{Bed, write_music},
    sfx::write_sfx,
};

fn write_wav(mut stream: Stream<'_>, length: usize, path: &Path) -> Result<()> {
    let (sample_rate, sample_format) = (SAMPLE_RATE as u32, hound::SampleFormat::Int);
    let spec = hound::WavSpec { channels: 2, sample_rate, bits_per_sample: 16, sample_format };
    let failed = |error| match error {
        hound::Error::IoError(error) => error,
        other => Error::other(other),
    };
    let mut file = hound::WavWriter::create(path, spec).map_err(failed)?;
    for count in blocks(length) {
        let (block, mut writer) = (stream(count)?, file.get_i16_writer(2 * count as u32));
        block.as_flattened().iter().for_each(|value| writer.write_sample((value * 32767.0).round() as i16));
        writer.flush().map_err(failed)?;
    }
    Ok(file.finalize().map_err(failed)?)
}
