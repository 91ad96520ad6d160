//! [`ContactSheet`]: stills in a grid, put together here because starting FFmpeg would take longer than a still does.

use crate::picture::Pixels;
use crate::{Code, Result};

/// A tile's longer side, and the grey space around it, in pixels.
const SIDE: usize = 480;
const GAP: usize = 8;

pub(crate) struct ContactSheet {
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
        let covered = |at: usize, small: usize, large: usize| at * large / small..((at + 1) * large).div_ceil(small);
        for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
            let (xs, ys, mut sums) = (covered(x, width, frame.width), covered(y, height, frame.height), [0; 3]);
            for row in ys.clone() {
                for column in xs.clone() {
                    sums.iter_mut().zip(frame.at(column, row)).for_each(|(sum, level)| *sum += usize::from(level));
                }
            }
            let at = ((top + y) * self.width + left + x) * 3;
            self.rgb[at..at + 3].copy_from_slice(&sums.map(|sum| (sum / (xs.len() * ys.len())) as u8));
        }
        self.count += 1;
    }

    pub fn png(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, (self.rgb.len() / 3 / self.width) as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&self.rgb));
        written.map_err(|error| Code::EncoderFailed.with(format!("cannot make the contact sheet: {error}")))?;
        Ok(file)
    }
}
