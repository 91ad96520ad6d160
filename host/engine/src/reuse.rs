//! [`Reuse`]: the segments and videos of a film's earlier exports, and when each may stand for a new one.

use crate::cache::{Cache, sha256};
use crate::encoder::segment_name;
use crate::inputs::{Hasher, Inputs};
use crate::ledger::ledger_name;
use crate::page::Notes;
use crate::qa::sheet_name;
use crate::render::Report;
use crate::{Expected, Film, Fonts, Options, Run, toolchain};
use motionbox_files::Folder;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What is known of an encoded segment.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Segment {
    pub inputs: Inputs,
    pub notices: BTreeSet<String>,
}

#[derive(Default)]
struct Unkept {
    drawn: Option<(Notes, Segment)>,
    pixels: Option<String>,
}

pub(crate) struct Reuse<'a> {
    cache: Cache,
    pub hasher: &'a Hasher<'a>,
    /// Where the render keeps its files.
    scratch: Folder,
    /// Begins every key. A film can forge the state of its page, so each has keys of its own.
    film: String,
    video: String,
    /// Whether any export of this film has begun before. If not, there is nothing to look for.
    pub is_warm: bool,
    /// Those of the segments that were reused.
    keys: Mutex<Vec<String>>,
    unkept: Mutex<HashMap<usize, Unkept>>,
}

impl<'a> Reuse<'a> {
    /// None if nothing is to be reused, or the cache cannot be opened, which only costs time.
    pub fn open(
        run: &Run,
        film: &Film<'_>,
        fonts: &Fonts,
        options: &Options,
        hasher: &'a Hasher<'a>,
        scratch: &Folder,
    ) -> Option<Self> {
        let (settings, name) = (run.settings(), options.reuse_as.as_ref()?);
        let limit = Some(settings.render_cache_mb.saturating_mul(1_000_000)).filter(|limit| *limit > 0)?;
        let cache = Cache { folder: Folder::create(settings.render_cache.as_ref()?).ok()?, limit: Some(limit) };
        let own = sha256(format!("{name:?} {:?} {}", options.quality, toolchain::identity(settings)));
        let video = sha256(format!("{own} {:?}", (options, film.entry, &film.warnings, &fonts.notices)));
        let is_warm = cache.get::<()>(&own).is_some();
        if !is_warm {
            cache.put(&own, &(), &[]).ok()?;
        }
        let (keys, unkept) = Default::default();
        Some(Self { cache, hasher, scratch: scratch.clone(), film: own, video, is_warm, keys, unkept })
    }

    fn keys(&self) -> MutexGuard<'_, Vec<String>> {
        self.keys.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where a segment lies in the film does not count. `pixels` is the witness's hash of its first and last frames.
    fn key(&self, expected: &Expected, notes: &Notes, pixels: &str) -> String {
        sha256(format!("{} {:?} {} {pixels}", self.film, Expected { first: 0, frames: 0, ..*expected }, notes.digest))
    }

    /// Puts a segment of these frames in the scratch folder, if there is one whose files are unchanged.
    pub fn restore_segment(&self, expected: &Expected, index: usize, notes: &Notes, pixels: &str) -> Option<Segment> {
        let key = self.key(expected, notes, pixels);
        let entry = self.cache.get::<Segment>(&key).filter(|entry| self.hasher.changed(&entry.record.inputs).is_none());
        let names = [&*segment_name(expected, index), &ledger_name(index)];
        entry?.restore(&self.scratch, &names).inspect(|_| self.keys().push(key))
    }

    pub fn drawn(&self, expected: &Expected, index: usize, notes: Notes, segment: Segment) {
        self.learn(expected, index, |known| known.drawn = Some((notes, segment)));
    }

    pub fn witnessed(&self, expected: &Expected, index: usize, pixels: String) {
        self.learn(expected, index, |known| known.pixels = Some(pixels));
    }

    /// Keeps a segment once a worker has drawn it and the witness has seen it, whichever comes last.
    fn learn(&self, expected: &Expected, index: usize, add: impl FnOnce(&mut Unkept)) {
        let mut unkept = self.unkept.lock().unwrap_or_else(PoisonError::into_inner);
        let mut known = unkept.remove(&index).unwrap_or_default();
        add(&mut known);
        let Unkept { drawn: Some((notes, mut segment)), pixels: Some(pixels) } = known else {
            unkept.insert(index, known);
            return;
        };
        drop(unkept);
        // Frames that were described in full do not depend on the source that made them.
        segment.inputs.retain(|input| notes.is_opaque || !input.is_source());
        let [video, ledger] =
            [segment_name(expected, index), ledger_name(index)].map(|name| self.scratch.path().join(name));
        let _ = self.cache.put(&self.key(expected, &notes, &pixels), &segment, &[&video, &ledger]);
    }

    /// Drops the segments that were reused, and says whether there were any.
    pub fn distrust(&self) -> bool {
        self.keys().drain(..).map(|key| self.cache.remove(&key)).count() > 0
    }

    /// Puts the last verified video and its contact sheet in the scratch folder, if nothing that it loaded has changed.
    pub fn restore_video(&self, name: &str) -> Option<Report> {
        let entry = self.cache.get::<(Report, Inputs)>(&self.video);
        let current = entry.filter(|entry| self.hasher.changed(&entry.record.1).is_none())?;
        current.restore(&self.scratch, &[name, &sheet_name(1)]).map(|(report, _)| report)
    }

    pub fn keep_video(&self, name: &str, report: &Report, inputs: &Inputs) {
        // The mix reads its files after they were hashed.
        if self.hasher.changed(inputs).is_some() {
            return;
        }
        let [video, sheet] = [name, &sheet_name(1)].map(|name| self.scratch.path().join(name));
        let _ = self.cache.put(&self.video, &(report, inputs), &[&video, &sheet]);
    }
}

impl Drop for Reuse<'_> {
    fn drop(&mut self) {
        self.cache.trim();
    }
}
