//! Keeping the person's edits when a file is written whole, from a copy that was read before them.

use crate::diff::weight;
use crate::head::{Guarded, Step};
use crate::merge::{Changed, Merge, Side};
use crate::{Batch, Blob, Host, Manifest, Project, Version, VersionSource, paths};
use motionbox_files::Files;
use motionbox_model::{Result, sha256};

/// For one file. Older ones are joined, or forgotten.
const MAX_STEPS: usize = 30;
/// A tool has ten seconds. So fewer copies of a large file are tried, and a huge one is not merged.
const MIN_STEPS: usize = 3;
const WEIGHT_OF_ALL_STEPS: usize = 100_000;
const MAX_WEIGHT: usize = 200_000;
/// A writer may make one of the person's changes by chance, for this many that it lacks.
const MISSING_PER_CHANCE: usize = 3;

impl Guarded {
    fn push(&mut self, before: &Blob, after: &Blob, is_restore: bool) {
        let mut own_run = self.steps.iter().rev().scan(before, |later, step| {
            (step.after == **later && !step.is_taking_back).then(|| *later = &step.before).map(|()| &step.before)
        });
        let is_taking_back = is_restore && !own_run.any(|earlier| earlier == after);
        self.steps.push(Step { before: before.clone(), after: after.clone(), is_taking_back });
        self.is_edited_on_disk = false;
        thin(&mut self.steps, MAX_STEPS);
    }
}

/// Joins the oldest steps that follow each other directly. With none such, the oldest is forgotten.
fn thin(steps: &mut Vec<Step>, most: usize) {
    while steps.len() > most {
        let joined = steps.windows(2).position(|pair| pair[0].after == pair[1].before);
        let older = steps.remove(joined.unwrap_or(0));
        if let Some(at) = joined {
            steps[at].before = older.before;
            steps[at].is_taking_back |= older.is_taking_back;
        }
    }
}

/// A written file that lacks some of the person's edits, or has something else in their place.
pub(crate) struct Loss {
    pub path: String,
    /// The person's side is `Mine`.
    pub merge: Merge,
    /// Whether the writer may have meant it. The write then stands as it is, and the person chooses.
    pub is_doubtful: bool,
}

fn missing(merge: &Merge) -> usize {
    merge.count(Changed::Only(Side::Mine))
}

fn shared(merge: &Merge) -> usize {
    merge.count(Changed::Alike) + merge.count(Changed::Further)
}

impl<H: Host> Project<H> {
    /// A version's file, from the store or else from the film, unless both are damaged or it is too large to edit.
    pub fn bytes(&self, blob: &Blob) -> Option<Vec<u8>> {
        let in_film = || read(&self.film, self.current.files.iter().find(|(_, own)| *own == blob)?.0, blob);
        read(&self.blobs, &blob.sha256, blob).or_else(in_film)
    }

    pub(crate) fn text(&self, blob: &Blob) -> Option<String> {
        String::from_utf8(self.bytes(blob)?).ok()
    }

    /// As [`Self::text`], for content that may be new.
    pub(crate) fn staged_text(&self, batch: &Batch<H>, blob: &Blob) -> Option<String> {
        String::from_utf8(read(&batch.dir, &blob.sha256, blob).or_else(|| self.bytes(blob))?).ok()
    }

    /// What would be lost if the film became `files`, of which those at `whole` were written whole.
    pub(crate) fn losses(&self, batch: &Batch<H>, files: &Manifest, whole: &[String]) -> Vec<Loss> {
        let changed = self.current.changed_paths(files);
        let written = changed.iter().filter(|path| whole.contains(path));
        let mut losses: Vec<_> = written.filter_map(|path| self.loss(batch, path, files.get(path)?)).collect();
        // Nobody writes an old copy back with no change of their own, except to take the edits back. This is also
        // what ends a tug of war: the same write, made again after its merge, stands.
        let has_own_change =
            |Loss { merge, .. }: &Loss| merge.count(Changed::Only(Side::Theirs)) > 0 || !merge.is_clean();
        if losses.len() == changed.len() && !losses.iter().any(has_own_change) {
            losses.iter_mut().for_each(|loss| loss.is_doubtful = true);
        }
        losses
    }

    /// Takes the person's edits out of the current text, newest first, to find the copy that the writer had.
    fn loss(&self, batch: &Batch<H>, path: &str, written: &Blob) -> Option<Loss> {
        let (Guarded { steps, is_edited_on_disk }, now) = (self.head.guarded.get(path)?, self.current.files.get(path)?);
        let (current, written) = (self.text(now)?, self.staged_text(batch, written)?);
        let weight = Some(weight(&current).max(weight(&written))).filter(|weight| *weight <= MAX_WEIGHT)?;
        let mut steps = steps.clone();
        thin(&mut steps, MIN_STEPS.max(WEIGHT_OF_ALL_STEPS / weight.max(1)));
        let (mut copy, mut best, mut is_doubtful) = (current.clone(), None::<Merge>, false);
        for step in steps.iter().rev() {
            let Some((before, after)) = self.text(&step.before).zip(self.text(&step.after)) else { break };
            copy = if copy == after { before } else { Merge::of(&after, &before, &copy).text(Side::Theirs) };
            let (merge, most) = (Merge::of(&copy, &current, &written), best.as_ref().map_or(0, missing));
            // A text that has an edit was read after it, and so after all the earlier ones.
            if shared(&merge) * MISSING_PER_CHANCE <= missing(&merge) && missing(&merge) >= most {
                is_doubtful |= step.is_taking_back && missing(&merge) > most;
                best = Some(merge);
            }
        }
        let (merge, newest) = (best?, &steps.last()?.after);
        // Only the first write after an edit is suspected for merely having another value there.
        if missing(&merge) == 0 && (merge.is_clean() || newest != now) {
            return None;
        }
        if *is_edited_on_disk {
            let since = Merge::of(&self.text(newest)?, &current, &written);
            is_doubtful |= shared(&since) > missing(&since);
        }
        Some(Loss { path: path.to_owned(), merge, is_doubtful })
    }

    /// Opens a dispute for what cannot be merged. Returns the files in which the person's edits are put back.
    pub(crate) fn mend(&mut self, batch: &mut Batch<H>, files: &Manifest, losses: Vec<Loss>) -> Result<Manifest> {
        let mut mended = Manifest::new();
        for loss in losses {
            let mut standing = files[&loss.path].clone();
            if !loss.is_doubtful && missing(&loss.merge) > 0 {
                standing = batch.add_bytes(loss.merge.text(Side::Theirs).as_bytes())?;
                mended.insert(loss.path.clone(), standing.clone());
            }
            if loss.is_doubtful || !loss.merge.is_clean() {
                let persons = batch.add_bytes(loss.merge.text(Side::Mine).as_bytes())?;
                self.open_dispute(loss.path, standing, persons);
            }
        }
        Ok(mended)
    }

    /// Notes what a version that is about to follow the current one means for the person's edits.
    pub(crate) fn guard(&mut self, next: &Version) {
        for path in self.current.changed_paths(&next.files).into_iter().filter(|path| paths::is_text(path)) {
            let guarded = &mut self.head.guarded;
            match (self.current.files.get(&path).zip(next.files.get(&path)), next.role, next.source) {
                (None, ..) | (_, None, VersionSource::Restore) => _ = guarded.remove(&path),
                (Some((before, after)), Some(_), source) => {
                    guarded.entry(path).or_default().push(before, after, source == VersionSource::Restore)
                }
                (_, None, VersionSource::DirectEdit) => {
                    _ = guarded.entry(path).and_modify(|own| own.is_edited_on_disk = true)
                }
                _ => {}
            }
        }
    }
}

fn read(dir: &impl Files, path: &str, blob: &Blob) -> Option<Vec<u8>> {
    let bytes = (blob.size <= paths::MAX_EDITED_BYTES).then(|| dir.read(path).ok())?;
    bytes.filter(|bytes| sha256(bytes) == blob.sha256)
}
