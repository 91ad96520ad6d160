//! [`Options`]: what an export is asked for.

use motionbox_film::LOUDNESS;
use motionbox_model::{Code, Error, Format, FrameRate, Quality, Result, Size, Sound, VideoSpec};
use motionbox_page::Film;
use motionbox_sound::Score;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Options {
    pub format: Format,
    pub quality: Quality,
    pub sound: Sound,
    /// In LUFS. It and the rate stand in for the film's own.
    pub loudness: Option<f64>,
    pub rate: Option<FrameRate>,
    /// Whether a WebM or a MOV has alpha, and the page's background is cleared. By default it keeps what the film
    /// paints and has alpha elsewhere, unless the film is om's.
    pub transparent: Option<bool>,
    /// The part to render, in seconds.
    pub start: Option<f64>,
    pub end: Option<f64>,
    /// What the film is laid out at, in place of its own size, and the video's pixels along one of the layout's.
    pub size: Option<Size>,
    pub scale: Option<u32>,
    /// The samples of motion blur for each frame in which something moves.
    pub blur: Option<u32>,
    /// The most that the file may have, in millions of bytes.
    pub max_mb: Option<f64>,
    /// The time of the film that a poster shows. By default it is the middle of the video.
    pub poster_at: Option<f64>,
    /// How many browsers run at once. By default it follows the machine and the film.
    pub workers: Option<u32>,
    /// Whether the browser draws all footage, even where the engine could lay it in.
    pub browser_footage: bool,
}

pub(crate) fn no_sound() -> Error {
    Code::VerificationFailed.with(
        "sound is required, but nothing in the film is audible. Add an <audio> element, unmute a video, or export with audio optional.",
    )
}

impl Options {
    /// `whole` is all of the film, as an MP4.
    pub(crate) fn expected(&self, film: &Film<'_>, whole: VideoSpec) -> Result<VideoSpec> {
        let video = VideoSpec { format: self.format, has_alpha: film.is_transparent, ..whole };
        video.within(self.start, self.end).and_then(|video| self.poster_time(&video).map(|_| video))
    }

    /// In the video's own time.
    pub fn poster_time(&self, video: &VideoSpec) -> Result<f64> {
        let (rate, from) = (video.rate, video.rate.time_of(video.first));
        let Some(time) = self.poster_at else { return Ok(rate.time_of(video.frames / 2)) };
        let to = from + video.seconds();
        if !(from - 1e-6..=to + 1e-6).contains(&time) {
            return Err(Code::InvalidArgument.with(format!("the poster must be of a time from {from} to {to} s")));
        }
        Ok(rate.time_of(rate.frame_at(time).saturating_sub(video.first).min(video.frames - 1)))
    }

    pub(crate) fn lays_footage(&self) -> bool {
        self.format == Format::Mp4 && !self.browser_footage
    }

    pub(crate) fn wants_sound(&self) -> bool {
        self.sound != Sound::Silent && self.format != Format::Gif
    }

    /// Refuses, before any frame is rendered, a film that cannot have the sound that it should.
    pub(crate) fn check_score(&self, film: &Film<'_>, score: &Score) -> Result<()> {
        if score.lacks_soundtrack && self.wants_sound() {
            return Err(Code::RenderFailed.with(
                "the film has an om-score or om-cues, which only om can put in its soundtrack. Let om write assets/sound.wav and its <audio id=\"om-sound\">, or export with audio silent.",
            ));
        }
        // A script may yet make some.
        let is_silent = score.clips.is_empty() && !film.outline.has_scripts;
        if self.sound == Sound::Required && is_silent { Err(no_sound()) } else { Ok(()) }
    }

    /// The film as these options show it.
    pub fn applied<'a>(&self, film: &Film<'a>) -> Result<Film<'a>> {
        let (mut film, can_have_alpha) = (film.clone().resized(self.size, self.scale)?, self.format.can_have_alpha());
        film.clears_background = self.transparent == Some(true);
        if self.format == Format::Gif && self.sound == Sound::Required {
            return Err(Code::InvalidArgument.with("a GIF has no sound, so audio cannot be required"));
        } else if film.clears_background && !can_have_alpha {
            return Err(Code::InvalidArgument.with("only WebM and MOV, and a PNG sequence, can be transparent"));
        } else if self.max_mb.is_some_and(|limit| !(limit > 0.0 && self.format.can_shrink())) {
            return Err(
                Code::InvalidArgument.with("only an MP4 or a WebM can have a limit on its size, and one above 0")
            );
        }
        if self.loudness.is_some_and(|lufs| !LOUDNESS.contains(&lufs)) {
            let (least, most) = LOUDNESS.into_inner();
            return Err(Code::InvalidArgument.with(format!("the loudness must be from {least} to {most} LUFS")));
        }
        if self.blur.is_some_and(|samples| !(2..=64).contains(&samples)) {
            return Err(Code::InvalidArgument.with("motion blur takes from 2 to 64 samples"));
        }
        film.blur = self.blur;
        film.is_transparent = can_have_alpha && self.transparent.unwrap_or(!film.composition.dialect.rules().is_opaque);
        film.composition.rate = self.format.rate(film.composition.rate, self.rate)?;
        film.composition.duration.map(|seconds| self.expected(&film, film.composition.video(seconds))).transpose()?;
        Ok(film)
    }
}
