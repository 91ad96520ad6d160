//! The trial that a hardware encoder must pass against x264, before it encodes a film.

use crate::Ffmpeg;
use crate::encode::{Encoding, segment_name, start_segment};
use motionbox_child::Scratch;
use motionbox_files::OpenFile;
use motionbox_model::{Code, Format, FrameRate, Quality, Result, VideoSpec};
use std::time::{Duration, Instant};

/// Its constant qualities, coarsest first.
const LEVELS: [u8; 4] = [55, 70, 80, 90];
/// Against x264: how much more squared error it may have, which is 1 dB, and how much larger its file may be.
const MAX_ERROR: f64 = 1.26;
const MAX_SIZE: f64 = 1.5;
const RATE: FrameRate = FrameRate { num: 30, den: 1 };
/// As long as a segment, since each has an encoder of its own to start.
const CLIP: VideoSpec =
    VideoSpec { width: 1280, height: 720, rate: RATE, first: 0, frames: 75, format: Format::Mp4, has_alpha: false };

struct Outcome {
    time: Duration,
    bytes: u64,
    error: f64,
}

/// A gradient that stands still, over hard stripes that move and a strip of grain.
fn frame(number: usize) -> Vec<u8> {
    let (width, height) = CLIP.size();
    let luma = |at: usize| match (at % width, at / width) {
        (x, y @ ..400) => 40 + (x + y) / 12,
        (x, ..680) => 30 + (x + 5 * number) / 7 % 2 * 190,
        (x, y) => 110 + ((x * 31 + y * 17 + number * 13).wrapping_mul(x ^ y ^ number) >> 3) % 24,
    };
    let chroma = |at: usize| 100 + at % (width / 2) / 12;
    (0..width * height).map(luma).chain((0..width * height / 2).map(chroma)).map(|level| level as u8).collect()
}

fn encode(ffmpeg: &Ffmpeg, frames: &[Vec<u8>], encoding: Encoding) -> Result<Outcome> {
    let (scratch, began) = (Scratch::new()?, Instant::now());
    let mut encoder = start_segment(ffmpeg, &CLIP, encoding, scratch.path(), 0)?;
    frames.iter().try_for_each(|frame| encoder.write(frame, false))?;
    encoder.finish()?;
    let (time, file) = (began.elapsed(), OpenFile::at(&scratch.path().join(segment_name(&CLIP, 0)))?);
    let mut command = ffmpeg.command()?;
    command.add_input(&file)?;
    command.args(["-pix_fmt", "yuv420p"]);
    command.give_frames()?;
    let mut decoder = command.start(Code::EncoderFailed, "trying an encoder")?;
    let (mut seen, mut error) = (frames[0].clone(), 0);
    for frame in frames {
        if !decoder.fill(&mut seen)? {
            return Err(decoder.failure("frames are missing"));
        }
        error += frame.iter().zip(&seen).map(|(own, seen)| u64::from(own.abs_diff(*seen)).pow(2)).sum::<u64>();
    }
    Ok(Outcome { time, bytes: file.size()?, error: error as f64 })
}

/// The coarsest level at which the hardware is as faithful as x264, if its file is then about as small. It comes with
/// whether the hardware was the faster.
pub fn try_hardware(ffmpeg: &Ffmpeg, quality: Quality) -> Result<Option<(u8, bool)>> {
    let frames: Vec<Vec<u8>> = (0..CLIP.frames as usize).map(frame).collect();
    let x264 = encode(ffmpeg, &frames, Encoding { quality, threads: 2, hardware: None })?;
    for level in LEVELS {
        match encode(ffmpeg, &frames, Encoding { quality, threads: 2, hardware: Some(level) }) {
            Ok(own) if own.bytes as f64 > x264.bytes as f64 * MAX_SIZE => break,
            Ok(own) if own.error <= x264.error * MAX_ERROR => return Ok(Some((level, own.time < x264.time))),
            Ok(_) => {}
            // An Intel Mac has no constant quality, and a virtual machine no such hardware.
            Err(error) if error.code == Code::EncoderFailed => break,
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}
