//! [`Layer`]: footage that a [`Page`] leaves to the engine.

use crate::footage::Shot;
use crate::page::Page;
use motionbox_media::{MAX_RATE, MIN_RATE};
use motionbox_model::{Code, Result};
use motionbox_picture::{Frame, Place};
use serde::Deserialize;

/// As `layers.js` has it.
const MAX_LAYERS: usize = 4;

/// A video's frame, and where it goes. The `Layer` of `layers.js`.
#[derive(Debug, PartialEq, Deserialize)]
pub struct Layer {
    clip: u32,
    url: String,
    at: f64,
    rate: f64,
    pub place: Place,
}

/// What `showLayers` of `stage.js` gives.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Layered {
    /// Whether the browser's picture is that of the frame before.
    pub is_repeat: bool,
    /// With none, the browser's picture is the whole frame.
    pub layers: Vec<Layer>,
    /// The one whose place is white. The others' are black.
    pub lit: Option<usize>,
}

impl Page<'_> {
    /// As [`Self::show`], but it leaves out footage if it can.
    pub fn show_layers(&mut self, frame: u32) -> Result<Layered> {
        let mut shown = self.draw(frame, "showLayers", |shown: &Layered| shown.is_repeat)?;
        for Layer { place: Place { x, y, width, height }, .. } in &mut shown.layers {
            [x, y, width, height].into_iter().for_each(|length| *length *= f64::from(self.film.composition.scale));
        }
        // A film's scripts can reach the stage.
        let is_sound = shown.layers.len() <= MAX_LAYERS && shown.lit.is_none_or(|index| index < shown.layers.len());
        is_sound.then_some(shown).ok_or_else(|| Code::RenderFailed.with("the page misreported its footage"))
    }

    /// Shows the same frame with another layer's place white, or with none.
    pub fn light(&mut self, layer: Option<usize>) -> Result<()> {
        self.tab.stamp = self.tab.stamp.next();
        let call = format!("light({}, {})", serde_json::json!(layer), self.tab.stamp.colour());
        self.stage(&format!("rendering frame {}", self.tab.frame), &call)
    }

    /// A layer's picture, at no less than the size that it is shown at, unless its file has less.
    pub fn footage_of(&mut self, Layer { clip, url, at, rate, place }: &Layer) -> Result<&Frame> {
        let shot = Shot { clip: *clip, url, at: at.clamp(0.0, 1e9), rate: rate.clamp(MIN_RATE, MAX_RATE) };
        self.tab.server.picture(shot, (place.width, place.height))
    }
}
