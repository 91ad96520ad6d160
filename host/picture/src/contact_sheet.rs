//! [`ContactSheet`]: stills in a grid, put together here because starting FFmpeg would take longer than a still does.

use crate::{Layout, Pixels};
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8x4;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use motionbox_model::Result;

/// A tile's longer side, and the grey space around it, in pixels.
const SIDE: usize = 480;
const GAP: usize = 8;

pub struct ContactSheet {
    tile: (usize, usize),
    columns: usize,
    width: usize,
    rgb: Vec<u8>,
    count: usize,
}

impl ContactSheet {
    /// For so many frames of this size.
    pub fn new(width: u32, height: u32, frames: usize) -> Self {
        let fitted =
            |side: u32| ((f64::from(side) / f64::from(width.max(height)) * SIDE as f64).round() as usize).max(1);
        let (tile, columns) = ((fitted(width), fitted(height)), (frames as f64).sqrt().ceil() as usize);
        let (width, height) = (columns * (tile.0 + GAP) + GAP, frames.div_ceil(columns) * (tile.1 + GAP) + GAP);
        Self { tile, columns, width, rgb: vec![128; width * height * 3], count: 0 }
    }

    /// Each pixel of the next tile is the mean of those that it covers.
    pub fn add(&mut self, frame: &Pixels<'_>) {
        let (width, height) = self.tile;
        let (left, top) =
            (self.count % self.columns * (width + GAP) + GAP, self.count / self.columns * (height + GAP) + GAP);
        let rgba = frame.to_rgba();
        let whole = TypedImageRef::<U8x4>::from_buffer(frame.width as u32, frame.height as u32, &rgba);
        let mut tile = TypedImage::<U8x4>::new(width as u32, height as u32);
        let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Box)).use_alpha(false);
        Resizer::new().resize_typed(&whole.expect("it has its size"), &mut tile, &options).expect("neither is empty");
        for (index, pixel) in tile.pixels().iter().enumerate() {
            let at = ((top + index / width) * self.width + left + index % width) * 3;
            self.rgb[at..at + 3].copy_from_slice(&pixel.0[..3]);
        }
        self.count += 1;
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let (width, stride) = (self.width, self.width * 3);
        Pixels { bytes: &self.rgb, layout: Layout::Rgb, stride, width, height: self.rgb.len() / stride }.png()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Image;

    #[test]
    fn a_tile_has_the_mean_of_what_it_covers_and_grey_around_it() {
        let bytes = [[200, 0, 50], [0, 100, 50]].as_flattened().repeat(480 * 540);
        let mut sheet = ContactSheet::new(960, 540, 1);
        sheet.add(&Pixels { bytes: &bytes, layout: Layout::Rgb, stride: 960 * 3, width: 960, height: 540 });
        let image = Image::decode(&sheet.png().unwrap()).unwrap();
        let pixels = image.pixels();
        assert_eq!((pixels.width, pixels.height), (496, 286));
        assert_eq!([pixels.at(8, 8), pixels.at(487, 277)], [[100, 50, 50, 255]; 2]);
        assert_eq!([pixels.at(7, 8), pixels.at(488, 277)], [[128, 128, 128, 255]; 2]);
    }
}
