//! [`stills`]: single frames as PNG, exactly as an export would show them.

use crate::inspect::text::Inspector;
use motionbox_browser::Capture;
use motionbox_files::{Files, Folder};
use motionbox_model::{Code, Finding, Result};
use motionbox_page::{Film, Page, Prepared, Toolchain};
use motionbox_picture::{ContactSheet, Image};
use std::collections::BTreeSet;

const SHEET: &str = "contact-sheet.png";
/// A frame's time that was rounded to four places, as a comment's is, still means that frame.
const ROUNDING: f64 = 0.000_051;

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
pub fn stills(
    tools: &Toolchain,
    film: Film<'_>,
    times: &[f64],
    focus: Option<(f64, f64)>,
    output: &Folder,
) -> Result<Stills> {
    let film = Prepared::new(tools, film)?;
    let mut page = Page::start(&film, Capture::Screenshot)?;
    let expected = page.load()?;
    let (rate, length) = (expected.rate, expected.seconds());
    if let Some(time) = times.iter().find(|time| !(0.0..=length + 1e-6).contains(*time)) {
        return Err(Code::InvalidArgument.with(format!("there is no frame at {time} s; the film lasts {length} s")));
    }
    let frames: Vec<u32> = times.iter().map(|&time| rate.frame_at(time + ROUNDING).min(expected.frames - 1)).collect();
    let distinct: BTreeSet<u32> = frames.iter().copied().collect();
    let name = |frame: u32| format!("frame-{frame:06}.png");
    let mut sheet = ContactSheet::new(film.composition.width, film.composition.height, distinct.len());
    let mut inspector = Inspector::watch(&mut page, distinct.iter().map(|&frame| frame..frame + 1))?;
    for &frame in &distinct {
        inspector.play_to(&mut page, frame)?;
        page.show(frame)?;
        let png = page.tab.screenshot()?;
        let shot = Image::decode(&png)?;
        inspector.frame(&mut page, frame, &shot)?;
        let blurred = page.blurred(&shot)?;
        output.write(&name(frame), &blurred.as_ref().map_or(Ok(png), |image| image.pixels().png())?)?;
        sheet.add(&blurred.unwrap_or(shot).pixels());
    }
    if let Some(point) = focus {
        output.write(Stills::CLOSE_UP, &page.tab.close_up(point)?)?;
    }
    // What follows tells a fault from an entrance. An error in it is none of these frames'.
    page.tab.server.tolerated = Some(Vec::new());
    let end = expected.frames.min(page.next + rate.frames_in(0.5));
    _ = inspector.play_to(&mut page, end);
    let findings = inspector.findings(&mut page)?;
    page.release();
    output.write(SHEET, &sheet.png()?)?;
    Ok(Stills {
        frames: frames.iter().map(|&frame| (rate.time_of(frame), name(frame))).collect(),
        sheet: SHEET.into(),
        findings,
    })
}
