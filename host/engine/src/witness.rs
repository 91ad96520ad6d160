//! [`Witness`]: a browser that draws none of the video. It plays the film once, by the other capture path where there
//! are two, for stills to verify against, for its sound and its fonts, and to find what need not be rendered.

use crate::encoder::conversion;
use crate::ffmpeg::{self, Ffmpeg};
use crate::inspector::Inspector;
use crate::page::Page;
use crate::picture::Picture;
use crate::plan::Plan;
use crate::verify::{Stills, TO_RGBA, read_picture};
use crate::{Code, Expected, Film, Format, Program, Result, Run};
use motionbox_film::Finding;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

/// The most frames whose fonts are inspected.
const MAX_INSPECTED: u32 = 120;

pub(crate) struct Witness<'a> {
    run: &'a Run,
    plan: &'a Plan,
    folder: &'a Path,
    visited: BTreeSet<u32>,
    inspector: Inspector,
    stills: Stills,
}

impl<'a> Witness<'a> {
    pub fn new(run: &'a Run, film: &Film<'_>, plan: &'a Plan, folder: &'a Path) -> Self {
        let Expected { first, frames, rate, .. } = plan.expected;
        let step = rate.frames_in(0.5).max(frames / MAX_INSPECTED) as usize;
        let visited = (first..first + frames).step_by(step).chain(plan.samples.iter().copied()).collect();
        Self { run, plan, folder, visited, inspector: Inspector::new(film), stills: Vec::new() }
    }

    /// Stops at those of these frames that it has to see.
    pub fn visit(&mut self, page: &mut Page<'_>, span: Range<u32>) -> Result<()> {
        let expected = &self.plan.expected;
        for &frame in self.visited.range(span) {
            if self.plan.samples.contains(&frame) {
                let mut picture = Picture::new(expected);
                page.show(frame)?;
                page.capture(&mut picture)?;
                if [Format::Webm, Format::Mov].contains(&expected.format) {
                    subsample(self.run, expected, &mut picture, self.folder)?;
                }
                self.stills.push((frame, picture.thumbnail()));
            } else {
                page.settle(frame)?;
            }
            self.inspector.frame(page, frame, None)?;
        }
        Ok(())
    }

    pub fn testify(self) -> (Stills, Vec<Finding>) {
        (self.stills, self.inspector.findings())
    }
}

/// Takes an RGBA still to the video's pixel format and back, since that alone changes fine coloured detail.
fn subsample(run: &Run, expected: &Expected, picture: &mut Picture, folder: &Path) -> Result<()> {
    std::fs::write(folder.join("still.rgba"), &picture.bytes)?;
    let size = format!("{}x{}", expected.width, expected.height);
    let filter = format!("{},{TO_RGBA}", conversion(expected));
    let mut command = ffmpeg::command(run, Program::Ffmpeg)?;
    command.current_dir(folder).args(["-f", "rawvideo", "-pix_fmt", "rgba", "-s", &size, "-i", "still.rgba"]);
    command.args(["-vf", &filter, "-f", "rawvideo", "pipe:1"]);
    read_picture(Ffmpeg::start(run, command, Code::VerificationFailed, "converting a still")?, picture)
}
