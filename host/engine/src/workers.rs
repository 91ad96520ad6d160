//! Drawing and encoding: what each worker's browser does.

use crate::frame_log::frame_log_name;
use crate::machine::cores;
use crate::painter::Painter;
use crate::plan::Plan;
use crate::reuse::Segment;
use crate::work::Work;
use motionbox_media::{Encoding, start_segment};
use motionbox_model::{Code, Result};
use motionbox_page::{Description, Page, Toolchain};
use motionbox_picture::{Frame, Thumbnail};
use std::sync::mpsc;

/// Frames in flight between a browser and its encoder.
const BUFFERS: usize = 4;
/// The most segments of a film with footage that a worker takes at once.
const FOOTAGE_RUN: usize = 6;

pub(crate) fn start_worker<'a>(work: &Work<'a>) -> Result<Page<'a>> {
    let (page, cause) = Page::start_fastest(work.film)?;
    let notice = cause.map(|error| format!("Frames were captured as screenshots, which is slower, because {error}"));
    work.gathered.lock().notices.extend(notice);
    Ok(page)
}

/// Draws segments from the queue until there is none. It starts only once so many wait, in the browser of the `spent`
/// page if there is one.
pub(crate) fn draw_queue(work: &Work<'_>, backlog: usize, spent: Option<Page<'_>>) -> Result<()> {
    let count = || work.plan.get().map_or(usize::MAX, |plan| plan.segments.len());
    let first = (backlog > 0).then(|| work.queue.take(count, backlog, |_| 1)).flatten();
    if backlog > 0 && first.is_none() {
        spent.into_iter().for_each(Page::release);
        return Ok(());
    }
    spent.into_iter().for_each(Page::hand_over);
    let mut page = start_worker(work)?;
    let plan = work.load(&mut page)?;
    // Footage is decoded on from one segment to the next, where another worker would have to seek in it.
    let longest = if page.has_footage() { FOOTAGE_RUN } else { 1 };
    let take = || work.queue.take(count, 1, |left| (left / (work.workers as usize + 1)).clamp(1, longest));
    let taken = first.into_iter().chain(std::iter::from_fn(take)).flatten();
    for index in taken.filter(|index| *index < plan.segments.len()) {
        let (description, segment) = draw_segment(work, &mut page, plan, index)?;
        work.reuse.inspect(|reuse| reuse.add_drawn(plan, index, description, segment.clone()));
        work.gather(segment);
    }
    page.release();
    Ok(())
}

/// Leaves the encoded segment and its frame log in the render's folder.
pub(crate) fn draw_segment(
    work: &Work<'_>,
    page: &mut Page<'_>,
    plan: &Plan,
    index: usize,
) -> Result<(Description, Segment)> {
    let (Toolchain { run, ffmpeg, .. }, folder) = (work.film.tools, work.folder.path());
    let (expected, span) = (&plan.expected, &plan.segments[index]);
    page.drop_stills()?;
    let threads = cores().div_ceil(work.workers).min(8);
    let encoding = Encoding { quality: work.options.quality, threads, hardware: plan.hardware_encoder };
    let mut encoder = start_segment(ffmpeg, expected, encoding, folder, index)?;
    // None repeats the picture before.
    let (to_encoder, filled) = mpsc::sync_channel::<Option<Frame>>(span.len().min(64));
    let (to_browser, empty) = mpsc::channel();
    for _ in 0..BUFFERS {
        to_browser.send(Frame::new(expected)).expect("the receiver is in scope");
    }
    let mut painter = Painter::new(work, expected);
    let description = std::thread::scope(|scope| {
        scope.spawn(move || {
            let (mut last, mut log): (Option<(Thumbnail, Frame)>, _) = (None, Vec::new());
            let written = filled.iter().try_for_each(|picture| {
                let is_repeat = picture.is_none();
                let entry = picture.map(|picture| (picture.thumbnail(Thumbnail::COARSE), picture));
                if let Some((_, spent)) = entry.and_then(|entry| last.replace(entry)) {
                    let _ = to_browser.send(spent);
                }
                let Some((thumbnail, picture)) = &last else { return Ok(()) };
                log.extend_from_slice(&thumbnail.0);
                encoder.write(&picture.bytes, is_repeat)
            });
            let written = written.and_then(|()| Ok(std::fs::write(folder.join(frame_log_name(index)), log)?));
            written.and_then(|()| encoder.finish()).map_err(|error| run.stop(error))
        });
        let described = page.describe(span, |page| {
            for frame in span.clone() {
                // There is none to fill only if the encoder failed, which has stopped the run with its own error.
                let _ =
                    to_encoder.send(painter.paint(page, frame, || empty.recv().map_err(|_| Code::Cancelled.with("")))?);
                work.advance(1, expected);
            }
            Ok(())
        });
        let stopped = described.map_err(|error| run.stop(error));
        drop(to_encoder);
        stopped
    })?;
    run.check()?;
    Ok((description, Segment { inputs: page.tab.server.inputs(), notices: page.notices() }))
}
