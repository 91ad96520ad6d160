//! Copies for showing: a picture that a browser can show, one that fits in a tool's result, and a GIF that fits in a post.

use crate::{Ffmpeg, Video};
use motionbox_child::Scratch;
use motionbox_files::{Files, Folder, OpenFile};
use motionbox_model::{Code, Result};

const MAX_PNG_BYTES: u64 = 1 << 20;
/// The long side and the frame rate of each attempt at a GIF.
const GIF_STEPS: [(u32, u32); 7] = [(960, 15), (800, 15), (640, 15), (520, 15), (400, 15), (400, 12), (400, 10)];

/// Shrinks a picture's long side to `side`, and never enlarges it.
fn fit(side: u32) -> String {
    format!("scale=min({side}\\,iw):min({side}\\,ih):force_original_aspect_ratio=decrease:flags=lanczos")
}

/// The media type and the bytes of a picture: itself if it is a small PNG, and else a JPEG.
pub fn for_display(ffmpeg: &Ffmpeg, picture: &OpenFile) -> Result<(&'static str, Vec<u8>)> {
    if picture.size()? <= MAX_PNG_BYTES && picture.read_range(0, 4)? == b"\x89PNG" {
        return Ok(("image/png", picture.read_range(0, MAX_PNG_BYTES)?));
    }
    let mut command = ffmpeg.command()?;
    command.add_input(picture)?;
    command.args(["-vf", &fit(1600), "-frames:v", "1", "-pix_fmt", "yuvj420p", "-q:v", "3", "-f", "mjpeg", "pipe:1"]);
    let mut process = command.start(Code::MediaUnreadable, "shrinking a picture")?;
    let bytes = process.read(usize::MAX)?;
    process.finish().map(|()| ("image/jpeg", bytes))
}

/// Writes a picture that browsers cannot show as a PNG of its whole size.
pub fn write_png(ffmpeg: &Ffmpeg, picture: &OpenFile, name: &str, (folder, path): (&Folder, &str)) -> Result<()> {
    let (scratch, mut command) = (Scratch::new()?, ffmpeg.command()?);
    command.add_input(picture)?;
    command.current_dir(scratch.path()).args(["-frames:v", "1", "-update", "1", "picture.png"]);
    command.start(Code::MediaUnreadable, format!("converting {name}"))?.finish()?;
    Ok(folder.copy(&OpenFile::at(&scratch.path().join("picture.png"))?, path, u64::MAX).map(drop)?)
}

#[derive(Debug, Clone, Copy)]
pub struct Gif {
    pub side: u32,
    pub fps: u32,
    pub bytes: u64,
}

/// Writes the spans of a video, in seconds, as the largest GIF of at most `limit` bytes, or else as the smallest.
pub fn write_gif(
    ffmpeg: &Ffmpeg,
    (file, video): (&OpenFile, &Video),
    spans: &[(f64, f64)],
    limit: u64,
    (folder, name): (&Folder, &str),
) -> Result<Gif> {
    let scratch = Scratch::new()?;
    let convert = |input: Option<(f64, f64)>, words: &[&str]| {
        let mut command = ffmpeg.command()?;
        command.current_dir(scratch.path()).args(["-progress", "pipe:1"]);
        if let Some((from, to)) = input {
            command.args(video.alpha_decoder()).args(["-ss", &from.to_string(), "-t", &(to - from).to_string()]);
            command.add_input(file)?;
        } else {
            command.args(["-f", "concat", "-i", "spans.txt"]);
        }
        command.args(words);
        command.start(Code::EncoderFailed, "making the GIF")?.follow_progress("frame")
    };
    let flatten = if video.has_alpha { "format=gbrap,premultiply=inplace=1," } else { "" };
    let (filter, mut list) = (format!("{flatten}fps=30,{},format=rgb24", fit(GIF_STEPS[0].0)), String::new());
    for (index, &span) in spans.iter().enumerate() {
        let part = format!("{index}.mov");
        convert(Some(span), &[&["-an", "-vf", &filter], ffmpeg.build()?.lossless(), &[&part]].concat())?;
        list += &format!("file {part}\n");
    }
    std::fs::write(scratch.path().join("spans.txt"), list)?;
    convert(None, &["-vf", "fps=5:eof_action=pass,palettegen", "-update", "1", "palette.png"])?;
    let (path, mut made) = (scratch.path().join("film.gif"), Gif { side: 0, fps: 0, bytes: u64::MAX });
    for (side, fps) in GIF_STEPS {
        let graph = format!(
            "[0]fps={fps}:eof_action=pass,{}[a];[a][1]paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle",
            fit(side)
        );
        convert(None, &["-i", "palette.png", "-lavfi", &graph, "-loop", "0", "film.gif"])?;
        made = Gif { side: side.min(video.width.max(video.height)), fps, bytes: std::fs::metadata(&path)?.len() };
        if made.bytes <= limit {
            break;
        }
    }
    folder.copy(&OpenFile::at(&path)?, name, u64::MAX)?;
    Ok(made)
}
