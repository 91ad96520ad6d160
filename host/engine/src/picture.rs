//! [`Picture`]: a frame as the encoder takes it, in limited-range BT.709 4:2:0.

use crate::{Code, Result};
use yuv::{BufferStoreMut, YuvConversionMode, YuvPlanarImageMut, YuvRange, YuvStandardMatrix};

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
    info: png::OutputInfo,
}

impl Screenshot {
    pub fn decode(file: &[u8]) -> Result<Self> {
        let decode = || -> std::result::Result<Self, png::DecodingError> {
            let unlimited = png::Limits { bytes: usize::MAX };
            let mut reader = png::Decoder::new_with_limits(std::io::Cursor::new(file), unlimited).read_info()?;
            let mut bytes = vec![0; reader.output_buffer_size().ok_or(png::DecodingError::LimitsExceeded)?];
            let info = reader.next_frame(&mut bytes)?;
            Ok(Self { bytes, info })
        };
        decode().map_err(|error| Code::RenderFailed.with(format!("Chromium's screenshot is unreadable: {error}")))
    }

    pub fn pixels(&self) -> Pixels<'_> {
        let png::OutputInfo { width, height, line_size: stride, color_type, .. } = self.info;
        let layout = if color_type == png::ColorType::Rgba { Layout::Rgba } else { Layout::Rgb };
        Pixels { bytes: &self.bytes, layout, stride, width: width as usize, height: height as usize }
    }
}

/// A coarse grid of a frame's brightness, which survives encoding and tells one frame from another.
#[derive(Debug, Clone)]
pub(crate) struct Thumbnail(Vec<f32>);

impl Thumbnail {
    /// The mean difference, in levels of 255.
    pub fn distance(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| (a - b).abs()).sum::<f32>() / self.0.len() as f32
    }
}

#[derive(Debug)]
pub(crate) struct Picture {
    /// The Y, U and V planes, one after another.
    pub bytes: Vec<u8>,
    width: usize,
    height: usize,
}

impl Picture {
    /// Both sides are even.
    pub fn new(width: u32, height: u32) -> Self {
        let (width, height) = (width as usize, height as usize);
        Self { bytes: vec![0; width * height * 3 / 2], width, height }
    }

    /// Converts a frame. An odd side is padded by repeating its edge.
    pub fn fill(&mut self, source: &Pixels<'_>) -> Result<()> {
        let (width, height) = (self.width, self.height);
        if (source.width.next_multiple_of(2), source.height.next_multiple_of(2)) != (width, height) {
            return Err(Code::RenderFailed
                .with(format!("Chromium drew {}x{}, not {width}x{height}", source.width, source.height)));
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

    pub fn thumbnail(&self) -> Thumbnail {
        let (columns, rows) = ((self.width / 16).clamp(1, 48), (self.height / 16).clamp(1, 48));
        let mut cells = vec![(0u32, 0u32); columns * rows];
        for (y, line) in self.bytes.chunks_exact(self.width).take(self.height).enumerate() {
            for column in 0..columns {
                let part = &line[column * self.width / columns..(column + 1) * self.width / columns];
                let (sum, count) = &mut cells[y * rows / self.height * columns + column];
                *sum += part.iter().map(|&level| u32::from(level)).sum::<u32>();
                *count += part.len() as u32;
            }
        }
        Thumbnail(cells.iter().map(|&(sum, count)| sum as f32 / count as f32).collect())
    }
}
