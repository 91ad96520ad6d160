//! A render in separate steps, which machines that share a folder can do.

use crate::assemble::assemble;
use crate::options::Options;
use crate::plan::{Plan, System, split};
use crate::rendered::Rendered;
use crate::reuse::Segment;
use crate::work::{Reporter, Work, prepare};
use crate::workers::{draw_segment, start_worker};
use motionbox_browser::{Capture, Graphics};
use motionbox_cache::{Cache, key_of};
use motionbox_child::Scratch;
use motionbox_files::{Files, Folder};
use motionbox_film::Network;
use motionbox_model::{Code, Result};
use motionbox_page::{Film, Inputs, Page, Prepared, Toolchain, media_name};

impl Plan {
    /// Plays the film, and cuts its video into segments of `seconds`, or longer ones if there would be over `most`.
    /// Its narration is copied to `speech`.
    pub fn new(
        tools: &Toolchain,
        film: &Film<'_>,
        options: &Options,
        (seconds, most): (f64, u32),
        speech: &Folder,
    ) -> Result<Self> {
        with_work(tools, film, options, &Scratch::new()?, &drop, |work| {
            let mut page = Page::start(work.film, Capture::Screenshot)?;
            let plan @ Self { expected, .. } = work.load(&mut page)?;
            // A range may begin and end within a segment.
            let length = expected.rate.frames_in(seconds).max(expected.frames.div_ceil(most - 1));
            let (segments, system) = (split(expected, length, 1), Some(System::of(&mut page)?));
            page.settle(expected.first + expected.frames - 1)?;
            page.release();
            work.film.carry_speech(speech)?;
            Ok(Self { segments, system, options: Options { workers: Some(1), ..*options }, ..plan.clone() })
        })
    }

    /// Fetches and speaks what the film needs with other values. It is played only if that can add anything.
    pub fn add_variant(tools: &Toolchain, film: &Film<'_>, options: &Options, speech: &Folder) -> Result<()> {
        let mut film = Prepared::new(tools, options.applied(film)?)?;
        if tools.packages.network == Network::Open || !speech.list("")?.is_empty() {
            film.graphics = Ok(Graphics::Software).into();
            let mut page = Page::start(&film, Capture::Screenshot)?;
            page.load().and_then(|video| page.settle(video.frames - 1))?;
            page.release();
        }
        film.carry_speech(speech)
    }

    /// For work that does not follow its segments: refuses another film than was planned, and another kind of machine.
    pub fn check(&self, tools: &Toolchain, film: &Film<'_>) -> Result<()> {
        with_work(tools, film, &self.options, &Scratch::new()?, &drop, |work| {
            self.adopt(work, &self.inputs)?;
            self.check_machine(&mut Page::start(work.film, Capture::Screenshot)?)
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
        let (report, inputs) = with_work(tools, film, &self.options, &scratch, progress, |work| {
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
        Ok(Rendered { report, inputs, scratch, digest: None })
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
