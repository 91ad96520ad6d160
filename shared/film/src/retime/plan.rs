//! [`Plan`]: where each clip of a composition goes when one of them, or its length, changes.

use super::clips::{Clip, Clips, Ending, Kind, NEAR, unknown_length};
use super::page::{Outcome, refuse};
use super::scenes::Scenes;

/// A clip's new start and end.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Slot {
    pub start: f64,
    pub end: f64,
    /// How much later all that it shows comes. Where its start moves by more, its front is trimmed.
    pub content: f64,
    /// It lies across the change, so what it holds follows by its time.
    pub spans: bool,
    /// Its scene no longer has room for it.
    pub is_dropped: bool,
}

impl Slot {
    fn of(clip: &Clip<'_>, shift: f64) -> Self {
        Self { start: clip.start + shift, end: clip.end + shift, content: shift, spans: false, is_dropped: false }
    }

    /// Each edge goes by its own time.
    fn loose(clip: &Clip<'_>, cut: Cut) -> Self {
        let (start, end) = (cut.map(clip.start), cut.map(clip.end));
        match end - start < NEAR && clip.end - clip.start >= NEAR {
            true => Self { is_dropped: true, ..Self::of(clip, 0.0) },
            false => {
                let spans = differs(end - start, clip.end - clip.start);
                Self { start, end, content: start - clip.start, spans, is_dropped: false }
            }
        }
    }
}

/// All from the time `at` on comes later, or earlier.
#[derive(Debug, Clone, Copy)]
pub(super) struct Cut {
    pub at: f64,
    pub by: f64,
}

impl Cut {
    /// A time in a stretch that is taken out goes to its start.
    pub fn map(self, time: f64) -> f64 {
        if time >= self.at - NEAR { time + self.by } else { time.min(self.at + self.by) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Fate {
    /// It is a part of the clip that changes.
    Belongs,
    Stays,
    Follows,
    /// It belongs to no scene, and each of its edges goes by its time.
    Loose,
}

pub(super) struct Plan<'a> {
    pub clips: &'a Clips<'a>,
    pub scenes: Scenes<'a>,
    pub slots: Vec<Slot>,
    pub cut: Option<Cut>,
    pub length: f64,
    /// The clip that was asked for.
    pub target: Option<usize>,
}

pub(super) fn differs(a: f64, b: f64) -> bool {
    (a - b).abs() > 1e-7
}

/// Whether a new start and length leave a clip's end where it is, to the millisecond.
pub(super) fn is_trim(clip: &Clip<'_>, start: f64, duration: Option<f64>) -> bool {
    differs(start, clip.start) && duration.is_some_and(|duration| (start + duration - clip.end).abs() < 0.0015)
}

impl<'a> Plan<'a> {
    fn still(clips: &'a Clips<'a>, target: Option<usize>) -> Self {
        let scenes = Scenes::among(clips, target.and_then(|target| clips.all[target].parent));
        let slots = clips.all.iter().map(|clip| Slot::of(clip, 0.0)).collect();
        Self { clips, scenes, slots, cut: None, length: clips.length, target }
    }

    /// The composition gets a new length. If it `ripples`, what ended with it still does.
    pub fn of_length(clips: &'a Clips<'a>, length: f64, ripples: bool) -> Self {
        let mut plan = Self { length, ..Self::still(clips, None) };
        if ripples {
            plan.cut = Some(Cut { at: clips.length, by: length - clips.length });
            plan.keep_to_end(|plan, at| {
                let clip = &clips.all[at];
                can_stretch(clip) || plan.scenes.owner(clip).is_none()
            });
        }
        plan.settle();
        plan
    }

    /// Time is put in, or taken out, inside a composition that lies across a change: a file of captions, for one.
    pub fn of_cut(clips: &'a Clips<'a>, at: f64, by: f64) -> Self {
        let cut = Cut { at, by };
        let slots = clips.all.iter().map(|clip| Slot::loose(clip, cut)).collect();
        let mut plan = Self { slots, cut: Some(cut), length: cut.map(clips.length), ..Self::still(clips, None) };
        plan.settle();
        plan
    }

    /// Each of several clips gets a new start. If the composition `grows`, it makes room for them.
    pub fn of_moves(clips: &'a Clips<'a>, moves: &[(usize, f64)], grows: bool) -> Outcome<Self> {
        let mut plan = Self::still(clips, moves.first().map(|(target, _)| *target));
        // An outer clip goes first, so that an inner one which has its own move keeps that.
        let mut moves = moves.to_vec();
        let length = |at: usize| clips.all[at].end - clips.all[at].start;
        moves.sort_by(|a, b| length(b.0).total_cmp(&length(a.0)));
        for &(target, start) in &moves {
            let own = Self::of_clip(clips, target, (Some(start), None), Some(false))?;
            for (at, slot) in
                own.slots.iter().enumerate().filter(|(at, slot)| *at == target || differs(slot.content, 0.0))
            {
                plan.slots[at] = *slot;
            }
        }
        for &(target, _) in moves.iter().filter(|_| grows) {
            plan.make_room(target);
        }
        Ok(plan)
    }

    /// A picture that has been put past the end makes the composition longer, and its backdrops with it.
    fn make_room(&mut self, target: usize) {
        let (clips, end) = (self.clips, self.slots[target].end);
        if clips.all[target].kind != Kind::Sound
            && clips.all[target].end <= clips.length + NEAR
            && end > self.length + 1e-7
        {
            self.length = end;
            self.keep_to_end(|plan, at| {
                let is_loose = !plan.scenes.has(at) && plan.scenes.owner(&clips.all[at]).is_none();
                is_loose
                    && !differs(plan.slots[at].content, 0.0)
                    && clips.around(at).all(|above| !plan.scenes.has(above))
            });
            self.settle();
        }
    }

    pub fn of_clip(
        clips: &'a Clips<'a>,
        target: usize,
        (start, duration): (Option<f64>, Option<f64>),
        ripple: Option<bool>,
    ) -> Outcome<Self> {
        let (mut plan, old) = (Self::still(clips, Some(target)), &clips.all[target]);
        let start = start.unwrap_or(old.start);
        let mut end = start + duration.unwrap_or(old.end - old.start);
        let is_trim = is_trim(old, start, duration);
        if is_trim {
            end = old.end;
        }
        // A front that is pulled out further than it was trimmed takes what it shows along.
        let content = if is_trim { (start - old.start + old.head()).min(0.0) } else { start - old.start };
        plan.slots[target] = Slot { start, end, content, ..Slot::of(old, 0.0) };

        let is_followed = |&scene: &usize| clips.all[scene].follows.is_some_and(|(other, _)| other == target);
        let is_resized = differs(end - start, old.end - old.start);
        let by_default = (is_resized && plan.scenes.has(target)) || plan.scenes.all.iter().any(is_followed);
        if ripple.unwrap_or(by_default) && differs(end, old.end) {
            if old.ending == Ending::Unknown {
                return unknown_length(old, "duration");
            }
            let cut = Cut { at: old.end, by: end - old.end };
            (plan.cut, plan.length) = (Some(cut), cut.map(clips.length));
        }
        let mut fates: Vec<Fate> = Vec::new();
        for at in 0..clips.all.len() {
            fates.push(plan.fate(at, target, &fates));
            plan.slots[at] = plan.slot(at, target, fates[at])?;
        }
        plan.settle();
        if ripple != Some(false) {
            plan.follow_references(target);
            if plan.cut.is_none() {
                plan.make_room(target);
            }
        }
        Ok(plan)
    }

    fn fate(&self, at: usize, target: usize, known: &[Fate]) -> Fate {
        let (clip, old) = (&self.clips.all[at], &self.clips.all[target]);
        let of_scene = |scene: usize| {
            let clip = &self.clips.all[scene];
            match (clip.start > old.start + NEAR, clip.end > old.end + NEAR) {
                _ if scene == target || (self.scenes.has(target) && old.holds(clip)) => Fate::Belongs,
                (true, true) if self.scenes.has(target) || clip.start >= old.end - NEAR => Fate::Follows,
                _ if clip.end >= old.end - NEAR => Fate::Loose,
                _ => Fate::Stays,
            }
        };
        match clip.parent.map(|parent| known[parent]) {
            _ if at == target => Fate::Belongs,
            _ if self.clips.around(target).any(|above| above == at) => Fate::Loose,
            Some(fate) if fate != Fate::Loose => fate,
            _ if self.scenes.has(at) => of_scene(at),
            _ => self.scenes.owner(clip).map_or(Fate::Loose, of_scene),
        }
    }

    fn slot(&self, at: usize, target: usize, fate: Fate) -> Outcome<Slot> {
        let (clip, old, new) = (&self.clips.all[at], &self.clips.all[target], self.slots[target]);
        let later = |cut: Cut| {
            if self.scenes.has(at) && clip.start + cut.by < new.start - NEAR {
                let overlap = super::cue::written(old.end - clip.start);
                let problem = format!("is less than the {overlap} s by which {} overlaps {}.", clip.name, old.name);
                return refuse("duration", "overlap", problem);
            }
            Ok(Slot::of(clip, cut.by))
        };
        let marks_an_end =
            clip.has("data-sfx") && clip.follows.is_some_and(|(other, _)| self.clips.all[other].end >= old.end - NEAR);
        match (fate, self.cut) {
            _ if at == target => Ok(new),
            // It is left to go with the end that it refers to.
            (_, Some(_)) if marks_an_end => Ok(Slot::of(clip, 0.0)),
            (Fate::Belongs, _) => Ok(self.inside(at, old, new)),
            (Fate::Follows, Some(cut)) => later(cut),
            (Fate::Loose, Some(cut)) => Ok(Slot::loose(clip, cut)),
            (Fate::Loose, _) => Ok(Slot { spans: clip.holds(old), ..Slot::of(clip, 0.0) }),
            _ => Ok(Slot::of(clip, 0.0)),
        }
    }

    /// Where a part of the clip that changes from `old` to `new` goes.
    fn inside(&self, at: usize, old: &Clip<'_>, new: Slot) -> Slot {
        let clip = &self.clips.all[at];
        let (moved, growth) = (Slot::of(clip, new.content), new.end - old.end - new.content);
        let trim = new.start - old.start - new.content;
        let mut slot = moved;
        if trim > 0.0 {
            slot.start = slot.start.max(new.start);
        } else if (clip.start - old.start).abs() <= NEAR {
            slot.start += trim.max(-clip.head());
        }
        let spill = clip.end - old.end;
        let ends_with = spill.abs() <= NEAR || (spill > 0.0 && clip.parent.is_some());
        if ends_with && can_stretch(clip) {
            slot.end += growth;
        } else if growth < 0.0 {
            slot.end = slot.end.min(new.end + spill.max(0.0));
        }
        let is_cut = differs(slot.start, moved.start) || differs(slot.end, moved.end);
        match is_cut && slot.end - slot.start < NEAR {
            true if ends_with && self.scenes.has(at) => Slot::of(clip, (new.end - old.end).max(new.start - clip.start)),
            true => Slot { is_dropped: true, ..moved },
            false => slot,
        }
    }

    /// The chosen clips that ended with the composition still do.
    fn keep_to_end(&mut self, is_chosen: impl Fn(&Self, usize) -> bool) {
        for (at, clip) in self.clips.all.iter().enumerate() {
            let ended_with = (clip.end - self.clips.length).abs() <= NEAR;
            if ended_with && self.length > self.slots[at].start + NEAR && is_chosen(self, at) {
                self.slots[at].end = self.length;
                self.slots[at].spans = !self.scenes.has(at) && self.scenes.owner(clip).is_none();
            }
        }
    }

    /// Nothing starts before 0, and nothing outlasts its source unless it says so.
    fn settle(&mut self) {
        for (at, (clip, slot)) in self.clips.all.iter().zip(&mut self.slots).enumerate() {
            if clip.ending == Ending::Natural && Some(at) != self.target {
                slot.end = slot.end.min(clip.end + slot.content);
            }
            if slot.start < 0.0 {
                slot.is_dropped |= slot.end < NEAR;
                *slot = if slot.is_dropped {
                    Slot { is_dropped: true, ..Slot::of(clip, -clip.start) }
                } else {
                    Slot { start: 0.0, ..*slot }
                };
            }
        }
    }

    /// The time that a reference to a clip now stands for.
    pub fn mark(&self, at: usize) -> f64 {
        if self.has_end(at) { self.slots[at].end } else { self.slots[at].start }
    }

    /// Whether a clip has an end of its own once the plan is written.
    pub fn has_end(&self, at: usize) -> bool {
        let (clip, slot) = (&self.clips.all[at], self.slots[at]);
        let is_resized = Some(at) == self.target && differs(slot.end - slot.start, clip.end - clip.start);
        matches!(clip.ending, Ending::Declared | Ending::Natural) || is_resized
    }

    /// A clip that nothing else has moved goes with the end that it refers to.
    fn follow_references(&mut self, target: usize) {
        let all = &self.clips.all;
        let due = |plan: &Self, at: usize| {
            let (other, _) = all[at].follows.filter(|_| at != target && plan.slots[at] == Slot::of(&all[at], 0.0))?;
            let had_end = matches!(all[other].ending, Ending::Declared | Ending::Natural);
            let shift = plan.mark(other) - if had_end { all[other].end } else { all[other].start };
            Some((at, shift.max(-all[at].start))).filter(|(_, shift)| differs(*shift, 0.0))
        };
        while let Some((first, shift)) = (0..all.len()).find_map(|at| due(self, at)) {
            for at in (first..all.len()).filter(|&at| at == first || self.clips.around(at).any(|above| above == first))
            {
                self.slots[at] = if at == target { self.slots[at] } else { Slot::of(&all[at], shift) };
            }
        }
        self.settle();
    }
}

/// More of a voice's file may be its next line, so a sound within a scene keeps its length.
fn can_stretch(clip: &Clip<'_>) -> bool {
    clip.kind != Kind::Sound || clip.has("loop")
}
