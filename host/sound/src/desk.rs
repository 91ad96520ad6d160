//! [`Desk`]: a score's clips, groups and master, wired into one stream.

use crate::duck::{ducking, speech_in};
use crate::effects::Chain;
use crate::line::{Line, sample_at, seconds};
use crate::score::{Score, SoundClip, Strip};
use crate::stream::{Part, Stream, scaled, sum};
use crate::voice::{Sources, voice};
use motionbox_media::{Audio, SAMPLE_RATE};
use motionbox_model::Result;

/// For how long an effect is heard after its clip.
const TAIL: usize = 5 * SAMPLE_RATE;

struct Channel<'a> {
    strip: &'a Strip,
    chain: Chain<'a>,
    duck: Line,
}

impl<'a> Channel<'a> {
    fn of(strip: &'a Strip) -> Result<Self> {
        Ok(Self { strip, chain: Chain::of(strip)?, duck: Line::default() })
    }

    fn apply<'b>(&'b self, input: Stream<'b>, time: f64) -> Stream<'b> {
        let shaped = self.chain.apply(scaled(input, time, vec![&self.strip.volume]), time);
        scaled(shaped, time, self.strip.gains.iter().chain([&self.duck]).collect())
    }
}

/// A clip whose file has sound.
struct Track<'a> {
    clip: &'a SoundClip,
    audio: Audio,
    channel: Channel<'a>,
}

pub(crate) struct Desk<'a> {
    sources: &'a dyn Sources,
    tracks: Vec<Track<'a>>,
    groups: Vec<Channel<'a>>,
    master: Channel<'a>,
}

impl<'a> Desk<'a> {
    /// None if no clip has sound. `length` is the samples that will be read.
    pub fn new(sources: &'a dyn Sources, score: &'a Score, length: usize) -> Result<Option<Self>> {
        let mut tracks = Vec::new();
        for clip in &score.clips {
            let channel = Channel::of(&clip.strip)?;
            tracks.extend(sources.audio(&clip.url)?.map(|audio| Track { clip, audio, channel }));
        }
        let groups = score.groups.iter().map(Channel::of).collect::<Result<_>>()?;
        let mut desk = Self { sources, tracks, groups, master: Channel::of(&score.master)? };
        if desk.channels().any(|channel| channel.strip.duck.is_some_and(|decibels| decibels > 0.0)) {
            let speaks = |track: &Track<'_>| {
                let group = track.clip.group.and_then(|at| score.groups.get(at));
                track.clip.strip.duck.is_none() && group.is_none_or(|group| group.duck.is_none())
            };
            // Speech that is about to begin is already given way to.
            let speech = speech_in(desk.sum_of(&speaks), length + SAMPLE_RATE)?;
            for channel in desk.channels() {
                channel.duck = channel.strip.duck.map(|decibels| ducking(&speech, decibels)).unwrap_or_default();
            }
        }
        Ok((!desk.tracks.is_empty()).then_some(desk))
    }

    fn channels(&mut self) -> impl Iterator<Item = &mut Channel<'a>> {
        self.tracks.iter_mut().map(|track| &mut track.channel).chain(&mut self.groups)
    }

    /// Whether it is one clip from the film's start that nothing makes louder.
    pub fn is_plain(&self) -> bool {
        let is_quiet = |Track { clip, channel, .. }: &Track<'_>| {
            let gain: f64 = clip.strip.gains.iter().chain([&clip.strip.volume]).map(|line| line.at(0.0)).product();
            clip.start == 0.0 && gain <= 1.0 && channel.chain.is_empty() && clip.group.is_none()
        };
        matches!(&self.tracks[..], [track] if is_quiet(track)) && self.master.chain.is_empty()
    }

    fn sum_of(&self, is_wanted: &dyn Fn(&Track<'_>) -> bool) -> Stream<'_> {
        let mut members: Vec<Vec<&Track<'a>>> = vec![Vec::new(); self.groups.len() + 1];
        for track in self.tracks.iter().filter(|track| is_wanted(track)) {
            members[track.clip.group.unwrap_or(usize::MAX).min(self.groups.len())].push(track);
        }
        let loose = members.pop().unwrap_or_default();
        let groups = self.groups.iter().zip(members).map(|(group, members)| {
            let open = move || group.apply(sum(members.iter().map(|track| self.part(track)).collect()), 0.0);
            Part { span: 0..usize::MAX, open: Box::new(open) }
        });
        sum(loose.into_iter().map(|track| self.part(track)).chain(groups).collect())
    }

    fn part<'b>(&'b self, Track { clip, audio, channel }: &'b Track<'a>) -> Part<'b> {
        let (start, tail) = (sample_at(clip.start), if channel.chain.is_empty() { 0 } else { TAIL });
        let open = move || channel.apply(voice(self.sources, clip, audio), seconds(start));
        Part { span: start..sample_at(clip.end).saturating_add(tail), open: Box::new(open) }
    }

    /// From the film's start, though only what comes after `from` samples need be right.
    pub fn play(&self, from: usize) -> Stream<'_> {
        let remembers = self.groups.iter().chain([&self.master]).any(|channel| !channel.chain.is_empty());
        let is_heard = |track: &Track<'_>| remembers || sample_at(track.clip.end).saturating_add(TAIL) > from;
        self.master.apply(self.sum_of(&is_heard), 0.0)
    }
}
