//! [`stating_size`]: a JPEG that a browser lays out at another size than its pixels have. HTML calls this
//! density-corrected natural dimensions, and reads it from Exif.

/// Exif's types of value.
const SHORT: u16 = 3;
const LONG: u16 = 4;
const RATIONAL: u16 = 5;
/// From the start of the TIFF data: its second directory, and the two resolutions.
const EXIF_DIRECTORY: u32 = 62;
const RESOLUTIONS: u32 = 92;
const DOTS_PER_INCH: u32 = 72;

fn directory(entries: &[(u16, u16, u32)]) -> Vec<u8> {
    let mut bytes = (entries.len() as u16).to_le_bytes().to_vec();
    for (tag, kind, value) in entries {
        bytes.extend([&tag.to_le_bytes()[..], &kind.to_le_bytes(), &1u32.to_le_bytes(), &value.to_le_bytes()].concat());
    }
    bytes.extend(0u32.to_le_bytes());
    bytes
}

/// `jpeg` has `pixels`, and no Exif.
pub(crate) fn stating_size(mut jpeg: Vec<u8>, pixels: (u32, u32), (width, height): (u32, u32)) -> Vec<u8> {
    let (across, down, inches) =
        ((0x011a, RATIONAL, RESOLUTIONS), (0x011b, RATIONAL, RESOLUTIONS + 8), (0x0128, SHORT, 2));
    let resolutions = [DOTS_PER_INCH * pixels.0, width, DOTS_PER_INCH * pixels.1, height].map(u32::to_le_bytes);
    let exif = [
        &b"Exif\0\0II*\0\x08\0\0\0"[..],
        &directory(&[across, down, inches, (0x8769, LONG, EXIF_DIRECTORY)]),
        &directory(&[(0xa002, LONG, width), (0xa003, LONG, height)]),
        resolutions.as_flattened(),
    ]
    .concat();
    jpeg.splice(2..2, [&[0xff, 0xe1], &(exif.len() as u16 + 2).to_be_bytes(), &exif[..]].concat());
    jpeg
}
