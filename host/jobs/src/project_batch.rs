//! A project's job of many videos.

use crate::batch::{Batch, Delivered, Delivering, Shelf};
use crate::lifecycle::{Job, with_heartbeat};
use crate::project_job::{ProjectJob, Record, place_copy};
use motionbox_files::{Files, Folder, OpenFile};
use motionbox_model::{BATCH_RESULTS, Code, Items, Result, Stage, Tally};
use motionbox_project::{Ended, Outcome, Progress};
use parking_lot::Mutex;
use std::path::Path;

/// How many of the project's earlier batches are searched for videos that are still right.
const EARLIER: usize = 10;
const MAX_NOTICES: usize = 30;

pub(crate) fn deliver(job: &ProjectJob<'_>) -> Result<()> {
    let progress = Mutex::new(Progress { stage: Stage::Checking, ..Progress::default() });
    let beat = || drop(job.stored.report(&progress.lock().clone()));
    let outcome = with_heartbeat(beat, || outcome(job, &progress));
    let outcome = outcome.unwrap_or_else(|error| Record::plain_outcome(job.ended_by(error)));
    let mut progress = Progress { seconds_left: None, ..progress.into_inner() };
    if matches!(outcome.ended, Ended::Completed { .. }) {
        (progress.stage, progress.fraction) = (Stage::Done, 1.0);
    }
    job.stored.end(Outcome { progress: Some(progress), ..outcome }).map(drop)
}

/// Newest first.
fn earlier_shelves(job: &ProjectJob<'_>) -> Result<Vec<Shelf>> {
    let exports = Folder::at(job.exports().as_ref())?;
    let mut numbers: Vec<u32> = exports.list("")?.iter().filter_map(|entry| entry.name.parse().ok()).collect();
    numbers.sort();
    let folders =
        numbers.iter().rev().filter_map(|number| exports.folder(&format!("{number}/{}", Record::VIDEOS)).ok());
    folders.take(EARLIER).map(Shelf::open).collect()
}

fn outcome(job: &ProjectJob<'_>, progress: &Mutex<Progress>) -> Result<Outcome> {
    let (stored, asked, source, earlier) = (&job.stored, &job.stored.record.order, job.open()?, earlier_shelves(job)?);
    let Items { items, notices } = serde_json::from_slice(&stored.dir.read(Record::ITEMS)?)
        .map_err(|cause| Code::StoreDamaged.with(format!("the job's {} is damaged: {cause}", Record::ITEMS)))?;
    let (entry, variables, sides) = (asked.entry.clone(), asked.variables.clone(), job.sides.clone());
    let (batch, name) = (&Batch { entry, variables, options: job.options, sides, items }, job.exports());
    stored.dir.make_folder(Record::VIDEOS)?;
    let (shelf, earlier) = (&Shelf::open(stored.dir.folder(Record::VIDEOS)?)?, Vec::from_iter(&earlier));
    let watcher = |kept: usize, wanted: usize, done: f64| {
        let fraction = (done / wanted.max(1) as f64 * 980.0).round() / 1000.0;
        let (stage, seconds_left) = (Stage::Rendering, job.pace.lock().seconds_left(fraction));
        let videos_done = Some(kept + done as usize);
        *progress.lock() = Progress { stage, fraction, seconds_left, videos_done, ..Progress::default() };
        !stored.should_stop()
    };
    let settings = &job.launching.settings;
    let all = Delivering { settings, source: &source, batch, shelf, earlier: &earlier, name: Some(&name) };
    let mut delivered = job.launching.backend.deliver(&all, &watcher)?;
    let copy = job.copy().map(|pattern| copy_all(batch, shelf, &mut delivered, pattern?));
    let (tally, results) = (Tally::of(delivered.videos), shelf.folder.digest(BATCH_RESULTS)?);
    let ended = match tally.videos.first().and_then(|video| video.error.clone()).filter(|_| tally.done == 0) {
        Some(error) => Ended::Failed(
            error.code.clone().with(format!("no video was made. Row {}: {}", tally.videos[0].row, error.message)),
        ),
        None => Ended::Completed { bytes: results.size, sha256: results.sha256, copy },
    };
    let notices = notices.into_iter().chain(delivered.notices).take(MAX_NOTICES).collect();
    Ok(Outcome { batch: Some(tally), notices, ..Record::plain_outcome(ended) })
}

/// Puts a copy of each video in the pattern's folder, unless that very file is there. Gives that folder.
fn copy_all(batch: &Batch, shelf: &Shelf, delivered: &mut Delivered, pattern: &Path) -> Result<String> {
    let folder = pattern.parent().unwrap_or(pattern);
    let copy = |name: &String| {
        let (file, path) = (shelf.folder.open(name)?, folder.join(name));
        match OpenFile::at(&path).and_then(|there| there.digest()) {
            Ok(there) if there == file.digest()? => Ok(path.display().to_string()),
            _ => place_copy(&file, &path),
        }
    };
    for (item, video) in batch.items.iter().zip(&mut delivered.videos).filter(|(_, video)| video.path.is_some()) {
        match batch.names(item).iter().map(copy).collect::<Result<Vec<_>>>() {
            Ok(paths) => video.output_path = paths.into_iter().next(),
            Err(error) => video.error = Some(error),
        }
    }
    delivered.write(shelf).map(|()| folder.display().to_string())
}
