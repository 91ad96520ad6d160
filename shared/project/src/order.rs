//! [`Order`]: the choices of an export.

use motionbox_model::{Format, Quality, Size, Sound, SubtitleFormat, Tally};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Order {
    pub entry: String,
    pub audio: Sound,
    pub quality: Quality,
    #[serde(default)]
    pub format: Format,
    /// In LUFS.
    pub loudness: Option<f64>,
    pub captions: Option<SubtitleFormat>,
    pub transparent: Option<bool>,
    /// In place of the film's own, such as `30000/1001`.
    pub fps: Option<String>,
    #[serde(default)]
    pub range: Range,
    #[serde(default)]
    pub variables: serde_json::Map<String, serde_json::Value>,
    pub size: Option<Size>,
    pub scale: Option<u32>,
    /// The samples of motion blur.
    pub blur: Option<u32>,
    #[serde(rename = "maxMb")]
    pub max_mb: Option<f64>,
    /// The time of the film that a poster shows, if one is wanted.
    pub poster: Option<f64>,
    /// Where a copy is wanted, as the request said it.
    #[serde(rename = "outputPath")]
    pub output_path: Option<String>,
    /// For a job of many videos, as it was checked.
    pub batch: Option<Tally>,
    /// None if the entry file has no root.
    pub expected: Option<Expected>,
}

/// A part of the film, in seconds.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Range {
    /// Default 0.
    #[schemars(range(min = 0))]
    pub start: Option<f64>,
    /// The video ends just before it. Default the film's end.
    #[schemars(range(min = 0))]
    pub end: Option<f64>,
}

/// The video that the job must produce.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Expected {
    pub width: u32,
    pub height: u32,
    pub fps: f64,
    /// In seconds. Null until the page has loaded, if the root declares no length.
    pub duration: Option<f64>,
    pub frames: Option<u32>,
    pub audio: Sound,
}
