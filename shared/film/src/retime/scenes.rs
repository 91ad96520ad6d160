//! [`Scenes`]: which clips carry the story, and to which of them a caption or a sound belongs.

use super::clips::{Clip, Clips, Kind, NEAR};

const SCENE_WORDS: [&str; 4] = ["scene", "slide", "shot", "chapter"];
const OVERLAY_WORDS: [&str; 10] =
    ["caption", "subtitle", "cue", "overlay", "watermark", "transition", "background", "backdrop", "bg", "grain"];
/// How far a clip may begin before its scene, or last after it.
pub(super) const SPILL: f64 = 1.0;

/// How much a clip looks like a scene.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Never,
    Element,
    Footage,
    Named,
}

/// Whether one of these attributes has one of the words, in the singular or the plural.
pub(super) fn mentions(clip: &Clip<'_>, attributes: &[&str], words: &[&str]) -> bool {
    let texts = attributes.iter().filter_map(|name| clip.element?.attribute(name));
    let mut own = texts.flat_map(|text| text.split(|c: char| !c.is_alphabetic())).map(str::to_lowercase);
    own.any(|word| words.contains(&word.strip_suffix('s').unwrap_or(&word)))
}

fn rank(clip: &Clip<'_>) -> Rank {
    const IDS: [&str; 2] = ["id", "data-composition-id"];
    match clip.kind {
        _ if clip.kind == Kind::Sound || clip.has("data-hidden") || mentions(clip, &IDS, &OVERLAY_WORDS) => Rank::Never,
        _ if mentions(clip, &["id", "class"], &SCENE_WORDS) => Rank::Named,
        _ if mentions(clip, &["class"], &OVERLAY_WORDS) => Rank::Never,
        Kind::Host | Kind::Label => Rank::Named,
        Kind::Video => Rank::Footage,
        _ if clip.element.is_some_and(|element| element.tag == "section") => Rank::Named,
        _ => Rank::Element,
    }
}

/// The scenes among the clips that have one parent.
pub(super) struct Scenes<'a> {
    clips: &'a Clips<'a>,
    pub all: Vec<usize>,
}

impl<'a> Scenes<'a> {
    pub fn among(clips: &'a Clips<'a>, parent: Option<usize>) -> Self {
        let least = if parent.is_some() { Rank::Named } else { Rank::Element };
        let has_labels = clips.all.iter().any(|clip| clip.kind == Kind::Label);
        let siblings = clips.all.iter().enumerate().filter(|(_, clip)| clip.parent == parent);
        let ranked = siblings.filter(|(_, clip)| !has_labels || clip.kind == Kind::Label);
        let ranked: Vec<_> = ranked.map(|(at, clip)| (at, clip, rank(clip))).filter(|one| one.2 >= least).collect();
        let (start, end) =
            parent.map_or((0.0, clips.length), |parent| (clips.all[parent].start, clips.all[parent].end));
        let is_whole = |clip: &Clip<'_>| clip.start <= start + NEAR && clip.end >= end - NEAR;
        // What lasts as long as all the scenes together lies behind them.
        let best_part = ranked.iter().filter(|one| !is_whole(one.1)).map(|one| one.2).max();
        let front: Vec<_> = ranked.into_iter().filter(|one| !is_whole(one.1) || Some(one.2) > best_part).collect();
        let is_covered = |&(_, clip, rank): &(usize, &Clip<'_>, Rank)| {
            front.iter().any(|&(_, other, above)| {
                let is_under = above > rank && (other.start..other.end).contains(&clip.middle());
                is_under || (above == rank && rank < Rank::Named && other.holds(clip) && !clip.holds(other))
            })
        };
        Self { clips, all: front.iter().filter(|one| !is_covered(one)).map(|one| one.0).collect() }
    }

    pub fn has(&self, at: usize) -> bool {
        self.all.binary_search(&at).is_ok()
    }

    /// Of the scenes that fit, the one that starts last.
    pub fn latest(&self, fits: impl Fn(&Clip<'_>) -> bool) -> Option<usize> {
        let clips = &self.clips.all;
        self.all
            .iter()
            .copied()
            .filter(|&at| fits(&clips[at]))
            .max_by(|&a, &b| clips[a].start.total_cmp(&clips[b].start))
    }

    /// The scene that a clip lies in, leads into, or else spills out of. A backdrop or a bed has none.
    pub fn owner(&self, clip: &Clip<'_>) -> Option<usize> {
        if clip.start <= NEAR && clip.end >= self.clips.length - NEAR {
            return None;
        }
        let ends_in = |scene: &Clip<'_>| clip.end > scene.start + NEAR && clip.end <= scene.end + SPILL;
        self.latest(|scene| scene.holds(clip))
            .or_else(|| self.latest(|scene| (clip.start..=clip.start + SPILL).contains(&scene.start) && ends_in(scene)))
            .or_else(|| self.latest(|scene| scene.start <= clip.start && clip.start < scene.end && ends_in(scene)))
    }

    /// When the scene after this one begins to show, or else when this one ends.
    pub fn handover(&self, clip: &Clip<'_>) -> f64 {
        let others = self.all.iter().map(|&at| &self.clips.all[at]);
        let next = others.filter(|next| next.start > clip.middle() && next.end > clip.end + NEAR);
        next.map(|next| next.start).fold(clip.end, f64::min)
    }
}
