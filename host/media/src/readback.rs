//! Reading an export back: its packets, stretches of its frames, and its contact sheet.

use crate::scan::{TILE, flattened, grid, sheet_name, to_grey};
use crate::{Ffmpeg, Video};
use motionbox_files::OpenFile;
use motionbox_model::{Code, FrameRate, Result};
use motionbox_picture::Packing;
use std::ops::Range;
use std::path::Path;

/// Frames that one FFmpeg decodes. They are counted from the video's start, and the first is a key frame.
pub struct Stretch<'a> {
    pub folder: &'a Path,
    pub frames: Range<u32>,
    /// Whether it goes on to the file's end, however many frames that holds.
    pub is_last: bool,
    pub rate: FrameRate,
    /// One frame in so many gets a tile.
    pub every: u32,
    pub packing: Packing,
    pub threads: u32,
}

/// The file that gets the small grey frames of a stretch.
pub fn grey_name(first: u32) -> String {
    format!("grey-{first}.raw")
}

/// The numbers of the tiles of these frames.
pub fn tiles_in(frames: &Range<u32>, every: u32) -> Range<u32> {
    frames.start.div_ceil(every)..frames.end.div_ceil(every)
}

pub fn tile_name(number: u32) -> String {
    format!("tile-{number}.jpg")
}

/// Leaves the stretch's grey frames and tiles in its folder. `take` gets each frame, shrunk as its packing allows.
pub fn read_back(
    ffmpeg: &Ffmpeg,
    file: &OpenFile,
    video: &Video,
    Stretch { folder, frames, is_last, rate, every, packing, threads }: Stretch<'_>,
    take: &mut dyn FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let (mut command, every_frame) = (ffmpeg.command()?, ffmpeg.build()?.every_frame());
    command.current_dir(folder).args(["-err_detect", "explode", "-threads", &threads.to_string()]);
    if frames.start > 0 {
        let time = rate.time_of(frames.start) + 0.25 / rate.per_second();
        command.args(["-copyts", "-noaccurate_seek", "-seek_timestamp", "1", "-ss", &format!("{time:.6}")]);
    }
    command.args(video.alpha_decoder());
    command.add_input(file)?;
    let size = (video.width as usize, video.height as usize);
    let end = if is_last { String::new() } else { format!("trim=end_frame={},", frames.len()) };
    // Each plane on its own and with its levels kept, since releases differ in where they take colour samples to lie.
    let (whole, bytes) = match packing.shrunk(size) {
        Some((width, height)) => {
            let planes = ["y", "u", "v"].map(|it| {
                format!("[{it}]scale={width}:{height}:flags=area+accurate_rnd:in_range=pc:out_range=pc[{it}2];")
            });
            (
                format!(
                    "format=yuv420p,extractplanes=y+u+v[y][u][v];{}[y2][u2][v2]vstack=3,format=gray",
                    planes.concat()
                ),
                3 * width * height,
            )
        }
        None => (format!("format={}", packing.name()), packing.bytes(size)),
    };
    let tiles = tiles_in(&frames, every);
    let pick = format!("select=not(mod(n+{}\\,{every})),{TILE}[tiles]", frames.start);
    let graph = format!(
        "[{}]{end}split[a][b];[a]{whole}[whole];[b]{}split[c][d];[c]{}[grey];[d]{}",
        video.stream,
        flattened(video),
        to_grey(),
        if tiles.is_empty() { "nullsink" } else { &pick },
    );
    command.args(["-filter_complex_threads", "1", "-lavfi", &graph]);
    command.args(every_frame).args(["-map", "[grey]", "-f", "rawvideo", &grey_name(frames.start)]);
    command.args(every_frame).args(["-map", "[whole]"]);
    command.give_frames()?;
    if !tiles.is_empty() {
        command.args(every_frame).args(["-map", "[tiles]", "-q:v", "2", "-start_number", &tiles.start.to_string()]);
        command.arg("tile-%d.jpg");
    }
    let mut process = command.start(Code::MediaUnreadable, "decoding the video")?;
    let mut frame = vec![0; bytes];
    while process.fill(&mut frame)? {
        take(&frame)?;
    }
    process.finish()
}

/// Puts so many tiles of a folder in one contact sheet.
pub fn write_sheet(ffmpeg: &Ffmpeg, folder: &Path, tiles: u32) -> Result<()> {
    let mut command = ffmpeg.command()?;
    command.current_dir(folder).args(["-start_number", "0", "-i", "tile-%d.jpg", "-vf", &grid(tiles)]);
    command.args(["-frames:v", "1", "-q:v", "3", "-update", "1", &sheet_name(1)]);
    command.start(Code::EncoderFailed, "making the contact sheet")?.finish()
}

/// All that a picture's decoding depends on, without decoding it.
pub struct Packets {
    /// The codec, and the hash of its settings.
    pub header: String,
    /// Of each frame, in order.
    pub hashes: Vec<String>,
}

/// None unless each packet comes one frame after the one before, from time 0 on.
pub fn packets(ffmpeg: &Ffmpeg, file: &OpenFile, rate: FrameRate) -> Result<Option<Packets>> {
    let mut command = ffmpeg.command()?;
    command.add_input(file)?;
    command.args(["-map", "0:v:0", "-c", "copy", "-copyts", "-f", "framehash", "pipe:1"]);
    let mut process = command.start(Code::MediaUnreadable, "listing the video's packets")?;
    let (mut header, mut hashes, mut tick, mut is_regular) = (String::new(), Vec::new(), f64::NAN, true);
    while let Some(line) = process.line()? {
        if line.starts_with('#') {
            tick = line.strip_prefix("#tb 0: 1/").and_then(|ticks| ticks.parse().ok()).map_or(tick, f64::recip);
            header += &line;
            continue;
        }
        // Its stream, its times of decoding and of showing, its length, its size and its hash.
        let fields: Vec<&str> = line.split(',').map(str::trim).collect();
        let time = rate.time_of(hashes.len() as u32);
        let is_on_time = |field: &&str| field.parse().is_ok_and(|ticks: f64| (ticks * tick - time).abs() < 1e-6);
        is_regular &= fields.len() > 5 && fields[1..3].iter().all(is_on_time);
        hashes.push(fields.get(5..).unwrap_or_default().concat());
    }
    process.finish().map(|()| is_regular.then_some(Packets { header, hashes }))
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
