//! [`Editor`]: applies a change to one composition, and carries it to those around it and inside it.

use super::clips::{Clips, Ending, Kind, NEAR, Setting, in_point, is_global, length_attribute, rate, time};
use super::cue::{Anchor, Cue, written};
use super::follow::{follow, unfollowed};
use super::page::{Draft, Outcome, Page, refuse};
use super::plan::{Plan, differs, is_trim};
use super::scenes::{Scenes, mentions};
use super::terms::{Retime, Retimed, Shifted};
use super::write::{self, Attributes, must_hide, timed, with_attributes};
use super::{script, style};
use crate::markup::Element;
use crate::place::Place;
use crate::rewrite::{Edits, apply};
use crate::{MAX_SECONDS, Network, Source, Variables};
use motionbox_model::Finding;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

/// As deep as sub-compositions may nest.
const MAX_DEPTH: u32 = 20;
/// Nothing is timed to the words of these, so it is no news that they play on.
const MUSIC_WORDS: [&str; 5] = ["music", "bed", "bgm", "score", "ambience"];

/// Where a change came from, so that it does not go back there.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Asked,
    Inside,
    Around,
}

pub(super) struct Editor<'a> {
    draft: Draft<'a>,
    seconds_of: &'a dyn Fn(&str) -> Option<f64>,
    probed: RefCell<HashMap<String, Option<f64>>>,
    shifted: BTreeMap<(String, usize), Shifted>,
    lengths: BTreeMap<String, f64>,
    findings: Vec<Finding>,
    depth: u32,
}

/// A composition of a page, and the elements that show it.
struct Opened {
    page: Page,
    scope: Option<usize>,
    hosts: Vec<(String, usize)>,
}

impl<'a> Editor<'a> {
    pub fn new(source: &'a dyn Source, pages: &'a [String], seconds_of: &'a dyn Fn(&str) -> Option<f64>) -> Self {
        let (texts, probed, shifted, lengths, findings) = Default::default();
        Self { draft: Draft { source, pages, texts }, seconds_of, probed, shifted, lengths, findings, depth: 0 }
    }

    pub fn finish(self) -> Retimed {
        let Self { draft: Draft { source, mut texts, .. }, shifted, lengths, mut findings, .. } = self;
        texts.retain(|path, text| source.read(path).is_ok_and(|old| old != text.as_bytes()));
        findings.sort_by(|a, b| (&a.file, a.line, &a.code).cmp(&(&b.file, b.line, &b.code)));
        findings.dedup_by(|a, b| (&a.file, a.line, &a.code) == (&b.file, b.line, &b.code));
        Retimed { texts, clips: shifted.into_values().collect(), lengths, findings }
    }

    /// Clips that change places pass over each other, so what goes with each is settled before any moves. False, with
    /// nothing done, unless these are moves of several clips of one composition.
    pub fn move_together(&mut self, items: &[Retime]) -> Outcome<bool> {
        let [first, _, ..] = items else { return Ok(false) };
        let page = self.draft.page(&first.path)?;
        let Some(scope) = page.named(&first.id).map(|element| page.scope_of(element.index)) else { return Ok(false) };
        let opened = self.open(page, scope);
        let clips = self.clips(&opened, None)?;
        let moves = items.iter().map(|item| {
            let start = item.start.filter(|start| (0.0..=MAX_SECONDS).contains(start))?;
            Some((clips.of_element(opened.page.named(&item.id)?.index)?, start))
        });
        let Some(moves) = moves.collect::<Option<Vec<_>>>() else { return Ok(false) };
        let plan = Plan::of_moves(&clips, &moves, items.iter().any(|item| item.ripple.is_none()))?;
        self.carry_out(&opened, &plan, &self.cues(&clips), Origin::Asked, true).map(|()| true)
    }

    pub fn apply(&mut self, item: &Retime) -> Outcome<()> {
        let Retime { path, id, start, duration, ripple, closes_gap } = item;
        match (start, duration) {
            (None, None) => return refuse("duration", "invalid", "is required, unless start is given.".into()),
            (Some(start), _) if !(0.0..=MAX_SECONDS).contains(&if *closes_gap { start.abs() } else { *start }) => {
                return refuse("start", "invalid", format!("must be from 0 to {MAX_SECONDS} seconds."));
            }
            (_, Some(duration)) if !(0.001..=MAX_SECONDS).contains(duration) => {
                return refuse("duration", "invalid", format!("must be from 0.001 to {MAX_SECONDS} seconds."));
            }
            _ => {}
        }
        let page = self.draft.page(path)?;
        let index = page.named(id).map(|element| element.index);
        if index.is_some() && index == page.root() {
            let Some(length) = duration.filter(|_| start.is_none_or(|start| start == 0.0)) else {
                return refuse("start", "invalid", format!("cannot be set on {id}, the root. Give only a duration."));
            };
            return self.resize(&self.open(page, index), None, length, *ripple, Origin::Asked);
        }
        let scope = index.map_or(page.root(), |index| page.scope_of(index));
        let opened = self.open(page, scope);
        let mut clips = self.clips(&opened, None)?;
        let cues = self.cues(&clips);
        let mut target = index.and_then(|index| clips.of_element(index));
        if target.is_none() {
            let labels = cues.iter().filter_map(|cue| {
                Some((cue.label.as_ref()?.strip_prefix("scene:")?.to_owned(), cue.time.as_ref()?.seconds))
            });
            clips.add_labels(labels.collect());
            let name = id.strip_prefix("scene:").unwrap_or(id);
            target = clips.all.iter().position(|clip| clip.kind == Kind::Label && clip.name == name);
        }
        let Some(target) = target else {
            let names = clips.all.iter().filter(|clip| clip.has("id") || matches!(clip.kind, Kind::Label | Kind::Host));
            let names: Vec<&str> = names.map(|clip| clip.name.as_str()).take(30).collect();
            let known = if names.is_empty() { "It has none".into() } else { format!("It has {}", names.join(", ")) };
            let problem = format!("is {id:?}, and {path} has no clip with data-start, or scene label, of that name.");
            return refuse("id", "no_clip", format!("{problem} {known}."));
        };
        let old = &clips.all[target];
        if let Some(trimmed) = start.filter(|&start| is_trim(old, start, *duration)) {
            let closes = *ripple == Some(true) || (*closes_gap && Scenes::among(&clips, old.parent).has(target));
            let to = |start: f64, duration, ripple| Retime {
                start: Some(start),
                duration,
                ripple,
                closes_gap: false,
                ..item.clone()
            };
            let steps = match (closes, trimmed > old.start) {
                (true, true) => vec![to(trimmed, *duration, None), to(old.start, None, Some(true))],
                (true, false) => vec![to(2.0 * old.start - trimmed, None, Some(true)), to(old.start, *duration, None)],
                _ if trimmed < 0.0 => vec![to(0.0, Some(old.end), None)],
                _ => Vec::new(),
            };
            if !steps.is_empty() {
                return steps.iter().try_for_each(|step| self.apply(step));
            }
        }
        let plan = Plan::of_clip(&clips, target, (*start, *duration), *ripple)?;
        self.carry_out(&opened, &plan, &cues, Origin::Asked, true)
    }

    fn open(&self, page: Page, scope: Option<usize>) -> Opened {
        Opened { hosts: self.draft.hosts(&page, scope), page, scope }
    }

    /// The composition that a host shows.
    fn inside(&self, page: &Page, host: &Element) -> Option<Opened> {
        let Some(file) = self.draft.part_of(host) else {
            let template = page.named(&format!("{}-template", host.attribute("data-composition-id")?));
            let mut elements = page.markup.elements.iter();
            let root =
                elements.find(|one| template.is_some_and(|own| one.parent == Some(own.index)) && page.is_scope(one));
            return Some(self.open(self.draft.page(&page.path).ok()?, Some(root.unwrap_or(host).index)));
        };
        let page = self.draft.page(&file).ok()?;
        let root = page.root();
        Some(self.open(page, root))
    }

    /// How long the file of a media element, or the composition of a host, lasts.
    fn source_length(&self, page: &Page, element: &Element) -> Option<f64> {
        if let Some(file) = self.draft.part_of(element) {
            let part = self.draft.page(&file).ok()?;
            let root = part.at(part.root()?);
            return time(root, length_attribute(root));
        }
        let children = page.markup.elements[element.index..].iter().take(8);
        let mut sources = children.filter(|one| one.index == element.index || one.parent == Some(element.index));
        let url =
            sources.find_map(|one| one.attribute("src")).filter(|_| ["audio", "video"].contains(&&*element.tag))?;
        let file = self.draft.locate(page, url)?;
        *self.probed.borrow_mut().entry(file).or_insert_with_key(|file| (self.seconds_of)(file))
    }

    /// The time inside a host at which it ends.
    fn window_end(&self, (path, index): &(String, usize)) -> Option<f64> {
        let page = self.draft.page(path).ok()?;
        let host = page.at(*index);
        let duration =
            time(host, "data-duration").or_else(|| Some(time(host, "data-end")? - time(host, "data-start")?));
        Some(in_point(host) + duration?)
    }

    fn clips<'p>(&self, Opened { page, scope, hosts }: &'p Opened, length: Option<f64>) -> Outcome<Clips<'p>> {
        let root = scope.map(|scope| page.at(scope));
        let declared = root.and_then(|root| time(root, length_attribute(root))).filter(|length| *length > 0.0);
        let shown = hosts.iter().filter_map(|host| self.window_end(host)).reduce(f64::max);
        let may_be_om =
            hosts.is_empty() && ["om.js", "OM.", "data-om-", "data-engine"].iter().any(|mark| page.text.contains(mark));
        let report =
            may_be_om.then(|| crate::lint(self.draft.source, &page.path, Network::default(), &Variables::new()));
        let setting = Setting {
            length: length.or(shown).or(declared),
            is_part: hosts.iter().any(|(path, _)| *path != page.path),
            times_only_media: report
                .and_then(|report| report.composition)
                .is_some_and(|own| own.dialect.rules().times_only_media),
            source_length: &|element| self.source_length(page, element),
        };
        Clips::read(page, *scope, &setting)
    }

    fn cues(&self, clips: &Clips<'_>) -> Vec<Cue> {
        let mut cues = script::cues(&self.draft, clips.page, clips.scope, clips.times_only_media);
        cues.extend(style::cues(&self.draft, clips));
        cues
    }

    /// Gives a composition, which lasted `old`, a new length.
    fn resize(
        &mut self,
        opened: &Opened,
        old: Option<f64>,
        length: f64,
        ripple: Option<bool>,
        origin: Origin,
    ) -> Outcome<()> {
        let clips = self.clips(opened, old)?;
        let plan = Plan::of_length(&clips, length, ripple != Some(false));
        self.carry_out(opened, &plan, &self.cues(&clips), origin, ripple != Some(false))
    }

    fn carry_out(
        &mut self,
        opened: &Opened,
        plan: &Plan<'_>,
        cues: &[Cue],
        origin: Origin,
        ripples: bool,
    ) -> Outcome<()> {
        if self.depth > MAX_DEPTH {
            return refuse("path", "invalid", format!("lies in compositions that nest over {MAX_DEPTH} deep."));
        }
        if plan.length > MAX_SECONDS {
            let problem =
                format!("would make the film last {} s, and the limit is {MAX_SECONDS} s.", written(plan.length));
            return refuse("duration", "too_long", problem);
        }
        self.write(opened, plan, cues, origin);
        self.depth += 1;
        for (at, (clip, slot)) in plan.clips.all.iter().zip(&plan.slots).enumerate() {
            let Some(host) = clip.element.filter(|_| clip.kind == Kind::Host) else { continue };
            if differs(slot.content, 0.0) {
                self.move_inside(&opened.page, host, slot.content, 0);
            }
            let growth = slot.end - clip.end - slot.content;
            let is_done = origin == Origin::Inside && Some(at) == plan.target;
            let inner = (differs(growth, 0.0) && !is_done).then(|| self.inside(&opened.page, host)).flatten();
            // Another host of the same file may still need all of it.
            let Some(inner) = inner.filter(|inner| growth > 0.0 || inner.hosts.len() == 1) else { continue };
            let old = in_point(host) + clip.end - clip.start;
            match plan.cut.filter(|cut| slot.spans && cut.at < clip.end - NEAR && inner.hosts.len() == 1) {
                Some(cut) => {
                    let clips = self.clips(&inner, Some(old))?;
                    let plan = Plan::of_cut(&clips, cut.at - clip.start + in_point(host), cut.by);
                    self.carry_out(&inner, &plan, &self.cues(&clips), Origin::Around, true)?;
                }
                None => self.resize(&inner, Some(old), old + growth, None, Origin::Around)?,
            }
        }
        if origin != Origin::Around && differs(plan.length, plan.clips.length) {
            for host in &opened.hosts {
                self.resize_host(host, plan, ripples)?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Makes a host show what it showed of a composition that has changed by `inner`.
    fn resize_host(&mut self, (path, index): &(String, usize), inner: &Plan<'_>, ripples: bool) -> Outcome<()> {
        let page = self.draft.page(path)?;
        let scope = page.scope_of(*index);
        let opened = self.open(page, scope);
        let mut clips = self.clips(&opened, None)?;
        let Some(at) = clips.of_element(*index) else { return Ok(()) };
        let (from, clip) = (in_point(opened.page.at(*index)), &mut clips.all[at]);
        if clip.ending != Ending::Declared {
            (clip.end, clip.ending) = (clip.start + inner.clips.length - from, Ending::Declared);
        }
        let end = from + clip.end - clip.start;
        let duration = match inner.cut {
            Some(cut) => cut.map(end) - cut.map(from),
            None if end >= inner.clips.length - NEAR => inner.length - from,
            None => return Ok(()),
        };
        let plan = Plan::of_clip(&clips, at, (None, Some(duration.max(0.001))), (!ripples).then_some(false))?;
        self.carry_out(&opened, &plan, &self.cues(&clips), Origin::Inside, true)
    }

    /// What is on the film's clock does not move with its host by itself.
    fn move_inside(&mut self, page: &Page, host: &Element, by: f64, depth: u32) {
        let Some(inner) = self.inside(page, host).filter(|_| depth < MAX_DEPTH) else { return };
        let Ok(clips) = self.clips(&inner, None) else { return };
        let message = "this counts from the start of the film, so it did not move with its scene";
        let is_inside = |&target: &usize| inner.page.scope_of(target) == inner.scope;
        let is_own = |cue: &Cue| inner.page.path != page.path || cue.targets.iter().any(is_inside);
        let on_film = self.cues(&clips).into_iter().filter(|cue| cue.anchor == Anchor::Film && is_own(cue));
        self.findings.extend(on_film.map(|cue| unfollowed(&cue, message)));
        let mut changes = BTreeMap::new();
        for (clip, element) in clips.all.iter().filter_map(|clip| Some((clip, clip.element?))) {
            if clip.kind == Kind::Host {
                self.move_inside(&inner.page, element, by, depth + 1);
            } else if is_global(element) && clip.follows.is_none() && inner.hosts.len() == 1 {
                let old = ["data-start", "data-end"].map(|name| Some((name, time(element, name)?)));
                let new = old.into_iter().flatten().filter_map(|(name, old)| timed(element, name, (old + by).max(0.0)));
                changes.insert(element.index, new.collect());
            }
        }
        self.set(&inner.page.path, &changes);
    }

    fn set(&mut self, path: &str, changes: &BTreeMap<usize, Attributes>) {
        if let Some(html) = self.draft.text(path).filter(|_| !changes.is_empty()) {
            self.draft.texts.insert(path.to_owned(), with_attributes(&html, changes));
        }
    }

    fn write(&mut self, Opened { page, scope, hosts }: &Opened, plan: &Plan<'_>, cues: &[Cue], origin: Origin) {
        let is_shared = origin == Origin::Around && hosts.len() > 1;
        let followed = follow(plan, cues, !hosts.is_empty(), &|file| is_shared || self.draft.is_shared(page, file));
        self.findings.extend(followed.findings);
        let mut edits: BTreeMap<String, Edits> = BTreeMap::new();
        for (spot, by) in followed.edits {
            edits.entry(spot.file.clone()).or_default().push((spot.bytes.clone(), spot.shifted(by)));
        }
        for (file, edits) in edits {
            let text = self.draft.text(&file).map(|text| apply(&text, edits));
            self.draft.texts.extend(text.map(|text| (file, text)));
        }
        let mut changes = BTreeMap::new();
        for (at, (clip, slot)) in plan.clips.all.iter().zip(&plan.slots).enumerate() {
            let Some(element) = clip.element else { continue };
            let attributes = write::attributes(plan, at, element);
            if is_global(element) && !hosts.is_empty() && Some(at) != plan.target {
                let cue = Cue { file: page.path.clone(), line: element.line, ..Cue::default() };
                let message = "this counts from the start of the film, so it did not follow";
                self.findings.extend(plan.cut.map(|_| unfollowed(&cue, message)));
                continue;
            }
            changes.insert(element.index, attributes);
            let (start, end) = (slot.start - clip.start, slot.end - clip.end);
            if differs(start, 0.0) || differs(end, 0.0) || slot.is_dropped {
                let (file, index) = (page.path.clone(), element.index);
                let own =
                    self.shifted.entry((file.clone(), index)).or_insert(Shifted { file, index, ..Shifted::default() });
                (own.start, own.end, own.content) = (own.start + start, own.end + end, own.content + slot.content);
                own.is_dropped |= slot.is_dropped;
            }
            let findings = self.remarks(plan, at, element);
            self.findings.extend(findings);
        }
        // An inline composition's length is its host's, which the composition around it writes.
        let root = scope.filter(|&scope| page.scope_of(scope).is_none()).map(|scope| page.at(scope));
        let is_asked = origin == Origin::Asked && plan.target.is_none();
        let length = root.and_then(|root| {
            let name = length_attribute(root);
            if !is_asked && root.attribute(name).is_none() {
                return plan.clips.ends_after(root).map(|(last, after)| plan.slots[last].end + after);
            }
            let own = time(root, name).unwrap_or(plan.length);
            let is_own = (own - plan.clips.length).abs() <= NEAR;
            let length =
                if is_asked || (is_own && differs(plan.length, plan.clips.length)) { plan.length } else { own };
            changes.insert(root.index, timed(root, name, length).into_iter().collect());
            Some(length)
        });
        if let Some(length) = length.filter(|_| hosts.is_empty()) {
            self.lengths.insert(page.path.clone(), (length * 1e6).round() / 1e6);
        }
        self.set(&page.path, &changes);
    }

    /// What will surprise about a clip in its new place.
    fn remarks(&self, plan: &Plan<'_>, at: usize, element: &Element) -> Vec<Finding> {
        let (clip, slot, mut found) = (&plan.clips.all[at], plan.slots[at], Vec::new());
        let (place, name) = (Place { file: &plan.clips.page.path, line: element.line }, &clip.name);
        if clip.has("data-hidden") {
            return found;
        }
        if slot.is_dropped {
            let how = if must_hide(plan, at) { "it was given data-hidden" } else { "it does not show" };
            let message = format!("the scene of {name} no longer has room for it, so {how}");
            return vec![place.warning("clip_cut_off", message, "Move it into its scene, or delete it.")];
        }
        if !clip.is_media() || clip.has("loop") {
            return found;
        }
        let cut = plan.cut.filter(|cut| clip.start < cut.at - NEAR && cut.at + NEAR < clip.end.min(plan.clips.length));
        let is_cut = plan.target != Some(at) && !differs(slot.content, 0.0) && plan.scenes.owner(clip).is_none();
        if let Some(cut) = cut.filter(|_| {
            is_cut
                && !clip.has("muted")
                && !clip.has("data-music")
                && !clip.has("data-sfx")
                && !mentions(clip, &["id", "class", "src"], &MUSIC_WORDS)
        }) {
            let message =
                format!("{name} plays on, so what followed at {} s is no longer in step with it", written(cut.at));
            found.push(place.warning("media_plays_on", message, "If it has speech, cut it in two there."));
        }
        let was_bed = clip.ending == Ending::Natural && clip.end >= plan.clips.length - NEAR;
        let end = if was_bed { plan.length } else { slot.end.min(plan.length) };
        if end - slot.content > clip.end.min(plan.clips.length) + NEAR {
            let left = |length: f64| (length - in_point(element)) / rate(element) + clip.start + slot.content;
            let short = self.source_length(plan.clips.page, element).map(|length| end - left(length));
            if let Some(short) = short.filter(|short| *short > 0.05) {
                let then = if clip.kind == Kind::Video { "holds its last frame" } else { "is silent" };
                let message = format!("{name} runs out, and {then} for the last {short:.2} s");
                found.push(place.warning("media_runs_out", message, "Give it loop, a lower rate or a longer file."));
            }
        }
        found
    }
}
