//! Judging a copy that is an SVG drawing or a font.

use crate::examined::Examined;
use motion_common::Guest;
use motionbox_artwork::{Font, MAX_BYTES, Svg};
use motionbox_model::{Code, Result};
use motionbox_project::{Batch, Blob, Specs};

/// A licence or a list of entities may stand before a drawing's root.
const HEADER_BYTES: u64 = 256 << 10;

/// None if it is neither.
pub fn judge(batch: &mut Batch<Guest>, name: &str, blob: &Blob) -> Result<Option<Examined>> {
    let file = batch.open(blob)?;
    let header = file.read(0, HEADER_BYTES)?;
    let is_font = Font::starts(&header);
    if !is_font && !Svg::starts(&header) {
        return Ok(None);
    }
    if blob.size > MAX_BYTES {
        let message = format!(
            "{name} is too large: an SVG or a font has at most {MAX_BYTES} bytes. Use copyFiles in motion_edit_project."
        );
        return Err(Code::LimitExceeded.with(message));
    }
    let bytes = file.read(0, blob.size)?;
    let damaged =
        |what: &str| Code::UnsupportedMedia.with(format!("{name} is {what}. Save it again, or get a whole copy."));
    Ok(Some(if is_font {
        let Font { mime_type, extension, family, style } =
            Font::read(&bytes).ok_or_else(|| damaged("a font that is damaged or cut short"))?;
        let specs = Specs { font_family: family, font_style: style, ..Specs::default() };
        Examined { blob: blob.clone(), mime_type, extension, specs }
    } else {
        let Svg { size, mended } =
            Svg::read(&bytes).map_err(|cause| damaged(&format!("an SVG that is damaged or cut short: {cause}")))?;
        let (blob, (width, height)) =
            (mended.map_or_else(|| Ok(blob.clone()), |bytes| batch.add_bytes(&bytes))?, size.unzip());
        Examined {
            blob,
            mime_type: "image/svg+xml",
            extension: "svg",
            specs: Specs { width, height, ..Specs::default() },
        }
    }))
}
