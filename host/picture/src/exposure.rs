//! [`Exposure`]: the mean of a frame's pictures over the time that its shutter is open.

use crate::{Image, Layout, Pixels};
use std::sync::LazyLock;

/// The whole of a level's light.
const WHITE: u32 = 0xffff;

/// The light of each sRGB level, and the level of each amount of light.
static SRGB: LazyLock<([u32; 256], Vec<u8>)> = LazyLock::new(|| {
    let light = |level: f64| if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) };
    let amount = |level: f64| (light(level / 255.0) * f64::from(WHITE)).round() as u32;
    let edges: Vec<u32> = (0..255).map(|level| amount(f64::from(level) + 0.5)).collect();
    let levels = (0..=WHITE).map(|own| edges.partition_point(|edge| *edge <= own) as u8).collect();
    (std::array::from_fn(|level| amount(level as f64)), levels)
});

pub struct Exposure<'a> {
    sharp: &'a Image,
    is_linear: bool,
    count: u32,
    /// For each row, how many pictures differed from the sharp one there, and their sums: colours by alpha, then alpha.
    rows: Vec<(u32, Vec<[u32; 4]>)>,
    /// The most that a level of any picture differed from the sharp one.
    pub largest_change: u8,
}

fn row<'a>(pixels: &Pixels<'a>, y: usize) -> (Layout, &'a [u8]) {
    (pixels.layout, &pixels.bytes[y * pixels.stride..][..pixels.width * pixels.layout.bytes()])
}

impl<'a> Exposure<'a> {
    /// At most this many pictures fit the sums.
    pub const MAX_SAMPLES: u32 = 256;

    /// `sharp` is the frame at its own time, and is no sample. Unless `is_linear`, levels are averaged as they are.
    pub fn new(sharp: &'a Image, is_linear: bool) -> Self {
        Self { sharp, is_linear, count: 0, rows: vec![Default::default(); sharp.pixels().height], largest_change: 0 }
    }

    fn weighed(is_linear: bool) -> impl Fn([u8; 4]) -> [u32; 4] {
        let amounts = if is_linear { SRGB.0 } else { std::array::from_fn(|level| level as u32 * 257) };
        move |[red, green, blue, alpha]| {
            let [red, green, blue] = [red, green, blue].map(|level| amounts[usize::from(level)] * u32::from(alpha));
            [red, green, blue, alpha.into()]
        }
    }

    /// A picture of the sharp one's size. Rows that are the same in both cost only the comparison.
    pub fn add(&mut self, sample: &Pixels<'_>) {
        let (sharp, weighed) = (self.sharp.pixels(), Self::weighed(self.is_linear));
        self.count += 1;
        for (y, (count, sums)) in self.rows.iter_mut().enumerate().filter(|(y, _)| row(sample, *y) != row(&sharp, *y)) {
            *count += 1;
            sums.resize(sharp.width, [0; 4]);
            for (x, sum) in sums.iter_mut().enumerate() {
                let (own, still) = (sample.at(x, y), sharp.at(x, y));
                for (part, amount) in weighed(own).into_iter().enumerate() {
                    sum[part] += amount;
                    self.largest_change = self.largest_change.max(own[part].abs_diff(still[part]));
                }
            }
        }
    }

    pub fn develop(self) -> Image {
        let (sharp, weighed) = (self.sharp.pixels(), Self::weighed(self.is_linear));
        let level = |amount: u32| if self.is_linear { SRGB.1[amount as usize] } else { ((amount + 128) / 257) as u8 };
        let mut bytes = sharp.to_rgba();
        for (row, (count, sums)) in bytes.chunks_exact_mut(sharp.width * 4).zip(&self.rows) {
            for (pixel, sum) in row.as_chunks_mut().0.iter_mut().zip(sums) {
                let still = weighed(*pixel);
                let [red, green, blue, alpha] = std::array::from_fn(|at| sum[at] + still[at] * (self.count - count));
                let [red, green, blue] = [red, green, blue].map(|sum| level(sum / alpha.max(1)));
                *pixel = [red, green, blue, ((alpha + self.count / 2) / self.count) as u8];
            }
        }
        Image::copy_of(&Pixels { bytes: &bytes, layout: Layout::Rgba, stride: sharp.width * 4, ..sharp })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column(pixels: &[[u8; 4]]) -> Image {
        let (bytes, height) = (pixels.as_flattened(), pixels.len());
        Image::copy_of(&Pixels { bytes, layout: Layout::Rgba, stride: 4, width: 1, height })
    }

    fn mean(samples: &[Image], is_linear: bool) -> Vec<u8> {
        let mut exposure = Exposure::new(&samples[0], is_linear);
        samples.iter().for_each(|sample| exposure.add(&sample.pixels()));
        exposure.develop().pixels().to_rgba()
    }

    #[test]
    fn light_is_averaged_and_what_is_clear_adds_no_colour() {
        let samples = [column(&[[0, 0, 0, 255], [255, 0, 0, 255]]), column(&[[255, 255, 255, 255], [0, 255, 0, 0]])];
        // Half of white's light is sRGB's level 187.52.
        assert_eq!(mean(&samples, true), [188, 188, 188, 255, 255, 0, 0, 128]);
        assert_eq!(mean(&samples, false), [127, 127, 127, 255, 255, 0, 0, 128]);
    }

    #[test]
    fn a_level_that_stays_beside_one_that_moves_is_kept_exactly() {
        let ramp = |moving| column(&(0..=255).map(|level| [level, moving, 255, 255]).collect::<Vec<_>>());
        let samples: Vec<Image> = (0..Exposure::MAX_SAMPLES).map(|index| ramp(index as u8)).collect();
        for is_linear in [true, false] {
            assert!(mean(&samples, is_linear).chunks(4).map(|pixel| pixel[0]).eq(0..=255));
        }
    }
}
