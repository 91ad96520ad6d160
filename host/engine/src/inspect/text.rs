//! [`Inspector`]: what is wrong with the text of a film as a page plays it. The page keeps watch on layout and fonts,
//! and contrast is measured here, in pictures.

use crate::inspect::legibility::{Fault, Legibility, Place, Text};
use motionbox_model::{Finding, Result, Severity};
use motionbox_page::Page;
use motionbox_picture::Image;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::ops::Range;

const GLANCES_A_SECOND: f64 = 6.0;
/// The most texts that are reported for one code and one line of the source, from which a script may make many.
const MAX_ALIKE: usize = 3;

/// The codes that `inspect.js` gives, each with its fix.
const FIXES: [(&str, &str); 7] = [
    ("text-cut", "Shrink or move it, or mark it data-layout-allow-overflow."),
    ("text-clipped", "Give it room, or mark it data-layout-allow-overflow."),
    ("text-covered", "Move one of them, or mark the text data-layout-allow-occlusion."),
    ("text-overlap", "Move one of them, or mark it data-layout-allow-overlap."),
    ("low-contrast", "Change its colour, put something behind it, or mark it data-layout-allow-contrast."),
    ("missing-glyph", "Name a font that has them, such as \"Noto Sans SC\" or \"Noto Color Emoji\"."),
    ("font-swapped", "Bring the font with @font-face, or name one of Google Fonts in font-family."),
];

/// What `verdict` of `inspect.js` gives.
#[derive(Deserialize)]
struct Verdict {
    layout: Vec<Fault>,
    glyphs: Vec<Fault>,
    swaps: Vec<Swap>,
    held: Vec<(u32, bool)>,
}

#[derive(Deserialize)]
struct Swap {
    #[serde(flatten)]
    place: Place,
    frame: u32,
    family: String,
}

pub(crate) struct Inspector {
    frames: Vec<Range<u32>>,
    /// The frames from one chance of a picture to the next.
    pause: u32,
    legibility: Legibility,
}

impl Inspector {
    /// Has a page that has just loaded watch its text. What is wrong in `frames` will be reported.
    pub fn watch(page: &mut Page<'_>, frames: impl IntoIterator<Item = Range<u32>>) -> Result<Self> {
        let frames: Vec<_> = frames.into_iter().collect();
        let step = (page.film.composition.rate.per_second() / GLANCES_A_SECOND).round().max(1.0) as u32;
        page.inspect::<()>("watching the text", json!(["watch", frames, step]))?;
        Ok(Self { frames, pause: 2 * step, legibility: Legibility::new(2 * step) })
    }

    fn judges(&self, frame: u32) -> bool {
        self.frames.iter().any(|range| range.contains(&frame))
    }

    /// Replays the frames before `end`, and pictures those few that it needs for the contrast of their text.
    pub fn play_to(&mut self, page: &mut Page<'_>, end: u32) -> Result<()> {
        // Each comes after a glance.
        for frame in (page.next.next_multiple_of(self.pause) + 1..end).step_by(self.pause as usize) {
            let is_judged = self.judges(frame);
            if !is_judged && !self.legibility.has_doubts(frame) {
                continue;
            }
            page.pass_to(frame)?;
            let texts: Vec<Text> = page.inspect(&format!("inspecting frame {frame}"), json!(["settledTexts"]))?;
            if self.legibility.wants_picture(frame, &texts, is_judged) {
                self.show(page, frame)?;
            }
        }
        page.pass_to(end.max(page.next))
    }

    /// Plays up to a frame, and gives its picture.
    pub fn picture(&mut self, page: &mut Page<'_>, frame: u32) -> Result<Image> {
        self.play_to(page, frame).and_then(|()| self.show(page, frame))
    }

    fn show(&mut self, page: &mut Page<'_>, frame: u32) -> Result<Image> {
        page.show(frame)?;
        let picture = page.tab.with_pixels(Image::copy_of)?;
        self.frame(page, frame, &picture).map(|()| picture)
    }

    /// Measures the contrast of the text in the frame last shown.
    pub fn frame(&mut self, page: &mut Page<'_>, frame: u32, picture: &Image) -> Result<()> {
        let mut texts: Vec<Text> = page.inspect(&format!("inspecting frame {frame}"), json!(["texts", frame]))?;
        texts.iter_mut().for_each(|text| text.lettering.scale(page.film.composition.scale.into()));
        self.legibility.measure(frame, texts, &picture.pixels(), self.judges(frame));
        Ok(())
    }

    /// Faults of layout and contrast, the worst first, and then those of fonts. No frame is to be shown after this.
    pub fn findings(self, page: &mut Page<'_>) -> Result<Vec<Finding>> {
        let Verdict { mut layout, glyphs: mut fonts, swaps, held } =
            page.inspect("judging the text", json!(["verdict"]))?;
        layout.extend(self.legibility.faults(&held.into_iter().collect()));
        layout.sort_by(|a, b| b.harm.total_cmp(&a.harm).then(a.frame.cmp(&b.frame)));
        let mut quoted = BTreeMap::<_, Vec<String>>::new();
        layout.retain(|Fault { place, code, quote, .. }| {
            let alike = quoted.entry((place.clone(), code.clone())).or_default();
            let is_new = alike.len() < MAX_ALIKE && !alike.contains(quote);
            alike.extend(is_new.then(|| quote.clone()));
            is_new
        });
        for (index, Swap { place, frame, family }) in swaps.into_iter().enumerate() {
            let drawn = page.tab.drawn_font(&format!("frames[0].__motionboxSwapped[{index}]"))?;
            let drawn = drawn.map_or("another".to_owned(), |name| json!(name).to_string());
            let message = format!("the font {family:?} is not there, and {drawn} was drawn");
            fonts.push(Fault { place, code: "font-swapped".into(), message, frame, harm: 0.0, quote: family });
        }
        fonts.sort_by_key(|fault| (fault.place.clone(), fault.code.clone()));
        // The page is the film's, so only codes that are known here are taken.
        let finding = |Fault { place: Place { file, line }, code, message, frame, .. }| {
            let fix = FIXES.iter().find(|(known, _)| *known == code)?.1.to_owned();
            let time = Some((page.film.composition.rate.time_of(frame) * 1000.0).round() / 1000.0);
            Some(Finding {
                severity: Severity::Warning,
                code,
                file,
                line,
                time,
                message: message.chars().take(600).collect(),
                fix,
            })
        };
        Ok(layout.into_iter().chain(fonts).filter_map(finding).collect())
    }
}
