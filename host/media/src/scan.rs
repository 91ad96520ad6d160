//! Reading a finished video: one decode gives its [`Motion`], its frames and its contact sheets.

use crate::{Ffmpeg, Video};
use motionbox_files::OpenFile;
use motionbox_model::{Code, Result};
use motionbox_picture::{GREY_SIZE, Meter, Motion, Packing};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

/// In the sheets' folder: the small frames, while whole ones take the pipe.
const GREY: &str = "grey.raw";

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

/// Where each whole frame goes as it is decoded.
pub struct Frames<'a> {
    pub packing: Packing,
    pub take: &'a mut (dyn FnMut(&[u8]) -> Result<()> + Send),
}

pub fn scan(
    ffmpeg: &Ffmpeg,
    file: &OpenFile,
    name: &str,
    video: &Video,
    rate: f64,
    sheets: Option<Sheets<'_>>,
    frames: Option<Frames<'_>>,
) -> Result<Motion> {
    let mut command = ffmpeg.command()?;
    command.args(["-err_detect", "explode"]).args(video.alpha_decoder());
    command.add_input(file)?;
    // What is transparent is judged, and shown, as black.
    let flatten = if video.has_alpha { "format=gbrap,premultiply=inplace=1," } else { "" };
    let (width, height) = GREY_SIZE;
    let mut graph =
        format!("[{}]{flatten}split[a][b];[a]scale={width}:{height}:flags=area,format=gray[grey];[b]", video.stream);
    graph += &match sheets {
        Some(Sheets { every, frames, .. }) => {
            let tiles = tile_count(frames, every).min(36);
            let small = "scale=384:384:force_original_aspect_ratio=decrease:force_divisible_by=2:out_color_matrix=bt601:out_range=pc";
            let grid = format!("tile={}x{}:padding=4:margin=4:color=gray", tiles.min(6), tiles.div_ceil(6));
            format!(
                "select=lt(mod(n\\,{every})\\,1),pad=max(iw\\,ih/96):max(ih\\,iw/96),{small},format=yuvj420p,{grid}[sheets]"
            )
        }
        None => "nullsink".to_owned(),
    };
    let every_frame = ffmpeg.build()?.every_frame();
    command.args(["-lavfi", &graph]).args(every_frame).args(["-map", "[grey]", "-f", "rawvideo"]);
    match &frames {
        Some(Frames { packing, .. }) => {
            command.arg(GREY).args(every_frame).args(["-map", &video.stream, "-pix_fmt", packing.name()]);
            command.args(["-f", "rawvideo", "pipe:1"])
        }
        None => command.arg("pipe:1"),
    };
    if let Some(Sheets { folder, .. }) = sheets {
        command.current_dir(folder).args(every_frame).args(["-map", "[sheets]", "-q:v", "3", "sheet%d.jpg"]);
    }
    let mut process = command.start(Code::MediaUnreadable, format!("decoding {name}"))?;
    let mut meter = Meter::new(rate);
    let mut grey = vec![0; width * height];
    if let Some((Frames { packing, take }, Sheets { folder, .. })) = frames.zip(sheets) {
        let mut whole = vec![0; packing.bytes((video.width as usize, video.height as usize))];
        while process.fill(&mut whole)? {
            take(&whole)?;
        }
        process.finish()?;
        let mut file = BufReader::new(File::open(folder.join(GREY))?);
        while file.read_exact(&mut grey).is_ok() {
            meter.add(grey.clone());
        }
    }
    while process.fill(&mut grey)? {
        meter.add(grey.clone());
    }
    process.finish()?;
    meter.finish().ok_or_else(|| process.failure("it holds no frame"))
}

/// The first frame at or after `time`, by a seek as a player would make it.
pub fn frame_at(ffmpeg: &Ffmpeg, file: &OpenFile, video: &Video, packing: Packing, time: f64) -> Result<Vec<u8>> {
    let mut command = ffmpeg.command()?;
    command.args(video.alpha_decoder()).args(["-seek_timestamp", "1", "-ss", &format!("{time:.6}")]);
    command.add_input(file)?;
    command.args(["-map", "0:v:0", "-frames:v", "1", "-pix_fmt", packing.name(), "-f", "rawvideo", "pipe:1"]);
    let mut process = command.start(Code::VerificationFailed, format!("seeking to {time:.3} s"))?;
    let mut bytes = vec![0; packing.bytes((video.width as usize, video.height as usize))];
    if process.fill(&mut bytes)? { Ok(bytes) } else { Err(process.failure("it gave no whole frame")) }
}
