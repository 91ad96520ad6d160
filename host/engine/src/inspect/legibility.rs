//! [`Legibility`]: which texts stay too faint from picture to picture, and when another picture is needed to tell.

use motionbox_picture::{Lettering, Pixels};
use serde::Deserialize;
use std::collections::BTreeMap;

/// In pauses: how long a measurement lasts, and how long a line of the source waits to have another picture taken.
const LASTS: u32 = 9;
const WAITS: u32 = 3;
/// Text that is lit in another colour at another time may be dull, down to this contrast.
const DULL: f64 = 1.3;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(crate) struct Place {
    pub file: String,
    pub line: u32,
}

#[derive(Deserialize)]
pub(crate) struct Fault {
    #[serde(flatten)]
    pub place: Place,
    pub code: String,
    pub message: String,
    pub frame: u32,
    /// About the share of the text that is lost.
    pub harm: f64,
    pub quote: String,
}

/// What `texts` of `inspect.js` gives.
#[derive(Deserialize)]
pub(crate) struct Text {
    /// The same for as long as the text keeps its paint.
    look: u32,
    #[serde(flatten)]
    place: Place,
    quote: String,
    /// The contrast that text of its size needs.
    least: f64,
    /// Below this contrast it is taken to be hidden on purpose, such as behind a mask.
    floor: f64,
    #[serde(flatten)]
    pub lettering: Lettering,
}

#[derive(Default)]
struct Record {
    measured_at: u32,
    was_clear: bool,
    /// The first of the pictures in which it has been faint since.
    faint: Option<(u32, f64, Text)>,
    is_confirmed: bool,
}

pub(crate) struct Legibility {
    /// The frames from one chance of a picture to the next.
    pause: u32,
    records: BTreeMap<u32, Record>,
    asked_at: BTreeMap<Place, u32>,
}

impl Legibility {
    pub fn new(pause: u32) -> Self {
        Self { pause, records: BTreeMap::new(), asked_at: BTreeMap::new() }
    }

    /// Whether a text was faint just now, and may have been so only in passing.
    pub fn has_doubts(&self, frame: u32) -> bool {
        let is_open = |record: &Record| record.faint.is_some() && !record.is_confirmed;
        self.records.values().any(|record| is_open(record) && frame <= record.measured_at + 2 * self.pause)
    }

    pub fn wants_picture(&mut self, frame: u32, texts: &[Text], is_judged: bool) -> bool {
        let mut wants = false;
        for text in texts {
            let record = self.records.get(&text.look);
            let age = record.map_or(u32::MAX, |record| frame.saturating_sub(record.measured_at));
            if let Some(record) = record.filter(|record| record.faint.is_some()) {
                wants |= !record.is_confirmed && age >= self.pause / 2;
            } else if is_judged
                && age > LASTS * self.pause
                && text.lettering.declared().is_none_or(|ratio| ratio < text.least)
                && self.asked_at.get(&text.place).is_none_or(|asked| frame >= asked + WAITS * self.pause)
            {
                self.asked_at.insert(text.place.clone(), frame);
                wants = true;
            }
        }
        wants
    }

    /// A frame that is not judged can only confirm or clear what was seen before.
    pub fn measure(&mut self, frame: u32, texts: Vec<Text>, pixels: &Pixels<'_>, is_judged: bool) {
        for text in texts {
            let Some(ratio) = text.lettering.measured(pixels) else { continue };
            let record = self.records.entry(text.look).or_default();
            record.measured_at = frame;
            match &record.faint {
                _ if record.is_confirmed => {}
                _ if ratio >= text.least || ratio <= text.floor => (record.faint, record.was_clear) = (None, true),
                Some((since, ..)) => record.is_confirmed = frame >= since + self.pause,
                None => record.faint = is_judged.then_some((frame, ratio, text)),
            }
        }
    }

    /// `held` has the looks that lasted, each with whether its text is also shown in another colour.
    pub fn faults(self, held: &BTreeMap<u32, bool>) -> impl Iterator<Item = Fault> {
        self.records.into_iter().filter_map(|(look, record)| {
            let (frame, ratio, text) = record.faint.filter(|_| record.is_confirmed || !record.was_clear)?;
            held.get(&look).filter(|&&is_relit| !is_relit || ratio < DULL)?;
            // Rounded down, so that it never reads as enough.
            let shown = (ratio * 10.0).floor() / 10.0;
            let message = format!("{} has a contrast of {shown:.1}, and needs {}", text.quote, text.least);
            Some(Fault {
                place: text.place,
                code: "low-contrast".into(),
                message,
                frame,
                harm: 0.5 * (text.least - ratio) / (text.least - 1.0),
                quote: text.quote,
            })
        })
    }
}
