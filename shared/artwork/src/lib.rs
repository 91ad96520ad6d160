//! The assets that FFmpeg does not read, known by their content: SVG drawings and fonts.

mod font;
mod svg;

pub use {font::Font, svg::Svg};

/// The most bytes that a drawing or a font may have. Each is read whole.
pub const MAX_BYTES: u64 = 32_000_000;
