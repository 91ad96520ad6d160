//! [`Painter`]: the pictures of one segment. Where footage is a plain rectangle, the browser draws only the page around
//! it, and the footage is laid in here.

use crate::work::Work;
use motionbox_model::{Format, Quality, Result, VideoSpec};
use motionbox_page::{Layer, Layered, Page};
use motionbox_picture::{Frame, Image, Matte};
use std::sync::atomic::Ordering;

/// Each segment has a new one, so that its pixels do not depend on what its worker drew before.
pub(crate) struct Painter<'a> {
    work: &'a Work<'a>,
    /// Whether a screenshot may be a JPEG, and whether one has been large enough for that.
    is_quick: bool,
    is_dense: bool,
    /// Those of the frame before, and the matte of each.
    layers: Vec<Layer>,
    mattes: Vec<Matte>,
    /// The page with all its videos black.
    black: Frame,
    /// The same with one video white, for each.
    whites: Vec<Frame>,
    expected: &'a VideoSpec,
}

impl<'a> Painter<'a> {
    pub fn new(work: &'a Work<'a>, expected: &'a VideoSpec) -> Self {
        let is_quick = expected.format == Format::Mp4 && work.options.quality != Quality::High;
        let (is_dense, layers, mattes, whites) = Default::default();
        Self { work, is_quick, is_dense, layers, mattes, black: Frame::new(expected), whites, expected }
    }

    /// Gives a later frame in a buffer that `empty` gives, or None if it repeats the frame before.
    pub fn paint(
        &mut self,
        page: &mut Page<'_>,
        frame: u32,
        empty: impl FnOnce() -> Result<Frame>,
    ) -> Result<Option<Frame>> {
        let Layered { is_repeat, layers, lit } = if self.work.options.lays_footage() {
            page.show_layers(frame)?
        } else {
            Layered { is_repeat: page.show(frame)?, layers: Vec::new(), lit: None }
        };
        if is_repeat && layers == self.layers {
            return layers.iter().try_for_each(|layer| page.footage_of(layer).map(drop)).map(|()| None);
        }
        let mut picture = empty()?;
        self.layers = layers;
        match &self.layers[..] {
            [] if page.is_exposed() => {
                let sharp = page.tab.with_pixels(Image::copy_of)?;
                picture.fill(&page.blurred(&sharp)?.as_ref().unwrap_or(&sharp).pixels())?;
            }
            [] if self.is_quick => page.tab.capture_quickly(&mut picture, &mut self.is_dense)?,
            [] => page.tab.capture(&mut picture)?,
            _ => {
                if !is_repeat {
                    self.measure(page, lit)?;
                }
                picture.bytes.copy_from_slice(&self.black.bytes);
                for (layer, matte) in self.layers.iter().zip(&mut self.mattes) {
                    matte.lay(&mut picture, page.footage_of(layer)?, layer.place);
                }
                self.work.has_laid_footage.store(true, Ordering::Relaxed);
            }
        }
        Ok(Some(picture))
    }

    /// Pictures the page with each video white in turn, and with none. It begins with the one that shows.
    fn measure(&mut self, page: &mut Page<'_>, shown: Option<usize>) -> Result<()> {
        let count = self.layers.len();
        self.whites.resize_with(count, || Frame::new(self.expected));
        self.mattes.resize_with(count, Matte::default);
        let others = (0..count).map(Some).chain([None]).filter(|lit| *lit != shown);
        for lit in [shown].into_iter().chain(others) {
            if lit != shown {
                page.light(lit)?;
            }
            page.tab.capture(lit.map_or(&mut self.black, |index| &mut self.whites[index]))?;
        }
        self.mattes.iter_mut().zip(&self.whites).for_each(|(matte, white)| matte.measure(&self.black, white));
        Ok(())
    }
}
