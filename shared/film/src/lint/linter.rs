//! [`Linter`]: what has been found so far, as the files of a film are read.

use super::nesting;
use crate::fonts::{Family, FontNames};
use crate::{Composition, Network, Source, Variables};
use motionbox_model::Finding;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

/// What the engine must know of a film before it runs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Outline {
    /// The file behind each `data-composition-src`, by the attribute's text.
    pub parts: BTreeMap<String, String>,
    /// The entry's declarations. Of two with one id the later counts.
    pub variables: Vec<Value>,
    /// Those of its sub-compositions.
    pub part_variables: Vec<Value>,
    pub families: Vec<Family>,
    /// The remote URLs that the source loads.
    pub remote: BTreeSet<String>,
    /// The pages whose scripts register a timeline.
    pub registering: BTreeSet<String>,
    pub has_scripts: bool,
    pub draws_on_canvas: bool,
    /// Whether its own scripts name WebGL, or a library that hides it.
    pub has_webgl: bool,
    /// Whether its own scripts name any `play` method.
    pub calls_play: bool,
}

impl Outline {
    /// All that an export's values reach. The entry's come last, so they count.
    pub fn all_variables(&self) -> Vec<Value> {
        [&self.part_variables[..], &self.variables].concat()
    }
}

/// What a finding depends on that only the whole film can tell.
#[derive(Debug, Clone, Copy)]
pub(super) enum When {
    /// Whether it is for a film in which any element can be a clip, or for another.
    HasClips(bool),
    NoLengthDeclared,
    EndsBy(f64),
}

impl When {
    pub fn holds(self, film: &Composition) -> bool {
        let has_clips = !film.dialect.rules().times_only_media;
        match self {
            Self::HasClips(wanted) => has_clips == wanted,
            Self::NoLengthDeclared => film.duration.is_none(),
            Self::EndsBy(time) => has_clips && film.duration.is_some_and(|end| end <= time),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Unread {
    Part(String),
    Sheet(String),
}

#[derive(Default)]
pub(super) struct Found {
    pub findings: Vec<Finding>,
    pub conditional: Vec<(When, Finding)>,
    pub outline: Outline,
    pub fonts: FontNames,
    pub pages: HashMap<String, nesting::Page>,
    pub unread: Vec<Unread>,
    pub queued: HashSet<Unread>,
    /// Each script file that has been read, and whether it registers a timeline.
    pub scripts: HashMap<String, bool>,
    pub has_om_marks: bool,
    /// The ids of the request's values that the source names.
    pub mentioned: HashSet<String>,
    /// Every composition id.
    pub ids: HashSet<String>,
    /// Each literal key of the registry, with its file and line.
    pub timeline_keys: Vec<(String, String, u32)>,
}

pub(super) struct Linter<'a> {
    pub source: &'a dyn Source,
    pub network: Network,
    pub values: &'a Variables,
    pub found: Found,
}

impl Linter<'_> {
    pub fn report(&mut self, finding: Finding) {
        self.found.findings.push(finding);
    }

    pub fn note_mentions(&mut self, text: &str) {
        let text = if self.values.is_empty() { String::new() } else { text.to_lowercase() };
        let is_named = |id: &&String| text.contains(&id.to_lowercase());
        self.found.mentioned.extend(self.values.keys().filter(is_named).cloned());
    }

    pub fn queue(&mut self, file: Unread) {
        if self.found.queued.insert(file.clone()) {
            self.found.unread.push(file);
        }
    }
}
