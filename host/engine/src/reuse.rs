//! [`Reuse`]: the segments and videos of a film's earlier exports, and when each may stand for a new one.

use crate::options::Options;
use crate::plan::Plan;
use crate::rendered::Report;
use crate::settings::Settings;
use crate::system::system_key;
use motionbox_cache::{Cache, key_of};
use motionbox_files::{Digest, Folder};
use motionbox_media::sheet_name;
use motionbox_page::{Description, Inputs, Prepared};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};

/// One film's part of the cache. A film can forge the state of its page, so each has keys of its own.
pub struct RenderCache {
    cache: Cache,
    /// Enters every key.
    film: String,
}

impl RenderCache {
    /// `name` tells this film from others.
    pub fn open(settings: &Settings, name: &str) -> Option<Self> {
        Some(Self { cache: settings.cache()?, film: key_of(&(name, system_key(settings))) })
    }
}

/// What is known of an encoded segment.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Segment {
    pub inputs: Inputs,
    pub notices: BTreeSet<String>,
}

/// A segment that is not in the cache yet.
#[derive(Default)]
struct Pending {
    drawn: Option<(Description, Segment)>,
    pixels: Option<String>,
}

pub(crate) struct Reuse<'a> {
    cache: &'a Cache,
    film: &'a Prepared<'a>,
    /// Where the render keeps its files.
    folder: &'a Folder,
    film_key: String,
    video_key: String,
    /// Whether any export of this film has begun before. If not, there is nothing to look for.
    pub is_warm: bool,
    reused_keys: Mutex<Vec<String>>,
    pending: Mutex<HashMap<usize, Pending>>,
}

impl<'a> Reuse<'a> {
    pub fn open(
        RenderCache { cache, film: name }: &'a RenderCache,
        film: &'a Prepared<'a>,
        options: &Options,
        folder: &'a Folder,
    ) -> Option<Self> {
        let film_key = key_of(&(name, options.quality));
        // A whole video is looked for before any program starts, so it has no plan.
        let video_key = key_of(&(name, options, film.entry, &film.warnings, &film.fonts.notices));
        let is_warm = cache.get::<()>(&film_key).is_some();
        if !is_warm {
            cache.put(&film_key, &(), &[]).ok()?;
        }
        let (reused_keys, pending) = Default::default();
        Some(Self { cache, film, folder, film_key, video_key, is_warm, reused_keys, pending })
    }

    /// `pixels` is the reference browser's hash of the segment's first and last frames.
    fn key(&self, plan: &Plan, description: &Description, pixels: &str) -> String {
        key_of(&(&self.film_key, plan.encoding_key(), &description.digest, pixels))
    }

    /// Puts a segment of these frames in the render's folder, if there is one whose files are unchanged.
    pub fn restore_segment(
        &self,
        plan: &Plan,
        index: usize,
        description: &Description,
        pixels: &str,
    ) -> Option<Segment> {
        let key = self.key(plan, description, pixels);
        let entry =
            self.cache.get::<Segment>(&key).filter(|entry| self.film.changed_input(&entry.record.inputs).is_none());
        let (segment, _) = entry?.restore(self.folder, &plan.segment_files(index))?;
        self.reused_keys.lock().push(key);
        Some(segment)
    }

    pub fn add_drawn(&self, plan: &Plan, index: usize, description: Description, segment: Segment) {
        self.add(plan, index, |known| known.drawn = Some((description, segment)));
    }

    pub fn add_pixels(&self, plan: &Plan, index: usize, pixels: String) {
        self.add(plan, index, |known| known.pixels = Some(pixels));
    }

    /// Keeps a segment once a worker has drawn it and the reference browser has seen it, whichever comes last.
    fn add(&self, plan: &Plan, index: usize, change: impl FnOnce(&mut Pending)) {
        let mut pending = self.pending.lock();
        let mut known = pending.remove(&index).unwrap_or_default();
        change(&mut known);
        let Pending { drawn: Some((description, mut segment)), pixels: Some(pixels) } = known else {
            pending.insert(index, known);
            return;
        };
        drop(pending);
        // Frames that were described in full do not depend on the source that made them.
        segment.inputs.retain(|input| description.is_opaque || !input.is_source());
        let files = plan.segment_files(index).map(|name| self.folder.path().join(name));
        let _ = self.cache.put(&self.key(plan, &description, &pixels), &segment, &files);
    }

    /// Puts the files that decoding such a segment made in the render's folder, and gives what it showed.
    pub fn restore_seen<T: DeserializeOwned>(&self, key: &str, files: &[String]) -> Option<T> {
        let key = key_of(&(&self.film_key, key));
        self.cache.get(&key)?.restore(self.folder, files).map(|(seen, _)| seen)
    }

    pub fn keep_seen(&self, key: &str, seen: &impl Serialize, files: &[String]) {
        let files: Vec<_> = files.iter().map(|name| self.folder.path().join(name)).collect();
        let _ = self.cache.put(&key_of(&(&self.film_key, key)), seen, &files);
    }

    /// Drops the segments that were reused, and says whether there were any.
    pub fn drop_reused(&self) -> bool {
        self.reused_keys.lock().drain(..).map(|key| self.cache.remove(&key)).count() > 0
    }

    /// Puts the last verified video and its contact sheet in the render's folder, if nothing that it loaded has changed.
    pub fn restore_video(&self, name: &str) -> Option<(Report, Inputs, Digest)> {
        let entry = self.cache.get::<(Report, Inputs)>(&self.video_key);
        let current = entry.filter(|entry| self.film.changed_input(&entry.record.1).is_none())?;
        let ((report, inputs), mut digests) = current.restore(self.folder, &[name.to_owned(), sheet_name(1)])?;
        Some((report, inputs, digests.swap_remove(0)))
    }

    /// Gives the video's digest, if it was kept.
    pub fn keep_video(&self, name: &str, report: &Report, inputs: &Inputs) -> Option<Digest> {
        // The mix reads its files after they were hashed.
        if self.film.changed_input(inputs).is_some() {
            return None;
        }
        let files = [name, &sheet_name(1)].map(|name| self.folder.path().join(name));
        self.cache.put(&self.video_key, &(report, inputs), &files).ok()?.into_iter().next()
    }
}

impl Drop for Reuse<'_> {
    fn drop(&mut self) {
        self.cache.trim();
    }
}
