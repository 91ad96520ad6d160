//! The mix: a plain sum of the film's sound clips, placed to the sample and encoded as AAC.

use crate::ffmpeg::{self, Ffmpeg};
use crate::footage::open_media;
use crate::origin::local_path;
use crate::sound::{SAMPLE_RATE, Sample, Samples, peak};
use crate::{Audio, Code, Film, Program, Result, Run, probe};
use serde::Deserialize;
use std::collections::HashMap;
use std::path::Path;
use std::process::Stdio;

/// -1 dBFS, which leaves room for what AAC adds.
const CEILING: f32 = 0.891;
const BLOCK: usize = SAMPLE_RATE / 4;

/// The `SoundClip` of `media.js`.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SoundClip {
    url: String,
    start: f64,
    end: f64,
    from: f64,
    rate: f64,
    loops: bool,
    fade_in: f64,
    fade_out: f64,
    gains: Vec<(f64, f64)>,
}

impl SoundClip {
    fn gain_at(&self, time: f64) -> f32 {
        let next = self.gains.partition_point(|&(at, _)| at <= time);
        let level = match (next.checked_sub(1).map(|last| self.gains[last]), self.gains.get(next)) {
            (Some((from, a)), Some(&(to, b))) => a + (b - a) * (time - from) / (to - from),
            (Some((_, gain)), None) | (None, Some(&(_, gain))) => gain,
            (None, None) => 1.0,
        };
        let ramp = |distance: f64, length: f64| if length > 0.0 { (distance / length).clamp(0.0, 1.0) } else { 1.0 };
        (level * ramp(time - self.start, self.fade_in) * ramp(self.end - time, self.fade_out)) as f32
    }
}

/// A clip whose file has sound.
pub(crate) struct Track {
    clip: SoundClip,
    path: String,
    audio: Audio,
}

/// Leaves out the videos that have no sound.
pub(crate) fn tracks(run: &Run, film: &Film<'_>, clips: Vec<SoundClip>) -> Result<Vec<Track>> {
    let mut probed = HashMap::new();
    let mut tracks = Vec::new();
    for mut clip in clips {
        let path = local_path(&clip.url)?;
        if !probed.contains_key(&path) {
            probed.insert(path.clone(), probe(run, &open_media(film, &path)?, &path)?.audio);
        }
        // The page is the film's, so its numbers are not trusted.
        clip.rate = clip.rate.clamp(0.1, 10.0);
        tracks.extend(probed[&path].clone().map(|audio| Track { clip, path, audio }));
    }
    Ok(tracks)
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Mixed {
    /// Of what was encoded.
    pub peak: f32,
    /// How far the mix was turned down so as not to clip, in dB.
    pub lowered: Option<f32>,
}

pub(crate) fn mix(run: &Run, film: &Film<'_>, tracks: &[Track], seconds: f64, output: &Path) -> Result<Mixed> {
    let peak = encode(run, film, tracks, seconds, 1.0, output)?;
    if peak <= CEILING {
        return Ok(Mixed { peak, lowered: None });
    }
    let lowered = Some(20.0 * (peak / CEILING).log10());
    Ok(Mixed { peak: encode(run, film, tracks, seconds, CEILING / peak, output)?, lowered })
}

/// Returns the peak. A track is decoded only while it plays.
fn encode(run: &Run, film: &Film<'_>, tracks: &[Track], seconds: f64, gain: f32, output: &Path) -> Result<f32> {
    let mut command = ffmpeg::command(run, Program::Ffmpeg)?;
    command.args(["-f", "f32le", "-ar", "48000", "-ac", "2", "-i", "pipe:0", "-c:a", "aac", "-b:a", "192k"]);
    // The fast coder, which some FFmpeg releases default to, takes over 2 dB from a loud tone.
    command.args(["-aac_coder", "twoloop", "-f", "mp4"]).arg(output).stdin(Stdio::piped());
    let mut encoder = Ffmpeg::start(run, command, Code::EncoderFailed, "encoding the sound")?;
    let sample_at = |seconds: f64| (seconds * SAMPLE_RATE as f64).round() as usize;
    let mut voices: Vec<Voice<'_>> =
        tracks.iter().map(|track| Voice { track, decoder: None, has_ended: false }).collect();
    let (total, mut loudest) = (sample_at(seconds), 0.0);
    for first in (0..total).step_by(BLOCK) {
        let mut block: Vec<Sample> = vec![[0.0; 2]; BLOCK.min(total - first)];
        for voice in &mut voices {
            let clip = &voice.track.clip;
            let (start, end) = (sample_at(clip.start).max(first), sample_at(clip.end).min(first + block.len()));
            if start >= end {
                voice.decoder = None;
                continue;
            }
            for (position, [left, right]) in (start..end).zip(voice.take(run, film, end - start)?) {
                let gain = gain * clip.gain_at(position as f64 / SAMPLE_RATE as f64);
                block[position - first][0] += left * gain;
                block[position - first][1] += right * gain;
            }
        }
        loudest = peak(&block).max(loudest);
        encoder.write(&block.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())?;
    }
    encoder.finish().map(|()| loudest)
}

struct Voice<'a> {
    track: &'a Track,
    decoder: Option<Samples<'a>>,
    has_ended: bool,
}

impl<'a> Voice<'a> {
    /// The next `count` samples; fewer once the source has ended.
    fn take(&mut self, run: &'a Run, film: &Film<'_>, count: usize) -> Result<Vec<Sample>> {
        let Track { clip, path, audio } = self.track;
        let mut samples = Vec::new();
        while samples.len() < count && !self.has_ended {
            let (mut decoder, is_new) = match self.decoder.take() {
                Some(decoder) => (decoder, false),
                None => (Samples::decode(run, &open_media(film, path)?, path, audio, clip.from, clip.rate)?, true),
            };
            let more = decoder.read(count - samples.len())?;
            samples.extend(&more);
            if samples.len() == count {
                self.decoder = Some(decoder);
            } else {
                self.has_ended = !clip.loops || (is_new && more.is_empty());
            }
        }
        Ok(samples)
    }
}
