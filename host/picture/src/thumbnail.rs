//! [`Thumbnail`]: a coarse grid of a frame, which survives encoding and tells one frame from another.

use serde::{Deserialize, Serialize};

/// How a frame's bytes are laid out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    Yuv420,
    Yuva444,
    Rgba,
}

impl Packing {
    /// FFmpeg's name for it.
    pub fn name(self) -> &'static str {
        ["yuv420p", "yuva444p", "rgba"][self as usize]
    }

    pub fn bytes(self, (width, height): (usize, usize)) -> usize {
        if self == Self::Yuv420 { width * height * 3 / 2 } else { width * height * 4 }
    }

    /// The size that all three planes of a 4:2:0 frame can be shrunk to, each level the mean of a square of pixels, and
    /// still give the same thumbnails.
    pub fn shrunk(self, (width, height): (usize, usize)) -> Option<(usize, usize)> {
        let side = [8, 6, 4, 2].into_iter().find(|side| width % side + height % side == 0 && self == Self::Yuv420)?;
        Some((width / side, height / side))
    }
}

/// Each cell's mean Y, U, V and alpha, in limited-range BT.709. Chroma subsampling leaves those as they are.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thumbnail(pub Vec<u8>);

/// The mean of each of a plane's interleaved channels in each cell. Cells are whole numbers of `squares`.
fn means(
    plane: &[u8],
    (width, height): (usize, usize),
    (columns, rows): (usize, usize),
    squares: (usize, usize),
) -> Vec<f32> {
    let (stride, mut cells) = (plane.len() / height, Vec::new());
    let (channels, mut sums) = (stride / width, vec![0u32; stride]);
    let left = |column: usize| column * squares.0 / columns * (width / squares.0) * channels;
    let top = |row: usize| row * squares.1 / rows * (height / squares.1);
    for row in 0..rows {
        let lines = top(row)..top(row + 1);
        sums.fill(0);
        for line in plane[lines.start * stride..lines.end * stride].chunks_exact(stride) {
            sums.iter_mut().zip(line).for_each(|(sum, level)| *sum = sum.wrapping_add(u32::from(*level)));
        }
        for column in 0..columns {
            let part = &sums[left(column)..left(column + 1)];
            let count = (part.len() / channels * lines.len()) as f32;
            cells.extend((0..channels).map(|at| part[at..].iter().step_by(channels).sum::<u32>() as f32 / count));
        }
    }
    cells
}

fn to_yuva(&[red, green, blue, alpha]: &[f32; 4]) -> [f32; 4] {
    let luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
    let chroma = |difference: f32| 128.0 + difference * 224.0 / 255.0;
    [16.0 + luma * 219.0 / 255.0, chroma((blue - luma) / 1.8556), chroma((red - luma) / 1.5748), alpha]
}

impl Thumbnail {
    /// The most cells along a side: of one that is compared with another browser's, and of one that every frame has.
    pub const FINE: usize = 64;
    pub const COARSE: usize = 32;

    fn grid((width, height): (usize, usize), side: usize) -> (usize, usize) {
        ((width / 16).clamp(1, side), (height / 16).clamp(1, side))
    }

    pub fn bytes(size: (usize, usize), side: usize) -> usize {
        let (columns, rows) = Self::grid(size, side);
        4 * columns * rows
    }

    /// The frame has that size, or has been shrunk.
    pub fn of(frame: &[u8], packing: Packing, size: (usize, usize), side: usize) -> Self {
        let (grid, squares) = (Self::grid(size, side), packing.shrunk(size).unwrap_or(size));
        let (packing, size) =
            if frame.len() < packing.bytes(size) { (Packing::Yuva444, squares) } else { (packing, size) };
        let means = |plane, size, grid| means(plane, size, grid, squares);
        let cells: Vec<[f32; 4]> = if packing == Packing::Rgba {
            means(frame, size, grid).as_chunks().0.iter().map(to_yuva).collect()
        } else {
            let (luma, rest) = frame.split_at(size.0 * size.1);
            let small = if packing == Packing::Yuv420 { (size.0 / 2, size.1 / 2) } else { size };
            let others = rest.chunks_exact(small.0 * small.1).map(|plane| means(plane, small, grid));
            let planes: Vec<_> = [means(luma, size, grid)].into_iter().chain(others).collect();
            let cell = |at: usize| [0, 1, 2, 3].map(|plane| planes.get(plane).map_or(255.0, |plane| plane[at]));
            (0..grid.0 * grid.1).map(cell).collect()
        };
        Self(cells.as_flattened().iter().map(|level| level.round() as u8).collect())
    }

    fn differences(&self, other: &Self) -> impl Iterator<Item = u32> + Clone {
        self.0.iter().zip(&other.0).map(|(a, b)| u32::from(a.abs_diff(*b)))
    }

    /// The mean and the largest difference of a cell, in levels of 255.
    pub fn distance(&self, other: &Self) -> (f32, f32) {
        let all = self.differences(other);
        (all.clone().sum::<u32>() as f32 / self.0.len() as f32, all.max().unwrap_or(0) as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_packing_of_one_picture_gives_its_levels() {
        // BT.709's red is 63, 102, 240, and its blue 32, 240, 118.
        let halves =
            |left: &[u8], right: &[u8], side: usize| [left.repeat(side), right.repeat(side)].concat().repeat(side);
        let plane = |left, right, side| halves(&[left], &[right], side);
        let frames = [
            (Packing::Rgba, halves(&[255, 0, 0, 255], &[0, 0, 255, 255], 16)),
            (Packing::Yuv420, [plane(63, 32, 16), plane(102, 240, 8), plane(240, 118, 8)].concat()),
            (Packing::Yuva444, [(63, 32), (102, 240), (240, 118), (255, 255)].map(|(a, b)| plane(a, b, 16)).concat()),
        ];
        for (packing, frame) in frames {
            let found = Thumbnail::of(&frame, packing, (32, 16), Thumbnail::FINE);
            assert_eq!(found.0, [63, 102, 240, 255, 32, 240, 118, 255], "{packing:?}");
        }
    }
}
