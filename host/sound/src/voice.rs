//! One clip's file as a stream: trimmed, looped, and at its speed.

use crate::grains::{Grains, HOP};
use crate::line::{Line, sample_at, seconds};
use crate::score::SoundClip;
use crate::stream::Stream;
use motionbox_media::{Audio, MAX_RATE, MIN_RATE, Sample, Samples, Speed};
use motionbox_model::Result;

/// The files that a score's URLs name.
pub trait Sources {
    /// None for a video without sound.
    fn audio(&self, url: &str) -> Result<Option<Audio>>;
    fn decode(&self, url: &str, audio: &Audio, from: f64, speed: Speed) -> Result<Samples<'_>>;
}

pub(crate) fn voice<'a>(sources: &'a dyn Sources, clip: &'a SoundClip, audio: &'a Audio) -> Stream<'a> {
    // The page is the film's, so its numbers are not trusted.
    let speed = Speed { rate: clip.speed.rate.clamp(MIN_RATE, MAX_RATE), ..clip.speed };
    let speed = if clip.ramp.is_some() { Speed::NORMAL } else { speed };
    let mut reader = Reader { sources, clip, audio, speed, decoder: None, from: clip.from, left: 0, has_ended: false };
    let plain: Stream<'a> = Box::new(move |count| reader.take(count));
    let mut input = match &clip.ramp {
        Some(ramp) => ramped(plain, ramp, clip.start),
        None => plain,
    };
    let mut left = sample_at(clip.end).saturating_sub(sample_at(clip.start));
    Box::new(move |count| {
        let mut block = input(count.min(left))?;
        left -= block.len();
        block.resize(count, [0.0; 2]);
        Ok(block)
    })
}

/// Plays a stream at a speed that changes, and keeps its pitch.
fn ramped<'a>(mut input: Stream<'a>, ramp: &'a Line, start: f64) -> Stream<'a> {
    let (mut grains, mut ready, mut made, mut reached) = (Grains::new(1.0), Vec::new(), 0, 0.0);
    Box::new(move |count| {
        while ready.len() < count {
            reached += HOP as f64 * ramp.at(start + seconds(made + HOP / 2)).clamp(MIN_RATE, MAX_RATE);
            grains.add(&input(grains.lacks(reached))?);
            ready.extend(grains.hop(reached));
            made += HOP;
        }
        Ok(ready.drain(..count).collect())
    })
}

struct Reader<'a> {
    sources: &'a dyn Sources,
    clip: &'a SoundClip,
    audio: &'a Audio,
    speed: Speed,
    decoder: Option<Samples<'a>>,
    /// Where the next decoder begins, and how many samples the present one may yet give.
    from: f64,
    left: usize,
    has_ended: bool,
}

impl Reader<'_> {
    fn take(&mut self, count: usize) -> Result<Vec<Sample>> {
        let Self { sources, clip, audio, speed, .. } = *self;
        // AAC decodes to whole blocks, and that padding would make each round of a loop later than the last.
        let length = audio.duration.filter(|_| clip.loops && !audio.is_bare_stream);
        let round = |from: f64| {
            length.map_or(usize::MAX, |length| sample_at((audio.start + length - from).max(0.0) / speed.rate))
        };
        let mut samples = Vec::new();
        while samples.len() < count && !self.has_ended {
            let (mut decoder, is_new_round) = match self.decoder.take() {
                Some(decoder) => (decoder, false),
                None => {
                    let from = std::mem::replace(&mut self.from, clip.loop_from);
                    self.left = round(from);
                    (sources.decode(&clip.url, audio, from, speed)?, from == clip.loop_from)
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
        samples.resize(count, [0.0; 2]);
        Ok(samples)
    }
}
