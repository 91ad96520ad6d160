//! [`SharedPlan`]: a render in separate steps, which machines that share a folder can do.

use crate::cache::{Cache, sha256};
use crate::encoder::segment_name;
use crate::inputs::{Hasher, Inputs};
use crate::job::Job;
use crate::ledger::ledger_name;
use crate::plan::Plan;
use crate::render::prepare;
use crate::reuse::Segment;
use crate::{Code, Film, Options, Progress, Quality, Rendered, Result, Run, Sound};
use motionbox_child::Scratch;
use motionbox_files::Folder;
use motionbox_film::Variables;
use serde::{Deserialize, Serialize};
use std::path::Path;

type Reporter<'a> = &'a (dyn Fn(Progress) + Sync);

/// What `plan.json` holds.
#[derive(Debug, Serialize, Deserialize)]
pub struct SharedPlan {
    /// Only this version of motionbox works on it.
    pub motionbox: String,
    pub entry: String,
    pub variables: Variables,
    quality: Quality,
    sound: Sound,
    transparent: Option<bool>,
    #[serde(flatten)]
    plan: Plan,
    /// What the film loaded when it was planned.
    inputs: Inputs,
}

impl SharedPlan {
    pub const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Loads the film, and cuts its video into segments of at most `seconds`.
    pub fn new(run: &Run, film: &Film<'_>, options: &Options, seconds: f64) -> Result<Self> {
        Self::with_job(run, film, options, &Scratch::new()?, &drop, |job| {
            let mut page = job.start_headless()?;
            let expected = job.load(&mut page)?.expected;
            Ok(Self {
                motionbox: Self::VERSION.to_owned(),
                entry: film.entry.to_owned(),
                variables: film.values.clone(),
                quality: options.quality,
                sound: options.sound,
                transparent: options.transparent,
                plan: Plan::new(expected, expected.rate.frames_in(seconds).max(1), 1),
                inputs: page.origin.inputs(),
            })
        })
    }

    pub fn segment_count(&self) -> usize {
        self.plan.segments.len()
    }

    pub fn format(&self) -> crate::Format {
        self.plan.expected.format
    }

    /// Renders one segment into `shared`, whole or not at all.
    pub fn render_segment(
        &self,
        run: &Run,
        film: &Film<'_>,
        index: usize,
        shared: &Folder,
        progress: Reporter<'_>,
    ) -> Result<()> {
        if index >= self.segment_count() {
            let message =
                format!("the plan has segments 0 to {}, and no {index}", self.segment_count().saturating_sub(1));
            return Err(Code::InvalidArgument.with(message));
        }
        Self::with_job(run, film, &self.options(), &Scratch::new()?, progress, |job| {
            self.adopt(job, &self.inputs)?;
            let mut page = job.start_worker()?;
            let (_, segment) = job.load(&mut page).and_then(|plan| job.render_segment(&mut page, plan, index))?;
            let [video, ledger] =
                [segment_name(&self.plan.expected, index), ledger_name(index)].map(|name| job.folder.join(name));
            Cache { folder: shared.clone(), limit: None }.put(&self.key(index), &segment, &[&video, &ledger])
        })
    }

    /// Mixes the sound, joins the segments in `shared`, and verifies the video.
    pub fn join(&self, run: &Run, film: &Film<'_>, shared: &Folder, progress: Reporter<'_>) -> Result<Rendered> {
        let (scratch, cache) = (Scratch::new()?, Cache { folder: shared.clone(), limit: None });
        let report = Self::with_job(run, film, &self.options(), &scratch, progress, |job| {
            let (target, mut missing) = (Folder::at(job.folder)?, Vec::new());
            for index in 0..self.segment_count() {
                let names = [&*segment_name(&self.plan.expected, index), &ledger_name(index)];
                match cache.get::<Segment>(&self.key(index)).and_then(|entry| entry.restore(&target, &names)) {
                    Some(segment) => job.gather(segment),
                    None => missing.push(index.to_string()),
                }
            }
            if !missing.is_empty() {
                let message = format!(
                    "these segments are missing or damaged: {}. Render them, and join again.",
                    missing.join(", ")
                );
                return Err(Code::InvalidArgument.with(message));
            }
            let inputs = job.gathered().inputs.union(&self.inputs).cloned().collect();
            self.adopt(job, &inputs)?;
            Ok(job.finish(0)?.0)
        })?;
        Ok(Rendered { report, scratch })
    }

    /// Another plan's segments in the same folder are not taken for this one's.
    fn key(&self, index: usize) -> String {
        let own = sha256(format!("{:?}", (&self.plan, self.quality, self.transparent, &self.inputs)));
        format!("segment-{index}-{}", &own[..16])
    }

    fn options(&self) -> Options {
        let crate::Expected { format, rate, first, frames, .. } = self.plan.expected;
        let [start, end] = [first, first + frames].map(|frame| Some(rate.time_of(frame)));
        let (quality, sound, transparent) = (self.quality, self.sound, self.transparent);
        Options { format, quality, sound, rate: Some(rate), transparent, start, end, workers: Some(1), reuse_as: None }
    }

    /// Has the job follow this plan, if the film is still the one that was planned.
    fn adopt(&self, job: &Job<'_>, inputs: &Inputs) -> Result<()> {
        if let Some(input) = job.hasher.and_then(|hasher| hasher.changed(inputs)) {
            let name = crate::footage::media_name(&input.url);
            return Err(
                Code::InvalidArgument.with(format!("{name} is not what it was when the plan was made. Plan again."))
            );
        }
        job.plan.get_or_init(|| self.plan.clone());
        Ok(())
    }

    fn with_job<T>(
        run: &Run,
        film: &Film<'_>,
        options: &Options,
        scratch: &Scratch,
        progress: Reporter<'_>,
        work: impl FnOnce(&Job<'_>) -> Result<T>,
    ) -> Result<T> {
        let (film, fonts) = &prepare(run, film, options, progress)?;
        let (hasher, folder): (_, &Path) = (Hasher::new(run, film, fonts), scratch.path());
        let mut job = Job::new(run, film, fonts, options, folder, progress)?;
        job.hasher = Some(&hasher);
        work(&job)
    }
}
