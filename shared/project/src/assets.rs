//! [`Assets`]: the index of every media file that was ever imported into a project.

use crate::{Batch, Blob, Host, Manifest, Project, record};
use motionbox_model::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Asset {
    pub asset_id: String,
    /// Project-relative. Use it as the src.
    pub path: String,
    pub mime_type: String,
    pub bytes: u64,
    pub sha256: String,
    pub specs: Specs,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Specs {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fps: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub video_codec: Option<String>,
    pub has_audio: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audio_codec: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample_rate: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channels: Option<u32>,
    /// EBU R 128, as it would play in a film.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loudness_lufs: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peak_dbfs: Option<f64>,
    /// The stretches that are not silent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sound_spans: Option<Vec<Span>>,
    /// Of music with a steady pulse.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bpm: Option<f64>,
    /// Their times, in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beats: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub font_family: Option<String>,
    /// Such as Bold Italic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub font_style: Option<String>,
    /// How a film will show it otherwise than its tags say.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// In seconds.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Span {
    #[schemars(range(min = 0))]
    pub start: f64,
    #[schemars(range(min = 0))]
    pub end: f64,
}

/// An asset, with the item that asked for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    pub item_id: String,
    pub source_path: String,
    pub name: Option<String>,
    pub asset: Asset,
}

/// Oldest first. An entry outlives its file, so that importing the item again can bring the file back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Assets(pub Vec<Imported>);

impl Assets {
    /// From the project's folder.
    pub const PATH: &str = "history/assets.json";
}

impl Asset {
    pub fn blob(&self) -> Blob {
        Blob { sha256: self.sha256.clone(), size: self.bytes }
    }

    pub fn is_in(&self, files: &Manifest) -> bool {
        files.get(&self.path).is_some_and(|blob| blob.sha256 == self.sha256)
    }
}

impl<H: Host> Project<H> {
    pub fn assets(&self) -> Result<Assets> {
        Ok(record::find(&self.dir, Assets::PATH)?.unwrap_or_default())
    }
}

impl<H: Host> Batch<H> {
    pub fn put_assets(&mut self, assets: &Assets) -> Result<()> {
        self.put("assets", Assets::PATH.to_owned(), assets)
    }
}
