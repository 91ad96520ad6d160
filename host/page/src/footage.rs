//! [`Footage`]: the stills of a film's videos, each clip decoded once and streamed.

use crate::prepared::{Prepared, media_name};
use motionbox_media::{Form, MediaInfo, Playback, SAMPLE_RATE, Speed, StillDecoder, Video};
use motionbox_model::{Code, Result};
use motionbox_picture::Frame;
use motionbox_sound::{Sources, find_beats};
use std::collections::{BTreeSet, HashMap, HashSet};

/// Up to this many frames ahead, decoding on is cheaper than seeking.
const MAX_SKIP: f64 = 45.0;
/// The most videos that one frame may show.
const MAX_DECODERS: usize = 64;

pub(crate) struct Footage<'a> {
    film: &'a Prepared<'a>,
    probed: HashMap<String, MediaInfo>,
    decoders: HashMap<u32, Decoder<'a>>,
    /// The URLs of files that failed after a seek.
    unseekable: HashSet<String>,
    pub notices: BTreeSet<String>,
    /// Whether a still was given since this was last cleared.
    pub has_given_stills: bool,
}

/// The last source frame at or before `at`, for a clip that plays at `rate`.
#[derive(Clone, Copy)]
pub(crate) struct Shot<'a> {
    pub clip: u32,
    pub url: &'a str,
    pub at: f64,
    pub rate: f64,
}

/// Gives one still for each film frame, from a source time on.
struct Decoder<'a> {
    stills: StillDecoder<'a>,
    /// The URL and the rate, and what it gives.
    source: (String, f64, Form),
    /// The last that it gave, as planes or as a file with its content type.
    picture: Frame,
    file: (&'static str, Vec<u8>),
    from: f64,
    taken: u32,
    is_in_use: bool,
}

/// An even size: the video's, halved as often as it can be with `spare` times the pixels that are needed along a side.
fn halved(video: &Video, spare: f64) -> (u32, u32) {
    let side = |own: u32| own.div_ceil(1 << (spare * 1.001).log2().clamp(0.0, 4.0) as u32).next_multiple_of(2);
    (side(video.width), side(video.height))
}

impl<'a> Footage<'a> {
    pub fn new(film: &'a Prepared<'a>) -> Self {
        let (probed, decoders, unseekable, notices, has_given_stills) = Default::default();
        Self { film, probed, decoders, unseekable, notices, has_given_stills }
    }

    /// What a video or an audio element plays. It has a length, and a picture if it is a video.
    pub fn info(&mut self, url: &str, is_video: bool) -> Result<&MediaInfo> {
        let name = media_name(url);
        if !self.probed.contains_key(url) {
            self.probed.insert(url.to_owned(), self.film.media_info(url)?);
        }
        let info = &self.probed[url];
        let problem = match &info.video {
            None if is_video => "has no picture; play it with <audio>",
            _ if !is_video && info.audio.is_none() => "has no sound",
            _ if info.duration.is_some_and(|length| length > 0.0) => return Ok(info),
            _ => "has no length; show a picture with <img>",
        };
        Err(Code::MediaUnreadable.with(format!("{name} {problem}")))
    }

    /// As a file, with its content type. The page shows no more than a `share` of the pixels along each side.
    pub fn still(&mut self, shot: Shot<'_>, share: f64) -> Result<(&'static str, Vec<u8>)> {
        self.has_given_stills = true;
        let spare = 1.0 / (share * f64::from(self.film.composition.scale));
        let video = self.info(shot.url, true)?.video.as_ref().expect("it was asked for as a video");
        let (width, height) = halved(video, spare);
        let form = if width < video.width && !video.has_alpha { Form::SmallFile(width, height) } else { Form::File };
        Ok(self.reach(shot, form)?.file.clone())
    }

    /// As planes that are no smaller than they are `shown`, unless the video is.
    pub fn picture(&mut self, shot: Shot<'_>, shown: (f64, f64)) -> Result<&Frame> {
        let video = self.info(shot.url, true)?.video.as_ref().expect("it was asked for as a video");
        let (width, height) = halved(video, (f64::from(video.width) / shown.0).min(f64::from(video.height) / shown.1));
        Ok(&self.reach(shot, Form::Planes(width, height))?.picture)
    }

    fn reach(&mut self, shot: Shot<'_>, form: Form) -> Result<&Decoder<'a>> {
        let decoder = match self.decode(shot, form) {
            // Some files say only at their start how they are to be decoded, as old releases of x264 do.
            Err(error) if error.code == Code::MediaUnreadable && self.unseekable.insert(shot.url.to_owned()) => {
                self.decode(shot, form)
            }
            other => other,
        }?;
        Ok(self.decoders.entry(shot.clip).insert_entry(decoder).into_mut())
    }

    fn decode(&mut self, Shot { clip, url, at, rate }: Shot<'_>, form: Form) -> Result<Decoder<'a>> {
        let info = self.info(url, true)?.clone();
        let video = info.video.as_ref().expect("it was asked for as a video");
        if video.is_hdr() {
            self.notices.insert(format!("{} is HDR, and was tone-mapped to SDR.", media_name(url)));
        }
        let step = rate / self.film.composition.rate.per_second();
        let source = (url.to_owned(), rate, form);
        let continued = self.decoders.remove(&clip).filter(|decoder| decoder.source == source).and_then(|decoder| {
            let ahead = (at - decoder.from) / step + 1.0 - f64::from(decoder.taken);
            let is_on_grid = (ahead - ahead.round()).abs() < 1e-4;
            (is_on_grid && (0.0..=MAX_SKIP).contains(&ahead.round())).then_some((decoder, ahead.round() as u32))
        });
        let (mut decoder, ahead) = match continued {
            Some(found) => found,
            None if self.decoders.len() >= MAX_DECODERS => {
                return Err(Code::RenderFailed.with(format!("a frame shows more than {MAX_DECODERS} videos")));
            }
            None => {
                let (composition, file) = (self.film.composition, self.film.open_media(url)?);
                let playback = Playback {
                    from: at,
                    speed: rate,
                    rate: composition.rate,
                    slack: composition.dialect.rules().footage_slack,
                    may_seek: !self.unseekable.contains(url),
                    form,
                };
                let stills = StillDecoder::start(&self.film.tools.ffmpeg, &file, &media_name(url), &info, playback)?;
                let (width, height) = if let Form::Planes(width, height) = form { (width, height) } else { (0, 0) };
                let (picture, file) = (Frame::planar(width as usize, height as usize), Default::default());
                (Decoder { stills, source, picture, file, from: at, taken: 0, is_in_use: true }, 1)
            }
        };
        for _ in 0..ahead {
            match form {
                Form::Planes(..) => decoder.stills.fill(&mut decoder.picture.bytes)?,
                _ => decoder.file = decoder.stills.read()?,
            }
        }
        Ok(Decoder { taken: decoder.taken + ahead, is_in_use: true, ..decoder })
    }

    /// So many seconds of a file's sound, as pairs of little-endian floats. A file without sound gives none.
    pub fn samples(&self, url: &str, from: f64, speed: Speed, seconds: f64) -> Result<Vec<u8>> {
        let Some(audio) = Sources::audio(self.film, url)? else { return Ok(Vec::new()) };
        let mut decoder = self.film.decode(url, &audio, from, speed)?;
        let samples = decoder.read((seconds * SAMPLE_RATE as f64).round() as usize)?;
        Ok(samples.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    /// In the file's seconds. Sound without a steady pulse has none.
    pub fn beats(&self, url: &str) -> Result<Vec<f64>> {
        let Some(audio) = Sources::audio(self.film, url)? else { return Ok(Vec::new()) };
        let found = find_beats(&self.film.tools.ffmpeg, &self.film.open_media(url)?, &media_name(url), &audio)?;
        Ok(found.map(|beats| beats.times).unwrap_or_default())
    }

    pub fn has_video(&self) -> bool {
        self.probed.values().any(|info| info.video.is_some())
    }

    /// Stops the decoders that this frame did not use, so memory does not grow with the number of cuts.
    pub fn end_frame(&mut self) {
        self.decoders.retain(|_, decoder| std::mem::take(&mut decoder.is_in_use));
    }
}
