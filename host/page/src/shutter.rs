//! Motion blur: a [`Page`]'s frame as the mean of its samples. `shutter.js` says when they are.

use crate::page::Page;
use motionbox_model::Result;
use motionbox_picture::{Exposure, Image};

/// If the shutter's first and last picture are this near to the frame, those between are not taken.
const STILL_LEVELS: u8 = 12;

impl Page<'_> {
    /// Whether something in the frame last shown may move while its shutter is open.
    pub fn is_exposed(&self) -> bool {
        self.samples > 1
    }

    /// The frame last shown with its blur, if it has any. `sharp` is its picture, to which the page then returns.
    pub fn blurred(&mut self, sharp: &Image) -> Result<Option<Image>> {
        if !self.is_exposed() {
            return Ok(None);
        }
        let last = self.samples.min(Exposure::MAX_SAMPLES) - 1;
        let mut exposure = Exposure::new(sharp, !self.film.composition.dialect.rules().has_om_blur);
        let mut take = |page: &mut Self, sample| {
            page.expose(Some(sample))?;
            page.tab.with_pixels(|pixels| exposure.add(pixels)).map(|()| exposure.largest_change > STILL_LEVELS)
        };
        let moves = take(self, last)? | take(self, 0)? | self.is_brief;
        if moves {
            (1..last).try_for_each(|sample| take(self, sample).map(drop))?;
        }
        self.expose(None)?;
        Ok(moves.then(|| exposure.develop()))
    }

    fn expose(&mut self, sample: Option<u32>) -> Result<()> {
        self.tab.stamp = self.tab.stamp.next();
        let call = format!("expose({}, {})", serde_json::json!(sample), self.tab.stamp.colour());
        self.stage(&format!("blurring frame {}", self.tab.frame), &call)
    }
}
