//! [`Lettering`]: a text's boxes and paint, and its contrast with what a picture shows around its letters.

use crate::Pixels;
use serde::Deserialize;
use std::sync::LazyLock;

/// So much of a text has to be faint for it to be hard to read.
const FAINT_SHARE: f64 = 0.25;
/// Any more is as good.
const FULL: f64 = 21.0;

static LINEAR: LazyLock<[f64; 256]> = LazyLock::new(|| {
    std::array::from_fn(|level| match level as f64 / 255.0 {
        value if value <= 0.04045 => value / 12.92,
        value => ((value + 0.055) / 1.055).powf(2.4),
    })
});

#[derive(Deserialize)]
pub struct Lettering {
    /// Left, top, right and bottom of each line's ink.
    lines: Vec<[f64; 4]>,
    /// The font's, as drawn.
    size: f64,
    /// None if only the pixels tell, as of a gradient. Thin strokes never reach their colour, so this is preferred.
    fill: Option<[u8; 3]>,
    alpha: f64,
    /// The share of the pixels around a letter that have to set it off. An outline or a shadow takes few.
    ground: f64,
    /// The darkest and the lightest that may be behind it, if the page can tell.
    behind: Option<[[u8; 3]; 2]>,
}

/// WCAG's luminance, with its allowance for flare.
fn light(colour: [u8; 3]) -> f64 {
    let [red, green, blue] = colour.map(|level| LINEAR[usize::from(level)]);
    0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
}

/// The value that this share of them is under.
fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let index = ((values.len() as f64 * share) as usize).min(values.len().checked_sub(1)?);
    Some(*values.select_nth_unstable_by(index, f64::total_cmp).1)
}

impl Lettering {
    fn against(&self, fill: [u8; 3], ground: [u8; 3]) -> f64 {
        let mix = |at: usize| self.alpha * f64::from(fill[at]) + (1.0 - self.alpha) * f64::from(ground[at]);
        let ratio = light(std::array::from_fn(|at| mix(at).round() as u8)) / light(ground);
        ratio.max(1.0 / ratio)
    }

    /// The least contrast that its styles promise.
    pub fn declared(&self) -> Option<f64> {
        let (fill, [darkest, lightest]) = (self.fill?, self.behind?);
        let is_between = (light(darkest)..light(lightest)).contains(&light(fill));
        Some(if is_between { 1.0 } else { self.against(fill, darkest).min(self.against(fill, lightest)) })
    }

    /// For a picture with so many pixels along one of the page's.
    pub fn scale(&mut self, scale: f64) {
        self.lines.as_flattened_mut().iter_mut().chain([&mut self.size]).for_each(|length| *length *= scale);
    }

    /// WCAG's ratio, letter by letter. None if it is not in the picture.
    pub fn measured(&self, pixels: &Pixels<'_>) -> Option<f64> {
        let size = self.size.max(4.0);
        let mut ratios = Vec::new();
        for &[left, top, right, bottom] in &self.lines {
            let (left, right) = (left.max(0.0), right.min(pixels.width as f64));
            let count = ((right - left) / size).round().max(1.0);
            let (width, margin) = ((right - left) / count, size / 10.0);
            for from in (0..count as usize).map(|index| left + index as f64 * width) {
                let cell = [from - margin, top - margin, from + width + margin, bottom + margin];
                ratios.extend(self.in_cell(pixels, cell));
            }
        }
        quantile(&mut ratios, FAINT_SHARE)
    }

    fn in_cell(&self, pixels: &Pixels<'_>, [left, top, right, bottom]: [f64; 4]) -> Option<f64> {
        let stride = (self.size as usize / 48).max(1);
        let span = |from: f64, to: f64, side: usize| (from as usize..(to.ceil() as usize).min(side)).step_by(stride);
        let mut values = Vec::new();
        for y in span(top, bottom, pixels.height) {
            for x in span(left, right, pixels.width) {
                let [red, green, blue, alpha] = pixels.at(x, y);
                // What will show through is not known.
                if alpha < 128 {
                    return Some(FULL);
                }
                let colour = [red, green, blue];
                values.push(self.fill.map_or_else(|| light(colour), |fill| self.against(fill, colour)));
            }
        }
        match self.fill {
            Some(_) => quantile(&mut values, 1.0 - self.ground),
            None => Some(quantile(&mut values, 0.99)? / quantile(&mut values, 0.01)?),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Layout;

    /// Of a line of 200 by 20 pixels, from the grey of each column.
    fn contrast(fill: Option<u8>, ground: f64, grey: impl Fn(usize) -> u8) -> f64 {
        let bytes: Vec<u8> = (0..200 * 20).flat_map(|index| [grey(index % 200); 3]).collect();
        let pixels = Pixels { bytes: &bytes, layout: Layout::Rgb, stride: 600, width: 200, height: 20 };
        let (lines, fill) = (vec![[0.0, 0.0, 200.0, 20.0]], fill.map(|level| [level; 3]));
        let ratio = Lettering { lines, size: 20.0, fill, alpha: 1.0, ground, behind: None }.measured(&pixels);
        (ratio.unwrap() * 10.0).round() / 10.0
    }

    #[test]
    fn thin_strokes_count_with_their_own_colour() {
        let hairlines = |x| if x % 10 == 0 { 0xbb } else { 255 };
        assert_eq!(contrast(Some(0), 0.25, hairlines), 21.0);
        assert_eq!(contrast(Some(0x99), 0.25, hairlines), 2.8);
    }

    #[test]
    fn a_sheer_box_promises_the_contrast_that_it_has_over_the_worst_picture() {
        let promised = |fill: u8, lightest: u8| {
            let (fill, behind) = (Some([fill; 3]), Some([[0; 3], [lightest; 3]]));
            Lettering { lines: vec![], size: 20.0, fill, alpha: 1.0, ground: 0.3, behind }.declared().unwrap().round()
        };
        assert_eq!(
            [promised(255, 0), promised(255, 51), promised(255, 230), promised(128, 230)],
            [21.0, 13.0, 1.0, 1.0]
        );
    }

    #[test]
    fn an_outline_sets_white_off_from_white() {
        assert_eq!(contrast(Some(255), 0.05, |x| if x % 10 == 0 { 0 } else { 255 }), 21.0);
        assert_eq!(contrast(Some(255), 0.05, |_| 255), 1.0);
    }

    #[test]
    fn a_word_that_is_lost_counts_and_a_letter_does_not() {
        let bright_until = |end| move |x| if x < end || x % 4 == 0 { 255 } else { 0 };
        assert_eq!(contrast(Some(255), 0.25, bright_until(80)), 1.0);
        assert_eq!(contrast(Some(255), 0.25, bright_until(20)), 21.0);
    }

    #[test]
    fn dark_specks_behind_white_letters_do_not_save_them() {
        assert_eq!(contrast(Some(255), 0.25, |x| if x % 10 == 0 { 0 } else { 255 }), 1.0);
    }

    #[test]
    fn a_gradient_fill_is_read_from_the_pixels() {
        assert_eq!(contrast(None, 0.25, |x| if x % 4 == 0 { 0x99 } else { 255 }), 2.8);
    }
}
