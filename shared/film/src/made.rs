//! The sounds that a film can ask for by name.

use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer, value};
use std::ops::RangeInclusive;

/// The most characters that one clip of narration may have.
pub const MAX_SAID: usize = 2000;
/// The values of `data-speed`, and of `data-bpm`.
pub const SPEEDS: RangeInclusive<f64> = 0.5..=2.0;
pub const TEMPOS: RangeInclusive<f64> = 40.0..=200.0;

/// A value of `data-sfx`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sfx {
    Whoosh,
    Swipe,
    Riser,
    Drop,
    Impact,
    Boom,
    Pop,
    Click,
    Tick,
    Typing,
    Shutter,
    Ding,
    Chime,
    Notify,
    Success,
    Error,
    Coin,
    Sparkle,
    Glitch,
    Heartbeat,
}

/// A value of `data-music`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mood {
    Calm,
    Upbeat,
    Inspiring,
    Playful,
    Tech,
    Tense,
}

/// The error lists the names that there are.
pub fn named<T: DeserializeOwned>(name: &str) -> Result<T, String> {
    let unknown = |error: value::Error| error.to_string().replace("unknown variant", "there is no").replace('`', "");
    T::deserialize(name.trim().to_lowercase().into_deserializer()).map_err(unknown)
}
