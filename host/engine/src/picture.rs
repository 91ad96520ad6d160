//! [`Picture`]: a frame as the encoder takes it: limited-range BT.709 4:2:0 for an MP4, else RGBA.

use crate::thumbnail::{Packing, Thumbnail};
use crate::{Code, Error, Expected, Format, Result};
use yuv::{BufferStoreMut, YuvConversionMode, YuvPlanarImageMut, YuvRange, YuvStandardMatrix};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    Bgra,
    Rgba,
    Rgb,
}

/// A frame as the browser gave it.
pub(crate) struct Pixels<'a> {
    pub bytes: &'a [u8],
    pub layout: Layout,
    pub stride: usize,
    pub width: usize,
    pub height: usize,
}

pub(crate) struct Screenshot {
    bytes: Vec<u8>,
    layout: Layout,
    stride: usize,
    size: (usize, usize),
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Code::RenderFailed.with(format!("Chromium's screenshot is unreadable: {error}"))
}

impl Screenshot {
    pub fn decode(file: &[u8]) -> Result<Self> {
        let decode = || -> std::result::Result<Self, png::DecodingError> {
            let unlimited = png::Limits { bytes: usize::MAX };
            let mut reader = png::Decoder::new_with_limits(std::io::Cursor::new(file), unlimited).read_info()?;
            let mut bytes = vec![0; reader.output_buffer_size().ok_or(png::DecodingError::LimitsExceeded)?];
            let png::OutputInfo { width, height, line_size: stride, color_type, .. } = reader.next_frame(&mut bytes)?;
            let layout = if color_type == png::ColorType::Rgba { Layout::Rgba } else { Layout::Rgb };
            Ok(Self { bytes, layout, stride, size: (width as usize, height as usize) })
        };
        decode().map_err(unreadable)
    }

    pub fn decode_jpeg(file: &[u8]) -> Result<Self> {
        let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGB);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
        let bytes = decoder.decode().map_err(unreadable)?;
        let size = decoder.dimensions().expect("it has been decoded");
        Ok(Self { bytes, layout: Layout::Rgb, stride: size.0 * 3, size })
    }

    pub fn copy_of(&Pixels { bytes, layout, stride, width, height }: &Pixels<'_>) -> Self {
        Self { bytes: bytes.to_vec(), layout, stride, size: (width, height) }
    }

    /// Cuts off the rows from `height` on, and gives the colour that the last began with.
    pub fn take_stamp(&mut self, height: usize) -> [u8; 4] {
        let colour = self.pixels().at(0, self.size.1 - 1);
        self.size.1 = self.size.1.min(height);
        self.bytes.truncate(self.stride * self.size.1);
        colour
    }

    /// A JPEG's colours bleed over a cut between two pairs of rows. This gives the last row those of its pair.
    pub fn mend_last_row(&mut self) {
        let luma =
            |pixel: &[u8; 3]| 0.299 * f32::from(pixel[0]) + 0.587 * f32::from(pixel[1]) + 0.114 * f32::from(pixel[2]);
        let (above, last) = self.bytes[(self.size.1 - 2) * self.stride..].split_at_mut(self.stride);
        for (above, last) in above.as_chunks().0.iter().zip(last.as_chunks_mut().0) {
            let step = luma(last) - luma(above);
            *last = above.map(|level| (f32::from(level) + step).round() as u8);
        }
    }

    pub fn pixels(&self) -> Pixels<'_> {
        let Self { layout, stride, size: (width, height), .. } = *self;
        Pixels { bytes: &self.bytes, layout, stride, width, height }
    }
}

impl Pixels<'_> {
    /// Red, green, blue and alpha.
    pub fn at(&self, x: usize, y: usize) -> [u8; 4] {
        let pixel = &self.bytes[y * self.stride + x * if self.layout == Layout::Rgb { 3 } else { 4 }..];
        match self.layout {
            Layout::Bgra => [pixel[2], pixel[1], pixel[0], 255],
            Layout::Rgba => [pixel[0], pixel[1], pixel[2], pixel[3]],
            Layout::Rgb => [pixel[0], pixel[1], pixel[2], 255],
        }
    }
}

#[derive(Debug)]
pub(crate) struct Picture {
    /// The Y, U and V planes one after another, or RGBA pixels.
    pub bytes: Vec<u8>,
    width: usize,
    height: usize,
    is_planar: bool,
}

impl Picture {
    pub fn new(expected: &Expected) -> Self {
        let (width, height, is_planar) =
            (expected.width as usize, expected.height as usize, expected.format == Format::Mp4);
        Self { bytes: vec![0; width * height * if is_planar { 3 } else { 8 } / 2], width, height, is_planar }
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
