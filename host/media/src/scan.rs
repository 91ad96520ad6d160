//! Watching any video: one decode gives its [`Motion`] and its contact sheets.

use crate::{Ffmpeg, Video};
use motionbox_files::OpenFile;
use motionbox_model::{Code, Result};
use motionbox_picture::{GREY_SIZE, Meter, Motion};
use std::path::Path;

/// The filters that make a frame a tile.
pub(crate) const TILE: &str = "pad=max(iw\\,ih/96):max(ih\\,iw/96),scale=384:384:force_original_aspect_ratio=decrease:force_divisible_by=2:out_color_matrix=bt601:out_range=pc,format=yuvj420p";

/// Contact sheets of up to 6 by 6 tiles.
#[derive(Clone, Copy)]
pub struct Sheets<'a> {
    pub folder: &'a Path,
    /// One frame in so many gets a tile.
    pub every: f64,
    pub frames: u32,
}

pub fn tile_count(frames: u32, every: f64) -> u32 {
    (f64::from(frames.saturating_sub(1)) / every) as u32 + 1
}

/// They are numbered from 1.
pub fn sheet_name(number: u32) -> String {
    format!("sheet{number}.jpg")
}

/// What is transparent is judged, and shown, as black. It ends with a comma, or is empty.
pub(crate) fn flattened(video: &Video) -> &'static str {
    if video.has_alpha { "format=gbrap,premultiply=inplace=1," } else { "" }
}

pub(crate) fn to_grey() -> String {
    format!("scale={}:{}:flags=area,format=gray", GREY_SIZE.0, GREY_SIZE.1)
}

/// Six wide, unless there are over 36.
pub(crate) fn grid(tiles: u32) -> String {
    let columns = tiles.min(6).max(f64::from(tiles).sqrt().ceil() as u32);
    format!("tile={columns}x{}:padding=4:margin=4:color=gray", tiles.div_ceil(columns))
}

pub fn scan(
    ffmpeg: &Ffmpeg,
    file: &OpenFile,
    name: &str,
    video: &Video,
    rate: f64,
    sheets: Option<Sheets<'_>>,
) -> Result<Motion> {
    let mut command = ffmpeg.command()?;
    command.args(["-err_detect", "explode"]).args(video.alpha_decoder());
    command.add_input(file)?;
    let tiling = sheets.map_or("nullsink".to_owned(), |Sheets { every, frames, .. }| {
        format!("select=lt(mod(n\\,{every})\\,1),{TILE},{}[sheets]", grid(tile_count(frames, every).min(36)))
    });
    let graph = format!("[{}]{}split[a][b];[a]{}[grey];[b]{tiling}", video.stream, flattened(video), to_grey());
    let every_frame = ffmpeg.build()?.every_frame();
    command.args(["-lavfi", &graph]).args(every_frame).args(["-map", "[grey]", "-f", "rawvideo", "pipe:1"]);
    if let Some(Sheets { folder, .. }) = sheets {
        command.current_dir(folder).args(every_frame).args(["-map", "[sheets]", "-q:v", "3", "sheet%d.jpg"]);
    }
    let mut process = command.start(Code::MediaUnreadable, format!("decoding {name}"))?;
    let (mut meter, mut grey) = (Meter::new(rate), vec![0; GREY_SIZE.0 * GREY_SIZE.1]);
    while process.fill(&mut grey)? {
        meter.add(grey.clone());
    }
    process.finish()?;
    meter.finish().ok_or_else(|| process.failure("it holds no frame"))
}
