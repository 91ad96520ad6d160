//! [`mix`]: from a score to an encoded sound track.

use crate::desk::Desk;
use crate::line::{Line, sample_at};
use crate::loudness::Meter;
use crate::master::{Master, blocks, bytes_of};
use crate::stream::{Stream, scaled};
use crate::voice::Sources;
use crate::{Envelope, Score};
use motionbox_files::OpenFile;
use motionbox_media::{Ffmpeg, SAMPLE_RATE, Samples, Speed, as_delivered, probe, start_sound};
use motionbox_model::{Code, Format, Levels, Result, VideoSpec};
use std::path::Path;

/// -1 dBFS, which leaves room for what AAC adds.
const CEILING: f32 = 0.891;
/// `alimiter` delays the sound by the 239 samples that it looks ahead. Before FFmpeg 5.1 it cannot undo that itself.
const LIMITER: &str = "apad=pad_len=239,alimiter=limit=0.98:level=0,atrim=start_sample=239,asetpts=N/SR/TB";
/// How often a mix is encoded for its levels to come out right.
const MAX_ENCODINGS: usize = 5;

#[derive(Debug, Clone)]
pub struct Mixed {
    /// Of what the encoder was given.
    pub peak: f32,
    pub envelope: Envelope,
    /// The loudness that it was brought to, in LUFS.
    pub target: Option<f64>,
    /// What was done about a mix that would have clipped, or that has no loudness.
    pub notice: Option<String>,
}

struct Output<'a> {
    ffmpeg: &'a Ffmpeg,
    /// With its kbit/s.
    format: (Format, u32),
    length: usize,
    path: &'a Path,
}

/// Encodes the sound of a video to `path` at so many kbit/s, unless no clip has any. Without a loudness to reach, a mix that would clip is
/// turned down, or limited.
pub fn mix(
    ffmpeg: &Ffmpeg,
    sources: &dyn Sources,
    score: &Score,
    (expected, kbps): (&VideoSpec, u32),
    is_limited: bool,
    path: &Path,
) -> Result<Option<Mixed>> {
    let [from, to] =
        [expected.first, expected.first + expected.frames].map(|frame| sample_at(expected.rate.time_of(frame)));
    let Some(desk) = Desk::new(sources, score, to)? else { return Ok(None) };
    let output = Output { ffmpeg, format: (expected.format, kbps), length: to - from, path };
    // What comes before a range is mixed too and dropped, so the range has the very samples of the whole film.
    let play = || {
        let mut stream = desk.play(from);
        blocks(from).try_for_each(|count| stream(count).map(drop)).map(|()| stream)
    };
    if let Some(target) = score.loudness {
        return output.bring_to(play()?, target).map(Some);
    }
    if is_limited {
        let mixed = output.encode(play()?, if desk.is_plain() { "anull" } else { LIMITER })?;
        let notice =
            (mixed.peak > 0.98 && !desk.is_plain()).then(|| "The mix would have clipped, so it was limited.".into());
        return Ok(Some(Mixed { notice, ..mixed }));
    }
    let mixed = output.encode(play()?, "anull")?;
    if mixed.peak <= CEILING {
        return Ok(Some(mixed));
    }
    let (decibels, gain) = (20.0 * (mixed.peak / CEILING).log10(), Line::level((CEILING / mixed.peak).into()));
    let notice = format!("The mix peaked above -1 dBFS, so all of it was turned down by {decibels:.1} dB.");
    Ok(Some(Mixed { notice: Some(notice), ..output.encode(scaled(play()?, 0.0, vec![&gain]), "anull")? }))
}

impl Output<'_> {
    fn encode(&self, mut mix: Stream<'_>, filter: &str) -> Result<Mixed> {
        let mut encoder = start_sound(self.ffmpeg, self.format, filter, self.path)?;
        let (mut meter, mut envelope) = (Meter::default(), Envelope::default());
        for count in blocks(self.length) {
            let block = mix(count)?;
            if !block.as_flattened().iter().all(|value| value.is_finite()) {
                return Err(Code::RenderFailed.with("the mix has grown without bound; lower its effects' gains"));
            }
            meter.add(&block);
            envelope.add(&block);
            encoder.write(&bytes_of(&block))?;
        }
        encoder.finish().map(|()| Mixed { peak: meter.true_peak() as f32, envelope, target: None, notice: None })
    }

    /// As a player will decode it.
    fn levels(&self) -> Result<Levels> {
        let file = OpenFile::at(&as_delivered(self.ffmpeg, self.format, self.path)?)?;
        let audio =
            probe(self.ffmpeg, &file, "the mix")?.audio.ok_or_else(|| Code::EncoderFailed.with("the mix is empty"))?;
        let (mut decoder, mut meter) =
            (Samples::decode(self.ffmpeg, &file, "the mix", &audio, 0.0, Speed::NORMAL)?, Meter::default());
        loop {
            let samples = decoder.read(SAMPLE_RATE)?;
            meter.add(&samples);
            if samples.len() < SAMPLE_RATE {
                return Ok(meter.levels());
            }
        }
    }

    /// A lossy encoder adds to the peaks and takes from the loudness. So its file is measured, and made again if need be.
    fn bring_to(&self, mix: Stream<'_>, target: f64) -> Result<Mixed> {
        let master = Master::record(mix, self.length, self.path.parent().expect("it lies in a scratch folder"))?;
        // Meters differ by some tenths on sound near the top of the band.
        let (mut aim, mut ceiling) =
            (target, Levels::MAX_PEAK - if [Format::Mov, Format::Png].contains(&self.format.0) { 0.4 } else { 1.0 });
        for attempt in 1.. {
            let Some(gain) = master.gain_for(aim, ceiling)? else { break };
            let mixed = self.encode(master.play(gain, ceiling)?, "anull")?;
            let levels = self.levels()?;
            // Verification has the last word on the file, so this keeps clear of its bounds.
            let (over, short) = (levels.true_peak - Levels::MAX_PEAK + 0.05, target - levels.lufs.unwrap_or(target));
            if (over <= 0.0 && short.abs() < 0.3) || attempt == MAX_ENCODINGS {
                return Ok(Mixed { target: Some(target), ..mixed });
            }
            (aim, ceiling) = (aim + short, ceiling - if over > 0.0 { over + 0.2 } else { 0.0 });
        }
        let notice = "The sound is too short or too faint to have a loudness, so it was left at its level.";
        Ok(Mixed { notice: Some(notice.into()), ..self.encode(master.play(0.0, ceiling)?, "anull")? })
    }
}
