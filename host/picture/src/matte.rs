//! [`Matte`]: how much of a video shows at each place of a frame, and laying its picture in there.
//!
//! Normal compositing is linear in each layer's colour. So a page that is pictured once with the video black and once
//! with it white tells its share of every pixel, whatever lies over it, clips it or fades it.

use crate::Frame;
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::U8;
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use serde::Deserialize;

/// The share of a pixel that shows nothing but the video.
const WHOLE: i32 = 1 << 14;
/// From black to white, in levels of limited range.
const LEVELS: i32 = 219;
/// A browser rounds a picture's edges, so its share may reach this far past them, in a plane's pixels.
const MARGIN: usize = 2;
/// In pixels. Less than this is rounding.
const SLACK: f64 = 1e-3;

/// Where the whole of a video's picture lies, in the frame's pixels. It may reach outside.
#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
pub struct Place {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Default)]
pub struct Matte {
    luma: Vec<i16>,
    chroma: Vec<i16>,
    resizer: Resizer,
    resized: Vec<u8>,
}

/// Along one side of a plane: the whole pixels that a picture covers, and the part of it that they show.
struct Cut {
    first: usize,
    count: usize,
    from: f64,
    length: f64,
}

impl Cut {
    fn of((at, shown): (f64, f64), plane: usize, picture: usize) -> Option<Self> {
        let (first, end) = ((at - SLACK).ceil().max(0.0), (at + shown + SLACK).floor().min(plane as f64));
        let inside = |edge: f64| {
            let exact = ((edge - at) / shown * picture as f64).clamp(0.0, picture as f64);
            if (exact - exact.round()).abs() < 10.0 * SLACK { exact.round() } else { exact }
        };
        let (from, length) = (inside(first), inside(end) - inside(first));
        (end > first && length > 0.0).then_some(Self {
            first: first as usize,
            count: (end - first) as usize,
            from,
            length,
        })
    }

    /// With its margins.
    fn reach(&self, plane: usize) -> std::ops::Range<usize> {
        self.first.saturating_sub(MARGIN)..plane.min(self.first + self.count + MARGIN)
    }
}

impl Matte {
    /// From two planar pictures of one page, which differ only in the video's colour.
    pub fn measure(&mut self, black: &Frame, white: &Frame) {
        let [(dark, (width, _)), (light, _)] = [black, white].map(|frame| frame.plane(0));
        let share = |(dark, light): (&u8, &u8)| match i32::from(light.saturating_sub(*dark)) {
            gap if gap >= LEVELS - 1 => WHOLE as i16,
            gap => ((gap * (WHOLE * 256 / LEVELS)) >> 8) as i16,
        };
        self.luma.clear();
        self.luma.extend(dark.iter().zip(light).map(share));
        self.chroma.clear();
        for rows in self.luma.chunks_exact(2 * width) {
            let [upper, lower] = [&rows[..width], &rows[width..]].map(|row| row.as_chunks::<2>().0);
            let mean = |(a, b): (&[i16; 2], &[i16; 2])| (a[0] >> 2) + (a[1] >> 2) + (b[0] >> 2) + (b[1] >> 2);
            self.chroma.extend(upper.iter().zip(lower).map(mean));
        }
    }

    /// Adds the video's picture to a frame in which that video is black.
    pub fn lay(&mut self, frame: &mut Frame, picture: &Frame, place: Place) {
        for (index, scale, zero, most) in [(0, 1.0, 16, 235), (1, 0.5, 128, 240), (2, 0.5, 128, 240)] {
            let ((source, size), (plane, (width, height))) = (picture.plane(index), frame.plane_mut(index));
            let across = Cut::of((place.x * scale, place.width * scale), width, size.0);
            let down = Cut::of((place.y * scale, place.height * scale), height, size.1);
            let Some((across, down)) = across.zip(down) else { continue };
            self.resized.resize(across.count * down.count, 0);
            let whole = TypedImageRef::<U8>::from_buffer(size.0 as u32, size.1 as u32, source);
            let part = TypedImage::<U8>::from_buffer(across.count as u32, down.count as u32, &mut self.resized);
            let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Bilinear));
            let options = options.crop(across.from, down.from, across.length, down.length);
            let resized =
                self.resizer.resize_typed(&whole.expect("it has its size"), &mut part.expect("so has this"), &options);
            resized.expect("the cut lies inside the picture");

            let shares = if index == 0 { &self.luma } else { &self.chroma };
            let add = |(level, share): (&mut u8, &i16), own: u8| {
                let eightfold = (i16::from(own.clamp(16, most)) - zero) << 3;
                let twice = ((i32::from(eightfold) * i32::from(*share)) >> 16) as i16;
                *level = (i16::from(*level) + ((twice + 1) >> 1)).clamp(0, 255) as u8;
            };
            let columns = across.reach(width);
            for y in down.reach(height) {
                let own = &self.resized[y.saturating_sub(down.first).min(down.count - 1) * across.count..];
                let (row, shares) = (&mut plane[y * width..][..width], &shares[y * width..][..width]);
                let (start, end) = (across.first, across.first + across.count);
                let inner = row[start..end].iter_mut().zip(&shares[start..end]);
                inner.zip(&own[..across.count]).for_each(|(pixel, own)| add(pixel, *own));
                for (margin, edge) in [(columns.start..start, own[0]), (end..columns.end, own[across.count - 1])] {
                    row[margin.clone()].iter_mut().zip(&shares[margin]).for_each(|pixel| add(pixel, edge));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Layout, Pixels};
    use proptest::prelude::*;

    const SIDE: usize = 32;

    fn frame(colour: impl Fn(usize, usize) -> [f64; 3]) -> Frame {
        let bytes: Vec<u8> =
            (0..SIDE * SIDE).flat_map(|at| colour(at % SIDE, at / SIDE).map(|level| level.round() as u8)).collect();
        let mut frame = Frame::planar(SIDE, SIDE);
        frame
            .fill(&Pixels { bytes: &bytes, layout: Layout::Rgb, stride: 3 * SIDE, width: SIDE, height: SIDE })
            .unwrap();
        frame
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_picture_that_is_laid_in_equals_one_that_was_composited_in_rgb(
            (x, y, width, height) in (-9.0..14.0, -9.0..14.0, 16.0..70.0, 16.0..70.0),
            opacity in 0.0..=1.0,
            over in prop::array::uniform3(0.0..255.0),
        ) {
            let video = |across: f64, down: f64| [60.0 + 40.0 * across, 200.0 - 40.0 * down, 90.0];
            let page = |inside: &dyn Fn(f64, f64) -> [f64; 3]| frame(|column, row| {
                let (across, down) = ((column as f64 + 0.5 - x) / width, (row as f64 + 0.5 - y) / height);
                let is_inside = (0.0..1.0).contains(&across) && (0.0..1.0).contains(&down);
                let share = if is_inside { opacity * if row > 20 { 0.3 } else { 1.0 } } else { 0.0 };
                [0, 1, 2].map(|at| share * inside(across, down)[at] + (1.0 - share) * over[at])
            });
            let (mut laid, mut matte) = (page(&|_, _| [0.0; 3]), Matte::default());
            matte.measure(&laid, &page(&|_, _| [255.0; 3]));
            let picture = frame(|column, row| video((column as f64 + 0.5) / 32.0, (row as f64 + 0.5) / 32.0));
            matte.lay(&mut laid, &picture, Place { x, y, width, height });
            let worst = laid.bytes.iter().zip(&page(&video).bytes).map(|(a, b)| a.abs_diff(*b)).max();
            prop_assert!(worst <= Some(3), "{worst:?}");
        }
    }
}
