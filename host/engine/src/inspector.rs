//! [`Inspector`]: what is wrong with the text of the frames that a page shows.

use crate::page::Page;
use crate::picture::{Pixels, Screenshot};
use crate::{Film, Result};
use motionbox_film::{Finding, FrameRate, Severity};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use std::collections::BTreeMap;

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

#[derive(Deserialize)]
struct Place {
    file: String,
    line: u32,
}

/// What `inspect` of `inspect.js` gives.
#[derive(Deserialize)]
struct Inspection {
    findings: Vec<Seen>,
    swaps: Vec<Swap>,
    boxes: Vec<TextBox>,
}

#[derive(Deserialize)]
struct Seen {
    #[serde(flatten)]
    place: Place,
    code: String,
    message: String,
}

#[derive(Deserialize)]
struct Swap {
    #[serde(flatten)]
    place: Place,
    family: String,
}

#[derive(Deserialize)]
struct TextBox {
    #[serde(flatten)]
    place: Place,
    text: String,
    /// The contrast that text of its size needs.
    least: f64,
    /// Below this contrast it is taken to be hidden on purpose, such as behind a mask.
    #[serde(default)]
    floor: f64,
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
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
    rate: FrameRate,
    /// The first sighting of each fault, by its place, its code, and for a font its message.
    found: BTreeMap<(String, u32, &'static str, String), Finding>,
}

impl Inspector {
    pub fn new(film: &Film<'_>) -> Self {
        Self { rate: film.composition.rate, found: BTreeMap::new() }
    }

    /// Inspects the frame last reached: its fonts, and with its picture also its layout and contrast.
    pub fn frame(&mut self, page: &mut Page<'_>, frame: u32, picture: Option<&Screenshot>) -> Result<()> {
        let Inspection { findings, swaps, boxes } =
            page.stage(&format!("inspecting frame {frame}"), &format!("inspect({})", picture.is_some()))?;
        for Seen { place, code, message } in findings {
            self.add(frame, place, &code, message);
        }
        for (index, Swap { place, family }) in swaps.into_iter().enumerate() {
            let message = format!("the font {family:?} is not there, and {} was drawn", drawn_font(page, index)?);
            self.add(frame, place, "font-swapped", message);
        }
        for text in boxes {
            let ratio = picture.map_or(0.0, |picture| contrast(&picture.pixels(), &text));
            if ratio > text.floor && ratio < text.least {
                let message = format!("{} has a contrast of {ratio:.1}, and needs {}", text.text, text.least);
                self.add(frame, text.place, "low-contrast", message);
            }
        }
        Ok(())
    }

    fn add(&mut self, frame: u32, place: Place, code: &str, message: String) {
        let time = Some((self.rate.time_of(frame) * 1000.0).round() / 1000.0);
        let Some(finding) = (Seen { place, code: code.to_owned(), message }).at(time) else { return };
        let detail = if ["font-swapped", "missing-glyph"].contains(&code) { &*finding.message } else { "" };
        self.found.entry((finding.file.clone(), finding.line, finding.code, detail.to_owned())).or_insert(finding);
    }

    pub fn findings(self) -> Vec<Finding> {
        self.found.into_values().collect()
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

/// WCAG's ratio of the lightest pixels in the box to the darkest, less the 1% at each extreme.
fn contrast(pixels: &Pixels<'_>, text: &TextBox) -> f64 {
    let linear: Vec<f64> = (0..256)
        .map(|level| f64::from(level) / 255.0)
        .map(|value| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) })
        .collect();
    let mut lights = Vec::new();
    for y in text.top as usize..(text.bottom.ceil() as usize).min(pixels.height) {
        for x in text.left as usize..(text.right.ceil() as usize).min(pixels.width) {
            let [red, green, blue, _] = pixels.at(x, y).map(|level| linear[usize::from(level)]);
            lights.push(0.2126 * red + 0.7152 * green + 0.0722 * blue);
        }
    }
    lights.sort_unstable_by(f64::total_cmp);
    let at = |share: f64| lights.get((lights.len() as f64 * share) as usize).map_or(1.0, |light| light + 0.05);
    at(0.99) / at(0.01)
}
