//! [`Size`]: what a film is laid out at, in CSS pixels.

use crate::{Code, Result};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// The longest side of a film, and of its video, in pixels.
pub const MAX_SIDE: u32 = 7680;
const MAX_SCALE: u32 = 4;

/// It is written `1080x1920`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Size {
    pub width: u32,
    pub height: u32,
}

impl Size {
    /// Its pixels when it is drawn at a scale.
    pub fn scaled(self, scale: u32) -> Result<Self> {
        if !(1..=MAX_SCALE).contains(&scale) {
            return Err(Code::InvalidArgument.with(format!("the scale must be a whole number from 1 to {MAX_SCALE}")));
        }
        let scaled = Self { width: self.width * scale, height: self.height * scale };
        let fits = scaled.width.max(scaled.height) <= MAX_SIDE;
        let refusal = || format!("{self} at scale {scale} is {scaled}, and a side has at most {MAX_SIDE} pixels");
        fits.then_some(scaled).ok_or_else(|| Code::InvalidArgument.with(refusal()))
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let side = |text: &str| text.trim().parse().ok().filter(|side| (2..=MAX_SIDE).contains(side));
        let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
        let refusal = || format!("{text:?} is not a size such as 1080x1920, with sides of 2 to {MAX_SIDE} pixels");
        sides.map(|(width, height)| Self { width, height }).ok_or_else(refusal)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

impl TryFrom<String> for Size {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        text.parse()
    }
}

impl From<Size> for String {
    fn from(size: Size) -> Self {
        size.to_string()
    }
}
