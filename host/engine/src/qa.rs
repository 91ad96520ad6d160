//! Watching a finished video: one decode gives its [`Motion`] and its contact sheets.

use crate::ffmpeg::{self, Ffmpeg};
use crate::motion::{GREY_SIZE, Meter};
use crate::thumbnail::Packing;
use crate::{Code, Motion, Program, Result, Run, Video, ffmpeg_build, probe};
use motionbox_child::Scratch;
use motionbox_files::{Files, Folder, OpenFile};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

/// In the sheets' folder: the small frames, while whole ones take the pipe.
const GREY: &str = "grey.raw";

/// Contact sheets of up to 6 by 6 tiles.
#[derive(Clone, Copy)]
pub(crate) struct Sheets<'a> {
    pub folder: &'a Path,
    /// One frame in so many gets a tile.
    pub every: f64,
    pub frames: u32,
}

fn tile_count(frames: u32, every: f64) -> u32 {
    (f64::from(frames.saturating_sub(1)) / every) as u32 + 1
}

/// They are numbered from 1.
pub(crate) fn sheet_name(number: u32) -> String {
    format!("sheet{number}.jpg")
}

/// Where each whole frame goes as it is decoded.
pub(crate) struct Frames<'a> {
    pub packing: Packing,
    pub take: &'a mut (dyn FnMut(&[u8]) -> Result<()> + Send),
}

pub(crate) fn watch(
    run: &Run,
    file: &OpenFile,
    name: &str,
    video: &Video,
    rate: f64,
    sheets: Option<Sheets<'_>>,
    frames: Option<Frames<'_>>,
) -> Result<Motion> {
    let mut command = ffmpeg::command(run, Program::Ffmpeg)?;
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
    let every_frame = ffmpeg_build(run)?.every_frame();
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
    let mut process = Ffmpeg::start(run, command, Code::MediaUnreadable, format!("decoding {name}"))?;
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

#[derive(Debug, serde::Serialize)]
pub struct Review {
    pub width: u32,
    pub height: u32,
    #[serde(flatten)]
    pub motion: Motion,
    /// The name of each sheet, and the seconds that it covers.
    #[serde(skip)]
    pub sheets: Vec<(String, f64, f64)>,
}

/// `sheets` is the folder for contact sheets, how their names begin, and their tiles a second.
pub fn review(run: &Run, file: &OpenFile, name: &str, sheets: Option<(&Folder, &str, f64)>) -> Result<Review> {
    let info = probe(run, file, name)?;
    let found =
        info.video.as_ref().zip(info.duration).and_then(|(video, seconds)| Some((video, seconds, video.frame_rate?)));
    let (video, seconds, rate) = found.ok_or_else(|| Code::MediaUnreadable.with(format!("{name} is not a video")))?;
    let scratch = Scratch::new()?;
    // In 64ths, so that FFmpeg and `tile_count` round alike.
    let every = sheets.map_or(1.0, |(.., per_second)| ((rate / per_second).clamp(1.0, 1e6) * 64.0).round() / 64.0);
    let wanted = sheets.map(|_| Sheets { folder: scratch.path(), every, frames: (seconds * rate).ceil() as u32 });
    let motion = watch(run, file, name, video, rate, wanted, None)?;
    let mut made = Vec::new();
    if let Some((folder, stem, _)) = sheets {
        let span = 36.0 * every / rate;
        for number in 1..=tile_count(motion.frames, every).div_ceil(36) {
            let name = format!("{stem}-{}", sheet_name(number));
            folder.copy(&OpenFile::at(&scratch.path().join(sheet_name(number)))?, &name, u64::MAX)?;
            made.push((name, span * f64::from(number - 1), motion.duration.min(span * f64::from(number))));
        }
    }
    Ok(Review { width: video.width, height: video.height, motion, sheets: made })
}
