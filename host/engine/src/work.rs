//! [`Work`]: one render under way, as its browsers share it.

use crate::encoder::hardware_level;
use crate::machine::{check_space, default_workers};
use crate::options::Options;
use crate::plan::Plan;
use crate::queue::Queue;
use crate::reuse::{Reuse, Segment};
use motionbox_files::Folder;
use motionbox_model::{Code, Result, Stage, VideoSpec};
use motionbox_page::{Film, Page, Prepared, Toolchain};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Progress {
    pub stage: Stage,
    pub frames_done: u32,
    /// From 0 to 1, while it joins and while it verifies.
    pub stage_done: f64,
    /// Known once the film has loaded.
    pub expected: Option<VideoSpec>,
}

pub type Reporter<'a> = &'a (dyn Fn(Progress) + Sync);

pub(crate) struct Work<'a> {
    pub film: &'a Prepared<'a>,
    pub options: &'a Options,
    pub folder: &'a Folder,
    pub reuse: Option<&'a Reuse<'a>>,
    pub progress: Reporter<'a>,
    pub workers: u32,
    pub may_use_hardware: bool,
    hardware_encoder: OnceLock<Result<Option<u8>>>,
    /// Unless it is given, the first page to load makes it, since only the page may know the film's length.
    pub plan: OnceLock<Plan>,
    pub queue: Queue,
    frames_done: AtomicU32,
    pub has_laid_footage: AtomicBool,
    /// Of all segments, and of the reference browser.
    pub gathered: Mutex<Segment>,
}

/// The film as the options show it. A program that is missing is named before anything is fetched.
pub(crate) fn prepare<'a>(
    tools: &'a Toolchain,
    film: &Film<'a>,
    options: &Options,
    progress: Reporter<'_>,
) -> Result<Prepared<'a>> {
    let film = options.applied(film)?;
    tools.launcher.settings.candidates()?;
    tools.ffmpeg.settings.find_ffmpeg().and(tools.ffmpeg.settings.find_ffprobe())?;
    progress(Progress { stage: Stage::Loading, ..Progress::default() });
    Prepared::new(tools, film)
}

impl<'a> Work<'a> {
    pub fn new(
        film: &'a Prepared<'a>,
        options: &'a Options,
        folder: &'a Folder,
        reuse: Option<&'a Reuse<'a>>,
        progress: Reporter<'a>,
    ) -> Result<Self> {
        let workers = options.workers.unwrap_or_else(|| default_workers(&film.composition));
        check_space(folder, &film.composition, workers)?;
        let (plan, queue, frames_done, has_laid_footage, gathered) = Default::default();
        Ok(Self {
            film,
            options,
            folder,
            reuse,
            progress,
            workers,
            may_use_hardware: false,
            hardware_encoder: OnceLock::new(),
            plan,
            queue,
            frames_done,
            has_laid_footage,
            gathered,
        })
    }

    pub fn gather(&self, Segment { inputs, notices }: Segment) {
        let mut gathered = self.gathered.lock();
        gathered.inputs.extend(inputs);
        gathered.notices.extend(notices);
    }

    pub fn advance(&self, frames: u32, expected: &VideoSpec) {
        let frames_done = self.frames_done.fetch_add(frames, Ordering::Relaxed) + frames;
        (self.progress)(Progress { stage: Stage::Rendering, frames_done, stage_done: 0.0, expected: Some(*expected) });
    }

    /// Loads the film, and refuses one that does not fit the plan or cannot have its sound.
    pub fn load(&self, page: &mut Page<'_>) -> Result<&Plan> {
        page.tab.require_stamps()?;
        let expected = self.options.expected(self.film, page.load()?)?;
        let choose = || if self.may_use_hardware { hardware_level(self.film.tools, self.options) } else { Ok(None) };
        let hardware_encoder = self.hardware_encoder.get_or_init(choose).clone()?;
        let own = Plan { hardware_encoder, ..Plan::of(page, self.options, expected, self.workers)? };
        let plan = self.plan.get_or_init(|| own);
        plan.check_machine(page)?;
        if plan.expected != expected {
            return Err(
                Code::RenderFailed.with("the film's length differs from load to load. Set data-duration on its root.")
            );
        }
        self.options.check_score(self.film, &page.sound(false)?).map(|()| plan)
    }
}
