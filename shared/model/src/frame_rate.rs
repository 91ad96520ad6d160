//! [`FrameRate`]: an exact ratio, and the frames that it makes of a length.

use std::fmt;
use std::str::FromStr;

/// Frames per second, from 1 to 240, in lowest terms.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct FrameRate {
    pub num: u32,
    pub den: u32,
}

impl Default for FrameRate {
    fn default() -> Self {
        Self { num: 30, den: 1 }
    }
}

impl FrameRate {
    pub fn per_second(self) -> f64 {
        f64::from(self.num) / f64::from(self.den)
    }

    /// Every `count`th frame. The result is at least 1.
    pub fn divided(self, count: u32) -> Self {
        format!("{}/{}", self.num, self.den * count).parse().unwrap_or(Self { num: 1, den: 1 })
    }

    /// The time, in seconds, that a frame shows.
    pub fn time_of(self, frame: u32) -> f64 {
        f64::from(frame) * f64::from(self.den) / f64::from(self.num)
    }

    /// The frame that is on screen at a time.
    pub fn frame_at(self, seconds: f64) -> u32 {
        (seconds * self.per_second() + 1e-9).floor() as u32
    }

    /// How many frames cover a length. A thousandth of a frame is taken for rounding error.
    pub fn frames_in(self, seconds: f64) -> u32 {
        ((seconds * self.per_second() - 0.001).ceil() as u32).max(1)
    }
}

impl FromStr for FrameRate {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let ratio = match text.split_once('/') {
            Some((num, den)) => num.trim().parse::<u32>().ok().zip(den.trim().parse::<u32>().ok()),
            None => text.trim().parse::<f64>().ok().map(|rate| ((rate * 1000.0).round() as u32, 1000)),
        };
        let in_range =
            |&(num, den): &(u32, u32)| num <= 1_000_000 && (1.0..=240.0).contains(&(f64::from(num) / f64::from(den)));
        let Some((num, den)) = ratio.filter(in_range) else {
            return Err(format!("{text:?} is not a frame rate from 1 to 240, such as 30 or 30000/1001"));
        };
        let (mut divisor, mut rest) = (num, den);
        while rest != 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        Ok(Self { num: num / divisor, den: den / divisor })
    }
}

impl fmt::Display for FrameRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.den == 1 { write!(f, "{}", self.num) } else { write!(f, "{}/{}", self.num, self.den) }
    }
}
