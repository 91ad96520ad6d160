//! [`Report`]: the parts of FFprobe's JSON that are read. It leaves out what it does not know.

use serde::Deserialize;
use std::collections::HashMap;

/// FFprobe writes most numbers as strings, and some as ratios.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Number(pub Option<f64>);

impl From<String> for Number {
    fn from(text: String) -> Self {
        let (num, den) = text.split_once(['/', ':']).unwrap_or((&text, "1"));
        let ratio = num.parse::<f64>().ok().zip(den.parse::<f64>().ok()).map(|(num, den)| num / den);
        Self(ratio.filter(|number| number.is_finite()))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Report {
    pub format: Container,
    pub streams: Vec<Stream>,
    pub frames: Vec<Frame>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Container {
    pub format_name: Option<String>,
    pub start_time: Number,
    pub duration: Number,
    pub tags: HashMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Stream {
    pub index: u32,
    pub width: u32,
    pub height: u32,
    pub channels: u32,
    pub codec_type: String,
    pub field_order: String,
    pub codec_name: Option<String>,
    pub pix_fmt: Option<String>,
    pub color_space: Option<String>,
    pub color_primaries: Option<String>,
    pub color_transfer: Option<String>,
    pub color_range: Option<String>,
    pub start_time: Number,
    pub duration: Number,
    pub nb_frames: Number,
    pub sample_rate: Number,
    pub sample_aspect_ratio: Number,
    pub avg_frame_rate: Number,
    pub r_frame_rate: Number,
    pub has_b_frames: Option<u32>,
    pub disposition: Disposition,
    pub side_data_list: Vec<SideData>,
    pub tags: HashMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Disposition {
    pub default: u8,
    pub attached_pic: u8,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Frame {
    pub side_data_list: Vec<SideData>,
    pub tags: HashMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct SideData {
    pub rotation: Option<f64>,
    /// Three rows, each a label and three numbers.
    pub displaymatrix: String,
}

impl SideData {
    pub fn is_mirrored(&self) -> bool {
        let numbers: Vec<f64> = self.displaymatrix.split_whitespace().filter_map(|word| word.parse().ok()).collect();
        matches!(numbers[..], [a, b, _, c, d, ..] if a * d < b * c)
    }
}
