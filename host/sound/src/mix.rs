//! The mix: a plain sum of the film's sound clips, placed to the sample.

use crate::{Envelope, Score, SoundClip};
use ebur128::{EbuR128, Mode};
use motionbox_media::{Audio, Ffmpeg, MAX_RATE, MIN_RATE, Process, SAMPLE_RATE, Sample, Samples, Speed, start_sound};
use motionbox_model::{Result, VideoSpec};
use std::path::Path;

/// -1 dBFS, which leaves room for what AAC adds.
const CEILING: f32 = 0.891;
/// `alimiter` delays the sound by the 239 samples that it looks ahead. Before FFmpeg 5.1 it cannot undo that itself.
const LIMITER: &str = "apad=pad_len=239,alimiter=limit=0.98:level=0,atrim=start_sample=239,asetpts=N/SR/TB";
const BLOCK: usize = SAMPLE_RATE / 4;

/// The files that a score's URLs name.
pub trait Sources {
    /// None for a video without sound.
    fn audio(&self, url: &str) -> Result<Option<Audio>>;
    fn decode(&self, url: &str, audio: &Audio, from: f64, speed: Speed) -> Result<Samples<'_>>;
}

/// A clip whose file has sound.
struct Track {
    clip: SoundClip,
    audio: Audio,
}

#[derive(Debug, Clone)]
pub struct Mixed {
    /// Of what the encoder was given.
    pub peak: f32,
    pub envelope: Envelope,
    /// What was done about a mix that would have clipped.
    pub notice: Option<String>,
}

/// Encodes the sound of a video to `output`, unless no clip has any. A mix that would clip is turned down, or limited.
pub fn mix(
    ffmpeg: &Ffmpeg,
    sources: &dyn Sources,
    score: Score,
    expected: &VideoSpec,
    is_limited: bool,
    output: &Path,
) -> Result<Option<Mixed>> {
    let mut tracks = Vec::new();
    for mut clip in score.clips {
        // The page is the film's, so its numbers are not trusted.
        clip.speed.rate = clip.speed.rate.clamp(MIN_RATE, MAX_RATE);
        tracks.extend(sources.audio(&clip.url)?.map(|audio| Track { clip, audio }));
    }
    if tracks.is_empty() {
        return Ok(None);
    }
    let pass =
        |gain, filter| encode(sources, &tracks, expected, gain, start_sound(ffmpeg, expected.format, filter, output)?);
    if is_limited {
        let is_plain = matches!(&tracks[..], [Track { clip, .. }] if clip.start == 0.0 && clip.gain_at(0.0) <= 1.0);
        let mixed = pass(1.0, if is_plain { "anull" } else { LIMITER })?;
        let notice =
            (mixed.peak > 0.98 && !is_plain).then(|| "The mix would have clipped, so it was limited.".to_owned());
        return Ok(Some(Mixed { notice, ..mixed }));
    }
    let mixed = pass(1.0, "anull")?;
    if mixed.peak <= CEILING {
        return Ok(Some(mixed));
    }
    let decibels = 20.0 * (mixed.peak / CEILING).log10();
    let notice = format!("The mix peaked above -1 dBFS, so all of it was turned down by {decibels:.1} dB.");
    Ok(Some(Mixed { notice: Some(notice), ..pass(CEILING / mixed.peak, "anull")? }))
}

/// A track is decoded only while it plays.
fn encode(
    sources: &dyn Sources,
    tracks: &[Track],
    expected: &VideoSpec,
    gain: f32,
    mut encoder: Process<'_>,
) -> Result<Mixed> {
    let mut voices: Vec<Voice<'_>> = tracks
        .iter()
        .map(|track| Voice { track, decoder: None, from: track.clip.from, left: 0, has_ended: false })
        .collect();
    let [from, to] =
        [expected.first, expected.first + expected.frames].map(|frame| sample_at(expected.rate.time_of(frame)));
    let mut meter = EbuR128::new(2, SAMPLE_RATE as u32, Mode::TRUE_PEAK).expect("stereo at 48 kHz can be measured");
    let mut envelope = Envelope::default();
    // What comes before a range is mixed too and dropped, so the range has the very samples of the whole film.
    for first in (0..to).step_by(BLOCK) {
        let mut block: Vec<Sample> = vec![[0.0; 2]; BLOCK.min(to - first)];
        for voice in &mut voices {
            let clip = &voice.track.clip;
            let (start, end) = (sample_at(clip.start).max(first), sample_at(clip.end).min(first + block.len()));
            if start >= end || sample_at(clip.end) <= from {
                voice.decoder = None;
                continue;
            }
            for (position, [left, right]) in (start..end).zip(voice.take(sources, end - start)?) {
                let gain = gain * clip.gain_at(position as f64 / SAMPLE_RATE as f64);
                block[position - first][0] += left * gain;
                block[position - first][1] += right * gain;
            }
        }
        let block = &block[from.saturating_sub(first).min(block.len())..];
        meter.add_frames_f32(block.as_flattened()).expect("the samples come in pairs");
        envelope.add(block);
        encoder.write(&block.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())?;
    }
    let peak = (0..2).filter_map(|channel| meter.true_peak(channel).ok()).fold(0.0, f64::max) as f32;
    encoder.finish().map(|()| Mixed { peak, envelope, notice: None })
}

struct Voice<'a> {
    track: &'a Track,
    decoder: Option<Samples<'a>>,
    /// Where the next decoder begins, and how many samples the present one may yet give.
    from: f64,
    left: usize,
    has_ended: bool,
}

fn sample_at(seconds: f64) -> usize {
    (seconds * SAMPLE_RATE as f64).round() as usize
}

impl<'a> Voice<'a> {
    /// The next `count` samples; fewer once the source has ended.
    fn take(&mut self, sources: &'a dyn Sources, count: usize) -> Result<Vec<Sample>> {
        let Track { clip, audio } = self.track;
        // AAC decodes to whole blocks, and that padding would make each round of a loop later than the last.
        let length = audio.duration.filter(|_| clip.loops && !audio.is_bare_stream);
        let round = |from: f64| {
            length.map_or(usize::MAX, |length| sample_at((audio.start + length - from).max(0.0) / clip.speed.rate))
        };
        let mut samples = Vec::new();
        while samples.len() < count && !self.has_ended {
            let (mut decoder, is_new_round) = match self.decoder.take() {
                Some(decoder) => (decoder, false),
                None => {
                    let from = std::mem::replace(&mut self.from, clip.loop_from);
                    self.left = round(from);
                    let decoder = sources.decode(&clip.url, audio, from, clip.speed)?;
                    (decoder, from == clip.loop_from)
                }
            };
            let more = decoder.read((count - samples.len()).min(self.left))?;
            self.left -= more.len();
            samples.extend(&more);
            if samples.len() == count {
                self.decoder = Some(decoder);
            } else {
                self.has_ended = !clip.loops || (is_new_round && more.is_empty());
            }
        }
        Ok(samples)
    }
}
