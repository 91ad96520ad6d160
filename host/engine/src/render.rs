//! [`render`]: a whole export on this machine.

use crate::assemble::assemble;
use crate::options::Options;
use crate::rendered::{Rendered, Report};
use crate::reuse::{RenderCache, Reuse};
use crate::work::{Progress, Reporter, Work, prepare};
use motionbox_browser::{Capture, Graphics};
use motionbox_child::Scratch;
use motionbox_files::Folder;
use motionbox_model::{Code, Result, Stage};
use motionbox_page::{Film, Inputs, Page, Prepared, Toolchain};
use std::sync::atomic::Ordering;

/// Without a `cache`, nothing is reused or kept.
pub fn render(
    tools: &Toolchain,
    film: &Film<'_>,
    options: &Options,
    cache: Option<&RenderCache>,
    progress: Reporter<'_>,
) -> Result<Rendered> {
    let mut prepared = prepare(tools, film, options, progress)?;
    prepared.records_inputs = cache.is_some();
    attempt(prepared, options, cache, false, progress)
}

/// Whether a render would load just what an earlier one did.
pub fn is_current(tools: &Toolchain, film: &Film<'_>, options: &Options, inputs: &Inputs) -> Result<bool> {
    Ok(!inputs.is_empty() && Prepared::new(tools, options.applied(film)?)?.changed_input(inputs).is_none())
}

fn attempt(
    prepared: Prepared<'_>,
    options: &Options,
    cache: Option<&RenderCache>,
    is_plain: bool,
    progress: Reporter<'_>,
) -> Result<Rendered> {
    let scratch = Scratch::new()?;
    let folder = Folder::at(scratch.path())?;
    let reuse = cache.and_then(|cache| Reuse::open(cache, &prepared, options, &folder));
    let name = options.format.scratch_name();
    if let Some((report, inputs, digest)) = reuse.as_ref().and_then(|reuse| reuse.restore_video(&name)) {
        let Report { expected, .. } = report;
        progress(Progress {
            stage: Stage::Verifying,
            frames_done: expected.frames,
            stage_done: 1.0,
            expected: Some(expected),
        });
        return Ok(Rendered {
            report: Report { frames_reused: expected.frames, ..report },
            inputs,
            scratch,
            digest: Some(digest),
        });
    }
    let mut work = Work::new(&prepared, options, &folder, reuse.as_ref(), progress)?;
    work.may_use_hardware = !is_plain;
    let (report, inputs) = assemble(&work, work.workers)?;
    let failed: Vec<&str> = report.checks.iter().filter(|check| !check.passed).map(|check| &*check.name).collect();
    // A segment may be stale in a way that nothing foresaw, a page may do more to footage than it was seen to, and a
    // driver may draw, or encode, otherwise than in its trial.
    let is_stale = !failed.is_empty() && reuse.as_ref().is_some_and(Reuse::drop_reused);
    let took_shortcut = work.has_laid_footage.load(Ordering::Relaxed) || prepared.graphics()? != Graphics::Software;
    let used_hardware = work.plan.get().is_some_and(|plan| plan.hardware_encoder.is_some());
    if is_stale || (failed == ["sampled_frames"] && took_shortcut) || (!failed.is_empty() && used_hardware) {
        tracing::warn!("a video failed verification, and is rendered afresh in the plain way");
        let mut plain = Prepared::new(prepared.tools, Film::clone(&prepared))?;
        (plain.graphics, plain.records_inputs) = (Ok(Graphics::Software).into(), prepared.records_inputs);
        return attempt(plain, &Options { browser_footage: true, ..*options }, None, true, progress);
    }
    let kept = reuse.as_ref().filter(|_| failed.is_empty());
    let digest = kept.and_then(|reuse| reuse.keep_video(&name, &report, &inputs));
    Ok(Rendered { report, inputs, scratch, digest })
}

/// Fetches every package and font that a film needs. The film is played, since scripts load things too.
pub fn fill_cache(tools: &Toolchain, film: Film<'_>) -> Result<()> {
    let film = Prepared::new(tools, film)?;
    if let Some(notice) = film.fonts.notices.first() {
        return Err(Code::RenderFailed.with(notice));
    }
    let mut page = Page::start(&film, Capture::Screenshot)?;
    page.load().and_then(|video| page.settle(video.frames - 1))
}
