//! [`stills`]: single frames as PNG, exactly as an export would show them.

use crate::ffmpeg::{self, Ffmpeg};
use crate::inspector::Inspector;
use crate::page::Page;
use crate::picture::Screenshot;
use crate::{Capture, Code, Expected, Film, Program, Result, Run};
use motionbox_child::Scratch;
use motionbox_files::{Files, Folder, OpenFile};
use motionbox_film::Finding;
use std::collections::BTreeSet;

#[derive(Debug, Clone, PartialEq)]
pub struct Stills {
    /// For each time asked for, the time of the frame that shows then, and its file's name.
    pub frames: Vec<(f64, String)>,
    /// The name of the picture that has them all, in order of time.
    pub sheet: String,
    /// What looks wrong in these frames.
    pub findings: Vec<Finding>,
}

impl Stills {
    pub const CLOSE_UP: &str = "zoom.png";
}

/// Writes the frames that show at `times`, which is not empty, and a contact sheet to `output`.
/// With a `focus`, it adds a close-up of that point of the last one, as [`Stills::CLOSE_UP`].
pub fn stills(run: &Run, film: &Film<'_>, times: &[f64], focus: Option<(f64, f64)>, output: &Folder) -> Result<Stills> {
    let scratch = Scratch::new()?;
    let (fonts, mut inspector) = (film.prepare(run)?, Inspector::new(film));
    let mut page = Page::start(run, film, &fonts, &scratch.path().join("s"), Capture::Screenshot)?;
    let expected = Expected::new(&film.composition, page.load()?);
    let (rate, length) = (expected.rate, expected.seconds());
    if let Some(time) = times.iter().find(|time| !(0.0..=length + 1e-6).contains(*time)) {
        return Err(Code::InvalidArgument.with(format!("there is no frame at {time} s; the film lasts {length} s")));
    }
    let frames: Vec<u32> = times.iter().map(|&time| rate.frame_at(time).min(expected.frames - 1)).collect();
    let distinct: BTreeSet<u32> = frames.iter().copied().collect();
    let name = |frame: u32| format!("frame-{frame:06}.png");
    for (index, &frame) in distinct.iter().enumerate() {
        page.note_before(frame)?;
        page.show(frame)?;
        let png = page.screenshot()?;
        inspector.frame(&mut page, frame, Some(&Screenshot::decode(&png)?))?;
        output.write(&name(frame), &png)?;
        std::fs::write(scratch.path().join(format!("{index}.png")), png)?;
    }
    if let Some(point) = focus {
        output.write(Stills::CLOSE_UP, &page.close_up(point)?)?;
    }
    drop(page);

    let columns = (distinct.len() as f64).sqrt().ceil() as usize;
    let tile = format!("tile={columns}x{}:padding=8:margin=8:color=gray", distinct.len().div_ceil(columns));
    let filter = format!("scale=480:480:force_original_aspect_ratio=decrease,{tile}");
    let sheet = "contact-sheet.png";
    let mut command = ffmpeg::command(run, Program::Ffmpeg)?;
    command.current_dir(scratch.path()).args(["-i", "%d.png", "-vf", &filter, "-frames:v", "1", "-update", "1", sheet]);
    Ffmpeg::start(run, command, Code::EncoderFailed, "making the contact sheet")?.finish()?;
    output.copy(&OpenFile::at(&scratch.path().join(sheet))?, sheet, u64::MAX)?;
    Ok(Stills {
        frames: frames.iter().map(|&frame| (rate.time_of(frame), name(frame))).collect(),
        sheet: sheet.into(),
        findings: inspector.findings(),
    })
}
