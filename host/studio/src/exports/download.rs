//! Where a video is downloaded from.

use crate::shared::Shared;
use motionbox_files::OpenFile;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

pub(crate) fn download_path(shared: &Shared, file: &OpenFile, name: &str) -> String {
    const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    let name = name.replace(|c: char| c.is_control() || c == '/' || c == '\\', " ");
    format!("/download/{}/{}", shared.downloads.key(file.location().to_owned()), utf8_percent_encode(&name, ESCAPED))
}
