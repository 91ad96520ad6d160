//! [`Score`]: a film's sound as plain data, which its page reports. Times are the film's seconds.

use crate::line::Line;
use motionbox_media::Speed;
use motionbox_model::Subtitle;
use serde::Deserialize;
use std::collections::HashMap;

/// What is done to a clip, a group or the whole mix, in this order. The `Strip` of `strip.js`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Strip {
    pub volume: Line,
    /// The text of `data-fx-chain`.
    pub chain: Option<String>,
    /// Those that move the chain, by their targets.
    pub lanes: HashMap<String, Line>,
    /// They multiply.
    pub gains: Vec<Line>,
    /// By how many dB it gives way to speech. What has any such number is no speech itself.
    pub duck: Option<f32>,
}

/// The `SoundClip` of `media-clip.js`.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SoundClip {
    pub(crate) url: String,
    pub(crate) start: f64,
    pub(crate) end: f64,
    pub(crate) from: f64,
    #[serde(flatten)]
    pub(crate) speed: Speed,
    /// Its speed, if that changes.
    pub(crate) ramp: Option<Line>,
    pub(crate) loops: bool,
    /// Where in the file each round after the first begins.
    pub(crate) loop_from: f64,
    #[serde(default)]
    pub(crate) strip: Strip,
    /// Its place among the score's groups.
    pub(crate) group: Option<usize>,
}

/// What `Film.sound` of `film.js` gives.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub clips: Vec<SoundClip>,
    pub(crate) groups: Vec<Strip>,
    pub(crate) master: Strip,
    /// The level that the mix is to have, in LUFS.
    pub loudness: Option<f64>,
    /// Its captions, as they were shown.
    pub subtitles: Vec<Subtitle>,
    /// An om film has a written score or a narration, and om has made no soundtrack of it.
    pub lacks_soundtrack: bool,
}
