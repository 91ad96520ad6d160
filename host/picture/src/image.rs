//! [`Image`]: a decoded screenshot, and [`Pixels`], a view of one or of a screen.

use motionbox_model::{Code, Error, Result};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    Bgra,
    Rgba,
    Rgb,
}

impl Layout {
    /// Of one pixel.
    pub fn bytes(self) -> usize {
        if self == Self::Rgb { 3 } else { 4 }
    }
}

/// A frame as the browser gave it.
pub struct Pixels<'a> {
    pub bytes: &'a [u8],
    pub layout: Layout,
    pub stride: usize,
    pub width: usize,
    pub height: usize,
}

pub struct Image {
    bytes: Vec<u8>,
    layout: Layout,
    stride: usize,
    size: (usize, usize),
}

fn unreadable(error: impl std::fmt::Display) -> Error {
    Code::RenderFailed.with(format!("Chromium's screenshot is unreadable: {error}"))
}

impl Image {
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
    pub fn crop_to(&mut self, height: usize) -> [u8; 4] {
        let colour = self.pixels().at(0, self.size.1 - 1);
        self.crop((self.size.0, height));
        colour
    }

    /// Keeps its top left corner.
    pub fn crop(&mut self, (width, height): (usize, usize)) {
        self.size = (self.size.0.min(width), self.size.1.min(height));
        self.bytes.truncate(self.stride * self.size.1);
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
    pub fn png(&self) -> Result<Vec<u8>> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width as u32, self.height as u32);
        let is_packed = self.layout == Layout::Rgb && self.stride == self.width * 3;
        encoder.set_color(if is_packed { png::ColorType::Rgb } else { png::ColorType::Rgba });
        encoder.set_compression(png::Compression::Fast);
        let bytes = if is_packed { self.bytes } else { &self.to_rgba() };
        let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(bytes));
        written.map_err(|error| Code::EncoderFailed.with(format!("cannot make a PNG: {error}")))?;
        Ok(file)
    }

    pub fn to_rgba(&self) -> Vec<u8> {
        let mut rgba = vec![0; self.width * self.height * 4];
        for (y, row) in rgba.chunks_exact_mut(self.width * 4).enumerate() {
            row.as_chunks_mut().0.iter_mut().enumerate().for_each(|(x, pixel)| *pixel = self.at(x, y));
        }
        rgba
    }

    /// Red, green, blue and alpha.
    pub fn at(&self, x: usize, y: usize) -> [u8; 4] {
        let pixel = &self.bytes[y * self.stride + x * self.layout.bytes()..];
        match self.layout {
            Layout::Bgra => [pixel[2], pixel[1], pixel[0], 255],
            Layout::Rgba => [pixel[0], pixel[1], pixel[2], pixel[3]],
            Layout::Rgb => [pixel[0], pixel[1], pixel[2], 255],
        }
    }
}
