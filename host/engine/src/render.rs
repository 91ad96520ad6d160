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
use motionbox_page::{Film, Page, Prepared, Toolchain};
use std::sync::atomic::Ordering;

/// Without a `cache`, nothing is reused or kept.
pub fn render(
    tools: &Toolchain,
    film: &Film<'_>,
    options: &Options,
    cache: Option<&RenderCache>,
    progress: Reporter<'_>,
) -> Result<Rendered> {
    attempt(prepare(tools, film, options, progress)?, options, cache, progress)
}

fn attempt(
    mut prepared: Prepared<'_>,
    options: &Options,
    cache: Option<&RenderCache>,
    progress: Reporter<'_>,
) -> Result<Rendered> {
    let scratch = Scratch::new()?;
    prepared.records_inputs = cache.is_some();
    let folder = Folder::at(scratch.path())?;
    let reuse = cache.and_then(|cache| Reuse::open(cache, &prepared, options, &folder));
    let name = options.format.video_name();
    if let Some((report, digest)) = reuse.as_ref().and_then(|reuse| reuse.restore_video(&name)) {
        let Report { expected, .. } = report;
        progress(Progress {
            stage: Stage::Verifying,
            frames_done: expected.frames,
            stage_done: 1.0,
            expected: Some(expected),
        });
        return Ok(Rendered {
            report: Report { frames_reused: expected.frames, ..report },
            scratch,
            digest: Some(digest),
        });
    }
    let work = Work::new(&prepared, options, &folder, reuse.as_ref(), progress)?;
    let (report, inputs) = assemble(&work, work.workers)?;
    let failed: Vec<&str> = report.checks.iter().filter(|check| !check.passed).map(|check| &*check.name).collect();
    // A segment may be stale in a way that nothing foresaw, a page may do more to footage than it was seen to, and a
    // driver may draw otherwise each time.
    let is_stale = !failed.is_empty() && reuse.as_ref().is_some_and(Reuse::drop_reused);
    let took_shortcut = work.has_laid_footage.load(Ordering::Relaxed) || prepared.graphics()? != Graphics::Software;
    if is_stale || (failed == ["sampled_frames"] && took_shortcut) {
        tracing::warn!("a video failed verification, and is rendered afresh in the plain way");
        let mut plain = Prepared::new(prepared.tools, Film::clone(&prepared))?;
        plain.graphics = Ok(Graphics::Software).into();
        return attempt(plain, &Options { browser_footage: true, ..*options }, None, progress);
    }
    let kept = reuse.as_ref().filter(|_| failed.is_empty());
    let digest = kept.and_then(|reuse| reuse.keep_video(&name, &report, &inputs));
    Ok(Rendered { report, scratch, digest })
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
