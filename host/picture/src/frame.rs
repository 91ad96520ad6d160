//! [`Frame`]: a picture as the encoder takes it: limited-range BT.709 4:2:0 for an MP4, else RGBA.

use crate::{Layout, Packing, Pixels, Thumbnail};
use motionbox_model::{Code, Format, Result, VideoSpec};
use std::ops::Range;
use yuv::{BufferStoreMut, YuvConversionMode, YuvPlanarImageMut, YuvRange, YuvStandardMatrix};

#[derive(Debug)]
pub struct Frame {
    /// The Y, U and V planes one after another, or RGBA pixels.
    pub bytes: Vec<u8>,
    width: usize,
    height: usize,
    is_planar: bool,
}

impl Frame {
    pub fn new(expected: &VideoSpec) -> Self {
        let (width, height, is_planar) =
            (expected.width as usize, expected.height as usize, expected.format == Format::Mp4);
        Self { bytes: vec![0; width * height * if is_planar { 3 } else { 8 } / 2], width, height, is_planar }
    }

    /// Both sides are even.
    pub fn planar(width: usize, height: usize) -> Self {
        Self { bytes: vec![0; width * height * 3 / 2], width, height, is_planar: true }
    }

    /// Where the Y, U or V plane lies in a planar picture's bytes, and its size.
    fn span_of(&self, plane: usize) -> (Range<usize>, (usize, usize)) {
        let (luma, halved) = (self.width * self.height, (self.width / 2, self.height / 2));
        match plane {
            0 => (0..luma, (self.width, self.height)),
            _ => (luma + (plane - 1) * luma / 4..luma + plane * luma / 4, halved),
        }
    }

    pub(crate) fn plane(&self, index: usize) -> (&[u8], (usize, usize)) {
        let (span, size) = self.span_of(index);
        (&self.bytes[span], size)
    }

    pub(crate) fn plane_mut(&mut self, index: usize) -> (&mut [u8], (usize, usize)) {
        let (span, size) = self.span_of(index);
        (&mut self.bytes[span], size)
    }

    /// Converts a frame. An odd side is padded by repeating its edge.
    pub fn fill(&mut self, source: &Pixels<'_>) -> Result<()> {
        let (width, height) = (self.width, self.height);
        if (source.width.next_multiple_of(2), source.height.next_multiple_of(2)) != (width, height) {
            return Err(Code::RenderFailed
                .with(format!("Chromium drew {}x{}, not {width}x{height}", source.width, source.height)));
        }
        if !self.is_planar {
            for (y, row) in self.bytes.chunks_exact_mut(width * 4).enumerate() {
                for (x, pixel) in row.as_chunks_mut().0.iter_mut().enumerate() {
                    *pixel = source.at(x.min(source.width - 1), y.min(source.height - 1));
                }
            }
            return Ok(());
        }
        let (luma, chroma) = self.bytes.split_at_mut(width * height);
        let (u, v) = chroma.split_at_mut(width * height / 4);
        let mut planes = YuvPlanarImageMut {
            y_plane: BufferStoreMut::Borrowed(&mut luma[..width * source.height]),
            y_stride: width as u32,
            u_plane: BufferStoreMut::Borrowed(u),
            u_stride: width as u32 / 2,
            v_plane: BufferStoreMut::Borrowed(v),
            v_stride: width as u32 / 2,
            width: source.width as u32,
            height: source.height as u32,
        };
        let convert = match source.layout {
            Layout::Bgra => yuv::bgra_to_yuv420,
            Layout::Rgba => yuv::rgba_to_yuv420,
            Layout::Rgb => yuv::rgb_to_yuv420,
        };
        let (range, matrix) = (YuvRange::Limited, YuvStandardMatrix::Bt709);
        convert(&mut planes, source.bytes, source.stride as u32, range, matrix, YuvConversionMode::Balanced)
            .map_err(|error| Code::RenderFailed.with(format!("cannot convert a frame: {error}")))?;
        if source.width < width {
            luma.chunks_exact_mut(width).for_each(|row| row[width - 1] = row[width - 2]);
        }
        if source.height < height {
            luma.copy_within((height - 2) * width..(height - 1) * width, (height - 1) * width);
        }
        Ok(())
    }

    /// Whether a planar picture's brightness deviates by less than one level.
    pub fn is_blank(&self) -> bool {
        let luma = self.bytes[..self.width * self.height].iter().map(|&level| u64::from(level));
        let mean = |sum: u64| sum as f64 / (self.width * self.height) as f64;
        mean(luma.clone().map(|level| level * level).sum()) - mean(luma.sum()).powi(2) < 1.0
    }

    pub fn thumbnail(&self, side: usize) -> Thumbnail {
        let packing = if self.is_planar { Packing::Yuv420 } else { Packing::Rgba };
        Thumbnail::of(&self.bytes, packing, (self.width, self.height), side)
    }
}
