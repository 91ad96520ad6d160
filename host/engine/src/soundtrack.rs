//! [`soundtrack`]: an export's mix without its picture, for a preview to play.

use motionbox_browser::Capture;
use motionbox_media::SOUND_KBPS;
use motionbox_model::{Format, Result, VideoSpec};
use motionbox_page::{Film, Page, Prepared, Toolchain};
use motionbox_sound::mix;
use std::path::Path;

/// Writes the film's mix to `output` as FLAC, and says whether there is one. A draft is made from the first frame alone,
/// so it lacks what scripts do to the sound later.
pub fn soundtrack(tools: &Toolchain, film: Film<'_>, is_draft: bool, output: &Path) -> Result<bool> {
    let film = Prepared::new(tools, film)?;
    let mut page = Page::start(&film, Capture::Screenshot)?;
    // A preview shows these itself, and plays on.
    page.tab.server.tolerated = Some(Vec::new());
    let expected = VideoSpec { format: Format::Mov, ..page.load()? };
    page.pass_to(if is_draft { 1 } else { expected.frames })?;
    let score = page.sound(true)?;
    drop(page);
    let is_limited = film.composition.dialect.rules().limits_mix;
    Ok(mix(&tools.ffmpeg, &film, &score, (&expected, SOUND_KBPS), is_limited, output)?.is_some())
}
