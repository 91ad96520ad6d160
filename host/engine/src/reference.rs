//! The reference page, which draws none of the video. It plays the film once, with all its footage, for stills to verify
//! against, for its sound and its text, and to find what need not be drawn.

use crate::inspect::text::Inspector;
use crate::plan::Plan;
use crate::readback::Thumbnails;
use crate::work::Work;
use motionbox_model::{Finding, Result, sha256};
use motionbox_page::Page;
use motionbox_picture::{Frame, Thumbnail};
use motionbox_sound::Score;
use std::collections::BTreeSet;

pub(crate) struct Reference {
    /// Of each segment's first and last frames.
    pub stills: Thumbnails,
    pub findings: Vec<Finding>,
    pub frames_reused: u32,
}

/// With a cache to search, it decides for each segment whether the workers are to draw it. Its page comes back spent.
pub(crate) fn play<'a>(work: &Work<'a>) -> Result<(Reference, Score, Page<'a>)> {
    let (mut page, _) = Page::start_fastest(work.film)?;
    let plan @ Plan { expected, .. } = work.load(&mut page)?;
    let mut inspector = Inspector::watch(&mut page, Some(expected.first..expected.first + expected.frames))?;
    let (mut picture, mut stills, mut frames_reused) = (Frame::new(expected), Thumbnails::new(), 0);
    for (index, span) in plan.segments.iter().enumerate() {
        let mut pixels = String::new();
        let mut take_stills = |page: &mut Page<'_>| {
            for frame in BTreeSet::from([span.start, span.end - 1]) {
                let sharp = inspector.picture(page, frame)?;
                picture.fill(&page.blurred(&sharp)?.as_ref().unwrap_or(&sharp).pixels())?;
                stills.insert(frame, picture.thumbnail(Thumbnail::FINE));
                pixels += &sha256(&picture.bytes);
            }
            Ok(())
        };
        let mut restored = None;
        if let Some(reuse) = work.reuse.filter(|reuse| reuse.is_warm) {
            let description = page.describe(span, take_stills)?;
            restored = reuse.restore_segment(plan, index, &description, &pixels);
            work.queue.decide(restored.is_none());
        } else {
            take_stills(&mut page)?;
        }
        if let Some(segment) = restored {
            work.gather(segment);
            work.advance(span.len() as u32, expected);
            frames_reused += span.len() as u32;
        } else if !page.is_exposed()
            && let Some(shot) = page.tab.behind_screen()?
        {
            // What Chromium puts over one window, it would put over the workers' too.
            picture.fill(&shot.pixels())?;
            stills.insert(span.end - 1, picture.thumbnail(Thumbnail::FINE));
        }
        page.drop_stills()?;
        work.reuse.inspect(|reuse| reuse.add_pixels(plan, index, pixels));
    }
    let (findings, score) = (inspector.findings(&mut page)?, page.sound(true)?);
    work.gathered.lock().inputs.extend(page.tab.server.inputs());
    Ok((Reference { stills, findings, frames_reused }, score, page))
}
