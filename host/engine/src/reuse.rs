//! [`Reuse`]: the segments and videos of a film's earlier exports, and when each may stand for a new one.

use crate::cache::{Cache, sha256};
use crate::encoder::segment_name;
use crate::inputs::{Hasher, Inputs};
use crate::page::Notes;
use crate::qa::sheet_name;
use crate::render::Report;
use crate::{Expected, Film, Fonts, Options, Run, toolchain};
use motionbox_files::Folder;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What is known of an encoded segment.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Segment {
    pub inputs: Inputs,
    pub notices: BTreeSet<String>,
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
        Some(Self { cache, hasher, scratch: scratch.clone(), film: own, video, is_warm, keys: Mutex::default() })
    }

    fn keys(&self) -> MutexGuard<'_, Vec<String>> {
        self.keys.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where a segment lies in the film does not count.
    fn key(&self, expected: &Expected, notes: &Notes) -> String {
        sha256(format!("{} {:?} {}", self.film, Expected { first: 0, frames: 0, ..*expected }, notes.digest))
    }

    /// Puts a segment of these frames in the scratch folder, if there is one whose files are unchanged.
    pub fn restore_segment(&self, expected: &Expected, index: usize, notes: &Notes) -> Option<Segment> {
        let key = self.key(expected, notes);
        let entry = self.cache.get::<Segment>(&key).filter(|entry| self.hasher.changed(&entry.record.inputs).is_none());
        entry?.restore(&self.scratch, &[&segment_name(expected, index)]).inspect(|_| self.keys().push(key))
    }

    /// Frames that were described in full do not depend on the source that made them.
    pub fn keep_segment(&self, expected: &Expected, index: usize, notes: &Notes, mut segment: Segment) {
        segment.inputs.retain(|input| notes.is_opaque || !input.is_source());
        let path = self.scratch.path().join(segment_name(expected, index));
        let _ = self.cache.put(&self.key(expected, notes), &segment, &[&path]);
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
        let [video, sheet] = [name, &sheet_name(1)].map(|name| self.scratch.path().join(name));
        let _ = self.cache.put(&self.video, &(report, inputs), &[&video, &sheet]);
    }
}

impl Drop for Reuse<'_> {
    fn drop(&mut self) {
        self.cache.trim();
    }
}
