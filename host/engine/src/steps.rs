//! A render in separate steps, which machines that share a folder can do.

use crate::assemble::assemble;
use crate::options::Options;
use crate::plan::{Plan, split};
use crate::rendered::Rendered;
use crate::reuse::Segment;
use crate::work::{Reporter, Work, prepare};
use crate::workers::{draw_segment, start_worker};
use motionbox_browser::{Capture, Graphics};
use motionbox_cache::{Cache, key_of};
use motionbox_child::Scratch;
use motionbox_files::Folder;
use motionbox_model::{Code, Result};
use motionbox_page::{Film, Inputs, Page, Toolchain, media_name};

impl Plan {
    /// Loads the film, and cuts its video into segments of at most `seconds`.
    pub fn new(tools: &Toolchain, film: &Film<'_>, options: &Options, seconds: f64) -> Result<Self> {
        with_work(tools, film, options, &Scratch::new()?, &drop, |work| {
            let plan = work.load(&mut Page::start(work.film, Capture::Screenshot)?)?;
            let (segments, options) = (
                split(&plan.expected, plan.expected.rate.frames_in(seconds), 1),
                Options { workers: Some(1), ..*options },
            );
            Ok(Self { segments, options, ..plan.clone() })
        })
    }

    /// Draws one segment into `shared`, whole or not at all.
    pub fn render_segment(
        &self,
        tools: &Toolchain,
        film: &Film<'_>,
        index: usize,
        shared: &Folder,
        progress: Reporter<'_>,
    ) -> Result<()> {
        if index >= self.segments.len() {
            let last = self.segments.len().saturating_sub(1);
            return Err(Code::InvalidArgument.with(format!("the plan has segments 0 to {last}, and no {index}")));
        }
        with_work(tools, film, &self.options, &Scratch::new()?, progress, |work| {
            self.adopt(work, &self.inputs)?;
            let mut page = start_worker(work)?;
            let (_, segment) = work.load(&mut page).and_then(|plan| draw_segment(work, &mut page, plan, index))?;
            let files = self.segment_files(index).map(|name| work.folder.path().join(name));
            Cache { folder: shared.clone(), limit: None }.put(&self.shared_key(index), &segment, &files).map(drop)
        })
    }

    /// Mixes the sound, joins the segments in `shared`, and verifies the video.
    pub fn join(
        &self,
        tools: &Toolchain,
        film: &Film<'_>,
        shared: &Folder,
        progress: Reporter<'_>,
    ) -> Result<Rendered> {
        let (scratch, cache) = (Scratch::new()?, Cache { folder: shared.clone(), limit: None });
        let (report, _) = with_work(tools, film, &self.options, &scratch, progress, |work| {
            let mut missing = Vec::new();
            for index in 0..self.segments.len() {
                let entry = cache.get::<Segment>(&self.shared_key(index));
                match entry.and_then(|entry| entry.restore(work.folder, &self.segment_files(index))) {
                    Some((segment, _)) => work.gather(segment),
                    None => missing.push(index.to_string()),
                }
            }
            if !missing.is_empty() {
                let list = missing.join(", ");
                let message = format!("these segments are missing or damaged: {list}. Render them, and join again.");
                return Err(Code::InvalidArgument.with(message));
            }
            let inputs = work.gathered.lock().inputs.union(&self.inputs).cloned().collect();
            self.adopt(work, &inputs)?;
            assemble(work, 0)
        })?;
        Ok(Rendered { report, scratch, digest: None })
    }

    /// Another plan's segments in the same folder are not taken for this one's.
    fn shared_key(&self, index: usize) -> String {
        format!("segment-{index}-{}", &key_of(self)[..16])
    }

    /// Has the work follow this plan, if the film is still the one that was planned.
    fn adopt(&self, work: &Work<'_>, inputs: &Inputs) -> Result<()> {
        if let Some(name) = work.film.changed_input(inputs).map(|input| media_name(&input.url)) {
            let message = format!("{name} is not what it was when the plan was made. Plan again.");
            return Err(Code::InvalidArgument.with(message));
        }
        work.plan.get_or_init(|| self.clone());
        Ok(())
    }
}

fn with_work<T>(
    tools: &Toolchain,
    film: &Film<'_>,
    options: &Options,
    scratch: &Scratch,
    progress: Reporter<'_>,
    step: impl FnOnce(&Work<'_>) -> Result<T>,
) -> Result<T> {
    let (mut film, folder) = (prepare(tools, film, options, progress)?, Folder::at(scratch.path())?);
    // Machines differ in their drivers.
    (film.records_inputs, film.graphics) = (true, Ok(Graphics::Software).into());
    step(&Work::new(&film, options, &folder, None, progress)?)
}
