//! Taking pictures and sound out of a finished video.

use crate::readback::tile_name;
use crate::scan::flattened;
use crate::stills::read_png;
use crate::{Ffmpeg, Video};
use motionbox_files::OpenFile;
use motionbox_model::{Code, Result};
use std::path::Path;

const TO_JPEG: &str = "scale=out_color_matrix=bt601:out_range=pc,format=yuvj444p";
/// A browser would take a video's tags in a picture for another gamma than the film's.
const UNTAGGED: &str = "setparams=color_primaries=unknown:color_trc=unknown";
const TO_RGB: &str = "scale=flags=accurate_rnd+full_chroma_int";

fn write_frame(ffmpeg: &Ffmpeg, (file, video): (&OpenFile, &Video), time: f64, filter: &str, out: &Path) -> Result<()> {
    let mut command = ffmpeg.command()?;
    // Half a frame early, so that rounding cannot pass the frame.
    let time = (time - 0.5 / video.frame_rate.unwrap_or(240.0)).max(0.0);
    command.args(video.alpha_decoder()).args(["-seek_timestamp", "1", "-ss", &format!("{time:.6}")]);
    command.add_input(file)?;
    command.args(["-map", &video.stream, "-vf", &format!("{filter},{UNTAGGED}"), "-frames:v", "1", "-q:v", "2"]);
    command.current_dir(out.parent().expect("it lies in a scratch folder")).args(["-update", "1"]).arg(out);
    command.start(Code::EncoderFailed, format!("taking the frame at {time:.3} s"))?.finish()
}

/// Writes the frame at a time as a PNG or a JPEG, by the extension of `out`.
pub fn write_poster(ffmpeg: &Ffmpeg, (file, video): (&OpenFile, &Video), time: f64, out: &Path) -> Result<()> {
    let filter = match out.extension().is_some_and(|extension| extension == "png") {
        true => format!("{TO_RGB},format={}", if video.has_alpha { "rgba" } else { "rgb24" }),
        false => format!("{}{TO_RGB},format=rgb24,{TO_JPEG}", flattened(video)),
    };
    write_frame(ffmpeg, (file, video), time, &filter, out)
}

/// Writes it as a contact sheet's tile, in the middle of a grey box.
pub fn write_tile(
    ffmpeg: &Ffmpeg,
    (file, video): (&OpenFile, &Video),
    time: f64,
    (width, height): (u32, u32),
    (folder, number): (&Path, u32),
) -> Result<()> {
    let fit = format!("scale={width}:{height}:force_original_aspect_ratio=decrease:flags=area,format=rgb24");
    let filter = format!("{}{fit},pad={width}:{height}:-1:-1:gray,setsar=1,{TO_JPEG}", flattened(video));
    write_frame(ffmpeg, (file, video), time, &filter, &folder.join(tile_name(number)))
}

/// Small copies of one frame in so many, from the first on.
pub fn glances(ffmpeg: &Ffmpeg, (file, video): (&OpenFile, &Video), every: u32) -> Result<Vec<Vec<u8>>> {
    let mut command = ffmpeg.command()?;
    command.add_input(file)?;
    let filter = format!("select=not(mod(n\\,{every})),scale=96:96:flags=area,format=rgb24");
    command.args(["-map", &video.stream, "-vf", &filter]).args(ffmpeg.build()?.every_frame());
    command.give_frames()?;
    let mut process = command.start(Code::MediaUnreadable, "comparing videos")?;
    let (mut glance, mut all) = (vec![0; 96 * 96 * 3], Vec::new());
    while process.fill(&mut glance)? {
        all.push(glance.clone());
    }
    process.finish().map(|()| all)
}

/// Gives `take` the very files that are the frames of a MOV of PNGs.
pub fn each_png(ffmpeg: &Ffmpeg, file: &OpenFile, take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut command = ffmpeg.command()?;
    command.add_input(file)?;
    command.args(["-map", "0:v:0", "-c", "copy", "-f", "image2pipe", "pipe:1"]);
    let mut process = command.start(Code::EncoderFailed, "writing the frames")?;
    while let Some(png) = read_png(&mut process)? {
        take(&png)?;
    }
    process.finish()
}

/// Writes its PCM as a WAV.
pub fn write_wav(ffmpeg: &Ffmpeg, file: &OpenFile, out: &Path) -> Result<()> {
    let mut command = ffmpeg.command()?;
    command.add_input(file)?;
    command.current_dir(out.parent().expect("it lies in a scratch folder"));
    command.args(["-progress", "pipe:1", "-map", "0:a:0", "-c", "copy"]).arg(out);
    command.start(Code::EncoderFailed, "writing the sound")?.follow_progress("total_size").map(drop)
}
