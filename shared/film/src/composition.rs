//! [`Composition`]: what a film's root declares.

use crate::Dialect;
use crate::markup::Element;
use crate::place::Place;
use motionbox_model::{Finding, Format, FrameRate, MAX_SIDE, Result, Size, VideoSpec};

/// The longest film, in seconds.
pub const MAX_SECONDS: f64 = 3600.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Composition {
    pub dialect: Dialect,
    /// What it is laid out at.
    pub width: u32,
    pub height: u32,
    /// What it was written for.
    pub own_size: Size,
    /// The video's pixels along one of the layout's.
    pub scale: u32,
    pub rate: FrameRate,
    /// In seconds. Without one, the page's animations and media decide the length.
    pub duration: Option<f64>,
}

pub(crate) fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite())
}

/// A timing attribute's value, such as `2`, `0.5s`, `500ms` or `1:02.5`. `readTime` of the page runtime agrees.
pub(crate) fn seconds(text: &str) -> Option<f64> {
    let text = text.trim().to_ascii_lowercase();
    let Some((before, last)) = text.rsplit_once(':') else {
        let milliseconds = text.strip_suffix("ms").map(|count| Some(number(count)? / 1000.0));
        return milliseconds.unwrap_or_else(|| number(text.strip_suffix('s').unwrap_or(&text)));
    };
    let digits = |part: &str| number(part).filter(|_| part.bytes().all(|digit| digit.is_ascii_digit()));
    let (hours, minutes) = before.split_once(':').unwrap_or(("0", before));
    let (whole, fraction) = last.split_once('.').unwrap_or((last, "0"));
    digits(fraction).and(digits(whole)).filter(|count| whole.len() == 2 && *count < 60.0)?;
    Some(3600.0 * digits(hours)? + 60.0 * digits(minutes)? + number(last)?)
}

impl Composition {
    /// Reads the root's attributes. One that is wrong gives a finding, and its default takes its place.
    pub(crate) fn read(root: &Element, dialect: Dialect, place: Place<'_>, findings: &mut Vec<Finding>) -> Self {
        let (width, height) = dialect.rules().default_size;
        let width = side(root, "data-width", width, place, findings);
        let height = side(root, "data-height", height, place, findings);
        let rate = root.attribute("data-fps").map_or(Ok(FrameRate::default()), str::parse).unwrap_or_else(|problem| {
            findings.push(place.error("invalid_frame_rate", problem, "Correct data-fps, or remove it for 30."));
            FrameRate::default()
        });
        let duration = root.attribute("data-duration").and_then(seconds).filter(|&length| length > 0.0);
        if let Some(length) = duration.filter(|&length| length > MAX_SECONDS) {
            let message = format!("the film lasts {length} s, and the limit is {MAX_SECONDS} s");
            findings.push(place.error("film_too_long", message, "Lower data-duration; it is in seconds."));
        }
        Self { dialect, width, height, own_size: Size { width, height }, scale: 1, rate, duration }
    }

    /// Laid out at another size, or drawn at another scale.
    pub fn resized(self, size: Option<Size>, scale: Option<u32>) -> Result<Self> {
        let (size @ Size { width, height }, scale) = (size.unwrap_or(self.own_size), scale.unwrap_or(1));
        size.scaled(scale).map(|_| Self { width, height, scale, ..self })
    }

    /// The width and the height of a frame.
    pub fn pixels(&self) -> (u32, u32) {
        (self.width * self.scale, self.height * self.scale)
    }

    /// The whole of a film of this length, as an MP4.
    pub fn video(&self, seconds: f64) -> VideoSpec {
        let ((width, height), rate) = (self.pixels(), self.rate);
        let (width, height) = (width.next_multiple_of(2), height.next_multiple_of(2));
        let nearest = ((seconds * rate.per_second()).round() as u32).max(1);
        let frames = if self.dialect.rules().rounds_length { nearest } else { rate.frames_in(seconds) };
        VideoSpec { width, height, rate, first: 0, frames, format: Format::Mp4, has_alpha: false }
    }
}

fn side(root: &Element, name: &str, default: u32, place: Place<'_>, findings: &mut Vec<Finding>) -> u32 {
    let fix = r#"Give the root its size in whole pixels, such as data-width="1920" data-height="1080"."#;
    let Some(text) = root.attribute(name) else {
        let message = format!("the root has no {name}, so it is {default}");
        findings.push(place.warning("root_missing_dimensions", message, fix));
        return default;
    };
    let Some(pixels) = text.trim().trim_end_matches("px").parse().ok().filter(|side| (2..=MAX_SIDE).contains(side))
    else {
        let message = format!("{name}={text:?} is not a whole number from 2 to {MAX_SIDE}");
        findings.push(place.error("root_invalid_dimensions", message, fix));
        return default;
    };
    if pixels % 2 == 1 {
        let message = format!("{name} is odd, so the video is padded to {} by repeating its edge", pixels + 1);
        findings.push(place.warning("root_odd_dimensions", message, "Use an even size."));
    }
    pixels
}
