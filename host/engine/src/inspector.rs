//! [`Inspector`]: what is wrong with the text of a film as a page plays it. The page keeps watch on layout and fonts,
//! and contrast is measured here, in pictures.

use crate::Result;
use crate::legibility::{Legibility, Text};
use crate::page::Page;
use crate::picture::Screenshot;
use motionbox_film::{Finding, Severity};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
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

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(crate) struct Place {
    file: String,
    line: u32,
}

#[derive(Deserialize)]
pub(crate) struct Seen {
    #[serde(flatten)]
    pub place: Place,
    pub code: String,
    pub message: String,
}

#[derive(Deserialize)]
pub(crate) struct Sighting {
    #[serde(flatten)]
    pub seen: Seen,
    pub frame: u32,
    /// About the share of the text that is lost.
    pub harm: f64,
    pub quote: String,
}

/// What `verdict` of `inspect.js` gives.
#[derive(Deserialize)]
struct Verdict {
    layout: Vec<Sighting>,
    glyphs: Vec<Sighting>,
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

/// Reads back what [`Inspector::findings`] gave.
pub(crate) fn read_findings<'de, D: Deserializer<'de>>(stored: D) -> std::result::Result<Vec<Finding>, D::Error> {
    #[derive(Deserialize)]
    struct Stored {
        #[serde(flatten)]
        seen: Seen,
        time: Option<f64>,
    }
    Ok(Vec::<Stored>::deserialize(stored)?.into_iter().filter_map(|one| one.seen.at(one.time)).collect())
}

impl Seen {
    /// The page is the film's, so only codes that are known here are taken.
    fn at(self, time: Option<f64>) -> Option<Finding> {
        let Self { place: Place { file, line }, code, message } = self;
        let (&(code, fix), message) = (FIXES.iter().find(|(known, _)| *known == code)?, message.chars().take(600));
        Some(Finding {
            severity: Severity::Warning,
            code,
            file,
            line,
            time,
            message: message.collect(),
            fix: fix.into(),
        })
    }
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
        page.stage::<()>("watching the text", &format!("inspect('watch', {}, {step})", json!(frames)))?;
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
            let texts: Vec<Text> = page.stage(&format!("inspecting frame {frame}"), "inspect('settledTexts')")?;
            if self.legibility.wants_picture(frame, &texts, is_judged) {
                page.show(frame)?;
                let picture = page.with_pixels(Screenshot::copy_of)?;
                self.frame(page, frame, &picture)?;
            }
        }
        page.pass_to(end.max(page.next))
    }

    /// Measures the contrast of the text in the frame last shown.
    pub fn frame(&mut self, page: &mut Page<'_>, frame: u32, picture: &Screenshot) -> Result<()> {
        let texts = page.stage(&format!("inspecting frame {frame}"), &format!("inspect('texts', {frame})"))?;
        self.legibility.measure(frame, texts, &picture.pixels(), self.judges(frame));
        Ok(())
    }

    /// Faults of layout and contrast, the worst first, and then those of fonts. No frame is to be shown after this.
    pub fn findings(self, page: &mut Page<'_>) -> Result<Vec<Finding>> {
        let Verdict { mut layout, glyphs: mut fonts, swaps, held } =
            page.stage("judging the text", "inspect('verdict')")?;
        layout.extend(self.legibility.faults(&held.into_iter().collect()));
        layout.sort_by(|a, b| b.harm.total_cmp(&a.harm).then(a.frame.cmp(&b.frame)));
        let mut quoted = BTreeMap::<_, Vec<String>>::new();
        layout.retain(|Sighting { seen, quote, .. }| {
            let alike = quoted.entry((seen.place.clone(), seen.code.clone())).or_default();
            let is_new = alike.len() < MAX_ALIKE && !alike.contains(quote);
            alike.extend(is_new.then(|| quote.clone()));
            is_new
        });
        for (index, Swap { place, frame, family }) in swaps.into_iter().enumerate() {
            let message = format!("the font {family:?} is not there, and {} was drawn", drawn_font(page, index)?);
            let seen = Seen { place, code: "font-swapped".into(), message };
            fonts.push(Sighting { seen, frame, harm: 0.0, quote: family });
        }
        fonts.sort_by_key(|Sighting { seen, .. }| (seen.place.clone(), seen.code.clone()));
        let time = |frame| (page.film.composition.rate.time_of(frame) * 1000.0).round() / 1000.0;
        Ok(layout.into_iter().chain(fonts).filter_map(|one| one.seen.at(Some(time(one.frame)))).collect())
    }
}

fn drawn_font(page: &mut Page<'_>, index: usize) -> Result<String> {
    for method in ["DOM.enable", "CSS.enable", "DOM.getDocument"] {
        page.call(method, json!({}))?;
    }
    let element =
        page.call("Runtime.evaluate", json!({ "expression": format!("frames[0].__motionboxSwapped[{index}]") }))?;
    let node = page.call("DOM.requestNode", json!({ "objectId": element["result"]["objectId"] }))?;
    let drawn = page.call("CSS.getPlatformFontsForNode", node)?;
    for method in ["CSS.disable", "DOM.disable"] {
        page.call(method, json!({}))?;
    }
    let most_used = drawn["fonts"].as_array().into_iter().flatten().max_by_key(|font| font["glyphCount"].as_u64());
    Ok(most_used.map_or("another".to_owned(), |font: &Value| font["familyName"].to_string()))
}
