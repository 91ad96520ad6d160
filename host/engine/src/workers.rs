//! Drawing and encoding: the part of a [`Job`] that each worker's browser does.

use crate::encoder::start_segment;
use crate::job::Job;
use crate::ledger::ledger_name;
use crate::machine::cores;
use crate::page::{Notes, Page};
use crate::picture::Picture;
use crate::plan::Plan;
use crate::reuse::Segment;
use crate::thumbnail::Thumbnail;
use crate::{Format, Quality, Result};
use std::sync::mpsc;

/// Frames in flight between a browser and its encoder.
const BUFFERS: usize = 4;

impl<'a> Job<'a> {
    pub fn start_worker(&self) -> Result<Page<'a>> {
        let (page, setback) = Page::start_fastest(self.run, self.film, self.fonts)?;
        let mut page = page.with_stamps()?;
        page.origin.hasher = self.hasher;
        let notice =
            setback.map(|error| format!("Frames were captured as screenshots, which is slower, because {error}"));
        self.gathered().notices.extend(notice);
        Ok(page)
    }

    /// Renders segments from the queue until there is none.
    pub fn work(&self) -> Result<()> {
        let mut page = self.start_worker()?;
        let plan = self.load(&mut page)?;
        while let Some(index) = self.queue.take(plan.segments.len()) {
            let (notes, segment) = self.render_segment(&mut page, plan, index)?;
            self.reuse.inspect(|reuse| reuse.drawn(&plan.expected, index, notes, segment.clone()));
            self.gather(segment);
        }
        Ok(())
    }

    /// Leaves the encoded segment and its ledger in the job's folder.
    pub fn render_segment(&self, page: &mut Page<'_>, plan: &Plan, index: usize) -> Result<(Notes, Segment)> {
        let (expected, span) = (&plan.expected, &plan.segments[index]);
        page.drop_stills()?;
        let threads = cores().div_ceil(self.workers).min(8);
        let mut encoder = start_segment(self.run, expected, self.options.quality, threads, self.folder, index)?;
        // None repeats the picture before.
        let (to_encoder, filled) = mpsc::sync_channel::<Option<Picture>>(span.len().min(64));
        let (to_browser, empty) = mpsc::channel();
        for _ in 0..BUFFERS {
            to_browser.send(Picture::new(expected)).expect("the receiver is in scope");
        }
        // Each segment decides anew, so that its pixels do not depend on what its worker drew before.
        let (is_quick, mut is_dense) = (expected.format == Format::Mp4 && self.options.quality != Quality::High, false);
        let notes = std::thread::scope(|scope| {
            scope.spawn(move || {
                let (mut last, mut ledger): (Option<(Thumbnail, Picture)>, _) = (None, Vec::new());
                let written = filled.iter().try_for_each(|picture| {
                    let entry = picture.map(|picture| (picture.thumbnail(Thumbnail::COARSE), picture));
                    if let Some((_, spent)) = entry.and_then(|entry| last.replace(entry)) {
                        let _ = to_browser.send(spent);
                    }
                    let Some((thumbnail, picture)) = &last else { return Ok(()) };
                    ledger.extend_from_slice(&thumbnail.0);
                    encoder.write(&picture.bytes)
                });
                let written = written.and_then(|()| Ok(std::fs::write(self.folder.join(ledger_name(index)), ledger)?));
                written.and_then(|()| encoder.finish()).map_err(|error| self.run.stop(error))
            });
            let noted = page.with_notes(span, |page| {
                for frame in span.clone() {
                    // There is none to fill only if the encoder failed, which has stopped the run.
                    let mut picture = if page.show(frame)? { None } else { empty.recv().ok() };
                    match &mut picture {
                        Some(picture) if is_quick => page.capture_quickly(picture, &mut is_dense)?,
                        Some(picture) => page.capture(picture)?,
                        None => {}
                    }
                    let _ = to_encoder.send(picture);
                    self.advance(1, expected);
                }
                Ok(())
            });
            let stopped = noted.map_err(|error| self.run.stop(error));
            drop(to_encoder);
            stopped
        })?;
        self.run.check()?;
        Ok((notes, Segment { inputs: page.origin.inputs(), notices: page.origin.footage.notices.clone() }))
    }
}
