//! The attributes that say what a plan has decided.

use super::clips::{Clip, Ending, IN_POINTS, Kind, in_point, rate, time};
use super::cue::written;
use super::plan::{Plan, Slot, differs};
use crate::composition::number;
use crate::edit::set_attributes;
use crate::markup::{Element, Markup};
use crate::rewrite::apply;
use std::collections::BTreeMap;

pub(super) type Attributes = BTreeMap<String, String>;

/// A time in the unit of `old`.
fn like(old: Option<&str>, seconds: f64) -> String {
    match old.unwrap_or("").trim().to_ascii_lowercase() {
        old if old.ends_with("ms") => format!("{}ms", written(seconds * 1000.0)),
        old if old.ends_with('s') => format!("{}s", written(seconds)),
        _ => written(seconds),
    }
}

/// An attribute with a new time, unless it already has that one.
pub(super) fn timed(element: &Element, name: &str, seconds: f64) -> Option<(String, String)> {
    let is_new = time(element, name).is_none_or(|old| differs(old, seconds));
    is_new.then(|| (name.to_owned(), like(element.attribute(name), seconds)))
}

/// A reference stays a reference, with whatever offset it now needs.
fn start(plan: &Plan<'_>, clip: &Clip<'_>, element: &Element, slot: Slot) -> Option<(String, String)> {
    let Some((other, name)) = clip.follows else {
        return timed(element, "data-start", slot.start).filter(|_| differs(slot.start, clip.start));
    };
    let old = &plan.clips.all[other];
    let old_mark = if matches!(old.ending, Ending::Declared | Ending::Natural) { old.end } else { old.start };
    let offset = slot.start - plan.mark(other);
    let text = match offset {
        _ if !differs(offset, clip.start - old_mark) => return None,
        _ if !differs(offset, 0.0) => name.to_owned(),
        _ => format!("{name} {} {}", if offset < 0.0 { '-' } else { '+' }, written(offset.abs())),
    };
    Some(("data-start".to_owned(), text))
}

/// A volume lane's points count from the clip's start.
fn lane(plan: &Plan<'_>, clip: &Clip<'_>, json: &str, slot: Slot) -> Option<String> {
    let edits = json.match_indices("\"t\"").filter_map(|(at, key)| {
        let value = json[at + key.len()..].trim_start().strip_prefix(':')?.trim_start();
        let digits = value.find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c))?;
        let (from, old) = (json.len() - value.len(), number(&value[..digits])?);
        let time = clip.start + old;
        let new = plan.cut.filter(|_| slot.spans).map_or(time + slot.content, |cut| cut.map(time)) - slot.start;
        differs(new, old).then(|| (from..from + digits, written(new)))
    });
    Some(apply(json, edits.collect())).filter(|new| new != json)
}

/// Whether a clip that has no room must be hidden. One that only shows inside its parent is hidden by that.
pub(super) fn must_hide(plan: &Plan<'_>, at: usize) -> bool {
    let (clip, slot) = (&plan.clips.all[at], plan.slots[at]);
    let is_outside = |above: Slot| slot.start >= above.end || slot.end <= above.start;
    slot.is_dropped && !(clip.kind == Kind::Plain && plan.clips.around(at).any(|above| is_outside(plan.slots[above])))
}

/// Only those that change.
pub(super) fn attributes(plan: &Plan<'_>, at: usize, element: &Element) -> Attributes {
    let (clip, slot) = (&plan.clips.all[at], plan.slots[at]);
    let mut changed = Attributes::from_iter(start(plan, clip, element, slot));
    let has_duration = time(element, "data-duration").is_some_and(|duration| duration > 0.0);
    let is_as_long = clip.ending == Ending::Natural && !differs(slot.end, clip.end + slot.content);
    if !has_duration && time(element, "data-end").is_some() {
        changed.extend(timed(element, "data-end", slot.end));
    } else if plan.has_end(at) && !is_as_long {
        changed.extend(timed(element, "data-duration", slot.end - slot.start));
    }
    let trim = slot.start - clip.start - slot.content;
    if differs(trim, 0.0) {
        let trimmed = time(element, "data-trimmed").unwrap_or(0.0) + trim;
        if matches!(clip.kind, Kind::Plain | Kind::Video) && (trimmed > 0.0 || clip.has("data-trimmed")) {
            changed.extend(timed(element, "data-trimmed", trimmed.max(0.0)));
        }
        let point = (in_point(element) + trim * rate(element)).max(0.0);
        let mut names: Vec<&str> = IN_POINTS.into_iter().filter(|name| clip.has(name)).collect();
        names.extend(names.is_empty().then_some("data-media-start"));
        changed
            .extend(names.iter().filter(|_| clip.kind != Kind::Plain).filter_map(|name| timed(element, name, point)));
    }
    let lane = element.attribute("data-automation").and_then(|json| lane(plan, clip, json, slot));
    changed.extend(lane.map(|json| ("data-automation".to_owned(), json)));
    if must_hide(plan, at) && !clip.has("data-hidden") {
        changed.insert("data-hidden".to_owned(), String::new());
    }
    changed
}

/// `html` with new attributes on the elements with these indexes.
pub(super) fn with_attributes(html: &str, changes: &BTreeMap<usize, Attributes>) -> String {
    let elements = Markup::parse(html).elements;
    let edits = changes.iter().filter(|(_, values)| !values.is_empty()).filter_map(|(&index, values)| {
        let element = &elements[index];
        let tag = element.name_end - element.tag.len() - 1..element.text.start;
        Some((tag.clone(), set_attributes(&html[tag], 0, values).ok()?))
    });
    apply(html, edits.collect())
}
