//! [`Clips`]: when each clip of one composition starts and ends. `Timing` of the page runtime agrees.

use super::page::{Outcome, Page, refuse};
use crate::composition::{number, seconds};
use crate::markup::Element;
use std::collections::HashMap;

/// Edges this near each other are one. It is less than a frame at 30 a second, and more than authors round by.
pub(super) const NEAR: f64 = 0.015;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Sound,
    Video,
    /// It holds a composition.
    Host,
    Plain,
    /// The time from one `scene:` label to the next.
    Label,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Declared,
    /// When its media or its composition does.
    Natural,
    /// With what is around it.
    Open,
    /// As only the running page can tell.
    Unknown,
}

#[derive(Debug, Clone)]
pub(super) struct Clip<'a> {
    pub element: Option<&'a Element>,
    pub name: String,
    pub kind: Kind,
    pub start: f64,
    pub end: f64,
    pub ending: Ending,
    pub parent: Option<usize>,
    /// The clip from whose end it starts, and what `data-start` calls it.
    pub follows: Option<(usize, &'a str)>,
}

pub(super) fn time(element: &Element, name: &str) -> Option<f64> {
    element.attribute(name).and_then(seconds)
}

/// The attributes that may hold an in point, of which the first counts.
pub(super) const IN_POINTS: [&str; 2] = ["data-playback-start", "data-media-start"];

pub(super) fn in_point(element: &Element) -> f64 {
    IN_POINTS.iter().find_map(|name| time(element, name).filter(|point| *point >= 0.0)).unwrap_or(0.0)
}

pub(super) fn rate(element: &Element) -> f64 {
    let rate = element.attribute("data-playback-rate").and_then(number).filter(|rate| *rate > 0.0);
    rate.map_or(1.0, |rate| rate.clamp(0.1, 10.0))
}

/// Whether its start counts from the film's, wherever it lies.
pub(super) fn is_global(element: &Element) -> bool {
    element.attribute("data-hf-media-start-basis") == Some("global")
}

impl Clip<'_> {
    pub fn has(&self, attribute: &str) -> bool {
        self.element.is_some_and(|element| element.attribute(attribute).is_some())
    }

    pub fn is_media(&self) -> bool {
        matches!(self.kind, Kind::Sound | Kind::Video)
    }

    /// The seconds that have been trimmed off its front.
    pub fn head(&self) -> f64 {
        match self.element {
            Some(element) if self.kind == Kind::Plain => time(element, "data-trimmed").unwrap_or(0.0),
            Some(element) => in_point(element) / rate(element),
            None => 0.0,
        }
    }

    pub fn middle(&self) -> f64 {
        self.start.midpoint(self.end)
    }

    pub fn holds(&self, other: &Clip<'_>) -> bool {
        self.start <= other.start + NEAR && other.end <= self.end + NEAR
    }
}

pub(super) struct Clips<'a> {
    pub page: &'a Page,
    pub scope: Option<usize>,
    /// Outer ones before what they hold.
    pub all: Vec<Clip<'a>>,
    /// When the composition ends.
    pub length: f64,
    /// It is an om film's.
    pub times_only_media: bool,
    by_element: HashMap<usize, usize>,
}

/// What reading a composition needs to know from outside its page.
pub(super) struct Setting<'a> {
    pub length: Option<f64>,
    pub is_part: bool,
    pub times_only_media: bool,
    /// How long the source of a media element or a host lasts.
    pub source_length: &'a dyn Fn(&Element) -> Option<f64>,
}

fn kind_of(element: &Element, times_only_media: bool) -> Option<Kind> {
    let has = |name| element.attribute(name).is_some();
    match element.tag.as_str() {
        "audio" => Some(Kind::Sound),
        "video" => Some(Kind::Video),
        _ if times_only_media => None,
        _ if has("data-composition-src") || (has("data-composition-id") && has("data-start")) => Some(Kind::Host),
        _ => has("data-start").then_some(Kind::Plain),
    }
}

/// The seconds of what follows a clip's name in a time, as `- 0.5` does.
fn offset(rest: &str) -> f64 {
    let size = rest.trim().get(1..).and_then(seconds).unwrap_or(0.0);
    if rest.trim().starts_with('-') { -size } else { size }
}

/// The attribute in which a root gives its length in seconds, or would.
pub(super) fn length_attribute(root: &Element) -> &'static str {
    let is_from_zero = root.attribute("data-start").is_none() || time(root, "data-start") == Some(0.0);
    let has_end = is_from_zero && root.attribute("data-duration").is_none() && time(root, "data-end").is_some();
    if has_end { "data-end" } else { "data-duration" }
}

impl<'a> Clips<'a> {
    pub fn read(page: &'a Page, scope: Option<usize>, setting: &Setting<'_>) -> Outcome<Self> {
        let (times_only_media, root) = (setting.times_only_media, page.root());
        let mut clips =
            Self { page, scope, all: Vec::new(), length: 0.0, times_only_media, by_element: HashMap::new() };
        for element in page.markup.live(setting.is_part) {
            let Some(kind) = kind_of(element, times_only_media) else { continue };
            if page.scope_of(element.index) != scope || root == Some(element.index) {
                continue;
            }
            let own = element.attribute("id").or(element.attribute("data-composition-id"));
            let name = own.map_or_else(|| format!("the <{}> of line {}", element.tag, element.line), str::to_owned);
            let parent = element.parent.and_then(|parent| clips.holding(parent));
            clips.by_element.insert(element.index, clips.all.len());
            let (start, end, ending) = (f64::NAN, f64::NAN, Ending::Open);
            clips.all.push(Clip { element: Some(element), name, kind, start, end, ending, parent, follows: None });
        }
        for at in 0..clips.all.len() {
            clips.all[at].follows = clips.reference(at)?;
        }
        for at in 0..clips.all.len() {
            clips.resolve(at, setting)?;
        }
        let ends = clips.all.iter().map(|clip| clip.end.max(clip.start));
        clips.length = setting.length.unwrap_or_else(|| ends.fold(0.0, f64::max));
        for at in 0..clips.all.len() {
            let around = clips.all[at].parent.map_or(clips.length, |parent| clips.all[parent].end);
            let clip = &mut clips.all[at];
            if clip.end.is_nan() {
                clip.end = around.max(clip.start);
            }
        }
        Ok(clips)
    }

    /// Adds the scenes that labels mark, each with its name and time.
    pub fn add_labels(&mut self, mut labels: Vec<(String, f64)>) {
        labels.sort_by(|a, b| a.1.total_cmp(&b.1));
        for (at, (name, start)) in labels.iter().enumerate() {
            let end = labels.get(at + 1).map_or(self.length, |next| next.1).max(*start);
            let (name, kind, ending) = (name.clone(), Kind::Label, Ending::Declared);
            self.all.push(Clip { element: None, name, kind, start: *start, end, ending, parent: None, follows: None });
        }
    }

    pub fn of_element(&self, index: usize) -> Option<usize> {
        self.by_element.get(&index).copied()
    }

    /// The clip that an element is, or else the nearest one that it lies in.
    pub fn holding(&self, index: usize) -> Option<usize> {
        self.of_element(index).or_else(|| self.page.around(index).find_map(|above| self.of_element(above.index)))
    }

    /// A clip's ancestors, nearest first.
    pub fn around(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.all[at].parent, |&above| self.all[above].parent)
    }

    /// The clip that a time such as `intro + 1` counts from, and its name there.
    fn named_in<'t>(&self, text: &'t str) -> Option<(usize, &'t str)> {
        let shifted = text.rsplit_once(['+', '-']).filter(|(_, offset)| seconds(offset).is_some());
        let mut names = [Some(text), shifted.map(|(id, _)| id.trim_end())].into_iter().flatten();
        names.find_map(|name| Some((self.of_element(self.page.named(name)?.index)?, name)))
    }

    /// The clip that an element's `data-end` names, and the seconds after its end.
    pub fn ends_after(&self, element: &Element) -> Option<(usize, f64)> {
        let text = element.attribute("data-end")?.trim();
        let (at, name) = self.named_in(text).filter(|(at, _)| self.all[*at].ending != Ending::Unknown)?;
        Some((at, offset(&text[name.len()..])))
    }

    fn reference(&self, at: usize) -> Outcome<Option<(usize, &'a str)>> {
        let text = self.all[at].element.and_then(|element| element.attribute("data-start")).unwrap_or("0").trim();
        if seconds(text).is_some() {
            return Ok(None);
        }
        match self.named_in(text) {
            Some(found) => Ok(Some(found)),
            None => {
                let name = &self.all[at].name;
                let problem = format!("has {name} start at {text:?}, which is no clip of the same composition.");
                refuse("path", "unknown_time", format!("{problem} Give it a start in seconds."))
            }
        }
    }

    /// Works out a clip's times, after those of the clips that it follows.
    fn resolve(&mut self, first: usize, setting: &Setting<'_>) -> Outcome<()> {
        let chain = std::iter::successors(Some(first), |&at| self.all[at].follows.map(|(other, _)| other));
        let chain: Vec<usize> = chain.take_while(|&at| self.all[at].start.is_nan()).take(self.all.len() + 1).collect();
        if chain.len() > self.all.len() {
            let problem = format!("has clips that start from each other's ends, {} among them.", self.all[first].name);
            return refuse("path", "unknown_time", problem);
        }
        for at in chain.into_iter().rev() {
            let Clip { element: Some(element), kind, follows, .. } = self.all[at] else { continue };
            let text = element.attribute("data-start").unwrap_or("0").trim();
            let start = match follows.map(|(other, name)| (&self.all[other], &text[name.len()..])) {
                Some((other, _)) if other.ending == Ending::Unknown => return unknown_length(other, "path"),
                Some((other, rest)) => other.end.max(other.start) + offset(rest),
                None => seconds(text).unwrap_or(0.0),
            }
            .max(0.0);
            let duration = time(element, "data-duration").filter(|duration| *duration > 0.0);
            let is_endless = ["loop", "data-music"].iter().any(|name| element.attribute(name).is_some())
                || (kind == Kind::Plain && element.tag != "img");
            let (end, ending) = match duration.map(|duration| start + duration).or(time(element, "data-end")) {
                Some(end) => (end, Ending::Declared),
                // It ends with another clip.
                None if element.attribute("data-end").is_some() => (f64::NAN, Ending::Unknown),
                None if is_endless => (f64::NAN, Ending::Open),
                None => (setting.source_length)(element).map_or((f64::NAN, Ending::Unknown), |length| {
                    (start + (length - in_point(element)).max(0.0) / rate(element), Ending::Natural)
                }),
            };
            let clip = &mut self.all[at];
            (clip.start, clip.end, clip.ending) = (start, end, ending);
        }
        Ok(())
    }
}

pub(super) fn unknown_length<T>(clip: &Clip<'_>, field: &'static str) -> Outcome<T> {
    let problem = format!("depends on the length of {}, which only the running film knows.", clip.name);
    refuse(field, "unknown_time", format!("{problem} Give it a data-duration first."))
}
