//! Moves each cue with the clip that it animates, and names those that cannot be moved.

use super::clips::{Kind, NEAR};
use super::cue::{Anchor, Cue, Form, Motion, Spot, Time, written};
use super::plan::{Plan, differs};
use super::scenes::SPILL;
use crate::place::Place;
use motionbox_model::Finding;

/// An animation that ends this near the end of its clip ends with it.
const WITH_END: f64 = 0.35;
/// So does a fade to nothing that ends this near.
const FADES_WITH_END: f64 = 1.0;
/// An entrance is no longer than this, and is never stretched.
const ENTRANCE: f64 = 2.0;

/// How much later a cue should start, and how much longer it should last.
#[derive(Debug, Clone, Copy, Default)]
struct Wish {
    shift: f64,
    stretch: f64,
    /// Why someone should look at it, whatever is written.
    doubt: Option<&'static str>,
    /// Its elements, and not only its time, say where it belongs.
    is_proven: bool,
}

#[derive(Default)]
pub(super) struct Followed {
    pub edits: Vec<(Spot, f64)>,
    pub findings: Vec<Finding>,
}

pub(super) fn unfollowed(cue: &Cue, message: &str) -> Finding {
    let fix = "Read the line, and change its time if it should follow.";
    Place { file: &cue.file, line: cue.line }.warning("time_not_followed", message.to_owned(), fix)
}

/// The clip that a cue's elements lie in at about its time.
fn home(plan: &Plan<'_>, cue: &Cue, time: f64) -> Option<usize> {
    let clips = plan.clips;
    let nearest = cue.targets.iter().filter_map(|&target| clips.holding(target));
    let around = nearest.flat_map(|at| [at].into_iter().chain(clips.around(at))).filter(|&at| !plan.slots[at].spans);
    let distance = |at: usize| {
        (clips.all[at].start - clips.all[at].head().min(SPILL) - time).max(time - clips.all[at].end).max(0.0)
    };
    let is_near = |&at: &usize| distance(at) <= SPILL || cue.anchor == Anchor::Clip(at);
    // Of clips that are as near, the later and the inner one.
    around.filter(is_near).min_by(|&a, &b| {
        let [one, other] = [a, b].map(|at| (distance(at) > NEAR, -clips.all[at].start));
        one.partial_cmp(&other).unwrap_or(std::cmp::Ordering::Equal).then(b.cmp(&a))
    })
}

fn wish(plan: &Plan<'_>, cue: &Cue, time: f64) -> Wish {
    let end = time + cue.length.as_ref().map_or(0.0, |length| length.seconds);
    let own = home(plan, cue, time);
    let scene = plan.scenes.latest(|scene| scene.start <= time + NEAR && time < scene.end - NEAR);
    let is_elsewhere = own.is_none() && !cue.targets.is_empty();
    let later = |time: f64| plan.cut.filter(|cut| time >= cut.at - NEAR).map_or(0.0, |cut| cut.by);
    // What animates a backdrop goes with a scene only when the time before it changes.
    let by_time = scene.filter(|&at| {
        let is_label = plan.clips.all[at].kind == Kind::Label;
        !plan.slots[at].spans && (is_label || !is_elsewhere || (plan.cut.is_some() && time > NEAR))
    });
    let Some(at) = own.or(by_time) else {
        let is_left = scene.is_some_and(|at| differs(plan.slots[at].content, 0.0)) && time > NEAR;
        let doubt = is_left.then_some("this stayed, since it animates something outside the scene that moved");
        return Wish { shift: later(time), stretch: later(end) - later(time), doubt, is_proven: is_elsewhere };
    };
    let (clip, slot) = (&plan.clips.all[at], plan.slots[at]);
    let (growth, is_proven) = (slot.end - clip.end - slot.content, !cue.targets.is_empty());
    let mut wish = Wish { shift: slot.content, is_proven, ..Wish::default() };
    let handover = plan.scenes.handover(clip);
    let is_exit = time > clip.middle().min(clip.end - SPILL).max(clip.start + NEAR) - 1e-6
        && match cue.motion {
            Motion::Leaves => end >= handover - FADES_WITH_END,
            Motion::Other => end >= clip.end - WITH_END || time >= handover - WITH_END,
            Motion::Enters => own.is_none() && time >= handover - WITH_END,
        };
    if is_exit {
        wish.shift += growth.max(slot.start - slot.content - time);
    } else if end > clip.end + SPILL && own.is_none() {
        wish.stretch = if plan.cut.is_some() { later(end) - wish.shift } else { 0.0 };
    } else if end >= clip.end - WITH_END && (cue.motion != Motion::Enters || end - time > ENTRANCE) {
        wish.stretch = growth;
    }
    if cue.is_group && differs(growth, 0.0) {
        wish.doubt = Some("the times of what this starts are as they were, so any exit among them has not moved");
    } else if time + wish.shift > slot.end + NEAR && time < clip.end && plan.target.is_some() && !slot.is_dropped {
        wish.doubt = Some("this now comes after the end of its scene");
    }
    wish
}

/// A time, and the seconds to add to it.
struct Need<'a> {
    cue: &'a Cue,
    time: &'a Time,
    by: f64,
    is_length: bool,
    is_allowed: bool,
}

/// `is_fixed` says which files must stay as they are. In a part, a time on the film's clock cannot be placed.
pub(super) fn follow(plan: &Plan<'_>, cues: &[Cue], is_part: bool, is_fixed: &dyn Fn(&str) -> bool) -> Followed {
    let moves_scene = match plan.target {
        Some(at) => plan.cut.is_some() || (plan.scenes.has(at) && differs(plan.slots[at].content, 0.0)),
        None => plan.cut.is_some_and(|cut| cut.at < plan.clips.length - NEAR),
    };
    let trims_scene = plan
        .target
        .filter(|&at| plan.scenes.has(at) && plan.clips.all[at].kind == Kind::Plain)
        .is_some_and(|at| differs(plan.slots[at].start - plan.slots[at].content, plan.clips.all[at].start));
    let (mut followed, mut needs, mut wishes) = (Followed::default(), Vec::new(), Vec::<Wish>::new());
    for cue in cues {
        let Some(time) = cue.time.as_ref().filter(|_| !is_part || cue.anchor != Anchor::Film) else {
            let mut homes = cue.targets.iter().map(|&target| plan.clips.holding(target));
            let may_move = |home: Option<usize>| {
                home.is_none_or(|at| plan.slots[at].spans || differs(plan.slots[at].content, 0.0))
            };
            if cue.reads_clips {
                let message = "this reads a clip's times and not its data-trimmed, so it does not see the trim";
                followed.findings.extend(trims_scene.then(|| unfollowed(cue, message)));
            } else if moves_scene && (cue.targets.is_empty() || homes.any(may_move)) {
                followed.findings.push(unfollowed(cue, "the times here cannot be worked out, so they did not follow"));
            }
            wishes.push(Wish::default());
            continue;
        };
        let mut wish = wish(plan, cue, time.seconds);
        let inherited = match cue.anchor {
            Anchor::Clip(at) => plan.slots[at].content,
            Anchor::Start(at) => wishes[at].shift,
            Anchor::End(at) => wishes[at].shift + wishes[at].stretch,
            Anchor::Composition | Anchor::Film => 0.0,
        };
        // GSAP answers a position below 0 by moving all the others.
        let is_tween = cue.anchor != Anchor::Film && !cue.is_style;
        if is_tween && time.seconds + wish.shift < -1e-9 && differs(wish.shift, 0.0) {
            wish.shift = -time.seconds;
            wish.doubt = Some("this would begin before its timeline does, so it begins with it");
        }
        followed.findings.extend(wish.doubt.map(|doubt| unfollowed(cue, doubt)));
        let is_allowed = wish.is_proven || !cue.is_estimate;
        needs.push(Need { cue, time, by: wish.shift - inherited, is_length: false, is_allowed });
        if let Some(time) = &cue.length {
            let is_allowed = wish.is_proven && time.seconds + wish.stretch > 0.0;
            needs.push(Need { cue, time, by: wish.stretch, is_length: true, is_allowed });
        }
        wishes.push(wish);
    }
    shift_constants(&mut needs, is_fixed, &mut followed.edits);
    let spot_of = |need: &Need<'_>| need.time.spot.clone().filter(|spot| need.is_allowed && !is_fixed(&spot.file));
    for need in needs.iter().filter(|need| differs(need.by, 0.0)) {
        // One rule of CSS may time the elements of several scenes.
        let is_disputed = needs.iter().any(|other| differs(other.by, need.by) && other.time.spot == need.time.spot);
        match spot_of(need).filter(|_| !is_disputed) {
            Some(spot) if followed.edits.iter().any(|(known, _)| *known == spot) => {}
            Some(spot) => followed.edits.push((spot, need.by)),
            None => {
                let how = match (need.is_length, need.by > 0.0) {
                    (true, true) => "last {} s longer",
                    (true, false) => "last {} s less",
                    (false, true) => "come {} s later",
                    (false, false) => "come {} s earlier",
                };
                let how = how.replace("{}", &written(need.by.abs()));
                followed.findings.push(unfollowed(need.cue, &format!("to follow, this should {how}")));
            }
        }
    }
    followed
}

/// A named number that only cues read takes the change that the earliest of them needs.
fn shift_constants(needs: &mut [Need<'_>], is_fixed: &dyn Fn(&str) -> bool, edits: &mut Vec<(Spot, f64)>) {
    let mut done = Vec::new();
    for at in 0..needs.len() {
        let time: &Time = needs[at].time;
        let Some(constant) = time.constant.clone().filter(|constant| !done.contains(constant)) else { continue };
        let mut readers: Vec<_> =
            needs.iter_mut().filter(|need| need.time.constant.as_ref() == Some(&constant)).collect();
        readers.sort_by(|a, b| a.time.seconds.total_cmp(&b.time.seconds));
        // The reader that is the name alone says best what it means.
        let is_bare = |need: &&&mut Need<'_>| need.time.spot.as_ref().is_none_or(|spot| spot.form == Form::Sum);
        let by = readers.iter().find(is_bare).unwrap_or(&readers[0]).by;
        let is_free = readers.len() == constant.reads && readers.iter().all(|need| need.is_allowed);
        if is_free && differs(by, 0.0) && !is_fixed(&constant.spot.file) {
            readers.into_iter().for_each(|need| need.by -= by);
            edits.push((constant.spot.clone(), by));
        }
        done.push(constant);
    }
}
