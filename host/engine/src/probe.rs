//! [`MediaInfo`]: what a media file holds, judged by its content.

use crate::ffmpeg::{self, Ffmpeg};
use crate::{Code, Program, Result, Run};
use motionbox_files::OpenFile;
use serde_json::Value;

#[derive(Debug, Clone, PartialEq)]
pub struct MediaInfo {
    /// FFmpeg's name for the container, such as `mov`, `matroska` or `png_pipe`.
    pub container: String,
    /// The ISO brand of an MP4 or QuickTime file, such as `isom`, `M4A` or `qt`.
    pub brand: Option<String>,
    /// In seconds. A still picture has none.
    pub duration: Option<f64>,
    /// The first picture stream that is not cover art.
    pub video: Option<Video>,
    pub audio: Option<Audio>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Video {
    pub codec: String,
    /// As shown: after rotation, with square pixels.
    pub width: u32,
    pub height: u32,
    pub frame_rate: Option<f64>,
    pub frames: Option<u64>,
    pub start: f64,
    pub duration: Option<f64>,
    pub pixel_format: String,
    pub has_alpha: bool,
    /// The colour tags, each `unknown` if absent.
    pub matrix: String,
    pub primaries: String,
    pub transfer: String,
    pub range: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Audio {
    pub codec: String,
    pub sample_rate: u32,
    pub channels: u32,
    /// Whether its format has no index, so that good files often hold tags or padding that do not decode.
    pub is_bare_stream: bool,
    pub start: f64,
    pub duration: Option<f64>,
}

/// FFprobe writes most numbers as strings, and some as ratios.
fn number(value: &Value) -> Option<f64> {
    let parsed = match value.as_str().map(|text| (text, text.split_once(['/', ':']))) {
        Some((_, Some((num, den)))) => Some(num.parse::<f64>().ok()? / den.parse::<f64>().ok()?),
        Some((text, None)) => text.parse().ok(),
        None => value.as_f64(),
    };
    parsed.filter(|number| number.is_finite())
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or("unknown").to_owned()
}

impl Video {
    /// A video's rotation is in its stream, and a photo's in its first frame.
    fn read(stream: &Value, first_frame: &Value) -> Self {
        let aspect = number(&stream["sample_aspect_ratio"]).filter(|&aspect| aspect > 0.0).unwrap_or(1.0);
        let stored = |side: &str| number(&stream[side]).unwrap_or(0.0);
        let (width, height) = ((stored("width") * aspect).round() as u32, stored("height") as u32);
        let side_data =
            [stream, first_frame].into_iter().filter_map(|part| part["side_data_list"].as_array()).flatten();
        let is_turned = side_data.filter_map(|data| number(&data["rotation"])).any(|angle| angle.abs() % 180.0 == 90.0);
        let pixel_format = text(&stream["pix_fmt"]);
        let has_alpha =
            ["yuva", "gbrap", "ya", "rgba", "bgra", "argb", "abgr", "pal8"].iter().any(|a| pixel_format.starts_with(a))
                || ["alpha_mode", "ALPHA_MODE"].iter().any(|tag| stream["tags"][tag] == "1");
        Self {
            codec: text(&stream["codec_name"]),
            width: if is_turned { height } else { width },
            height: if is_turned { width } else { height },
            frame_rate: number(&stream["avg_frame_rate"]),
            frames: number(&stream["nb_frames"]).map(|count| count as u64),
            start: number(&stream["start_time"]).unwrap_or(0.0),
            duration: number(&stream["duration"]),
            pixel_format,
            has_alpha,
            matrix: text(&stream["color_space"]),
            primaries: text(&stream["color_primaries"]),
            transfer: text(&stream["color_transfer"]),
            range: text(&stream["color_range"]),
        }
    }
}

/// `name` is what errors call the file.
pub fn probe(run: &Run, file: &OpenFile, name: &str) -> Result<MediaInfo> {
    let mut command = ffmpeg::command(run, Program::Ffprobe)?;
    command.args(["-of", "json", "-show_format", "-show_streams", "-show_frames", "-read_intervals", "%+#1"]);
    ffmpeg::add_input(&mut command, file)?;
    let mut process = Ffmpeg::start(run, command, Code::MediaUnreadable, format!("reading {name}"))?;
    let output = process.read(16 << 20)?;
    process.finish()?;
    let report: Value =
        serde_json::from_str(&String::from_utf8_lossy(&output)).map_err(|e| process.failure(&e.to_string()))?;
    let first = |kind: &str| {
        let mut streams = report["streams"].as_array().into_iter().flatten();
        streams.find(|stream| stream["codec_type"] == kind && stream["disposition"]["attached_pic"] != 1)
    };
    let format = &report["format"];
    let container = text(&format["format_name"]).split(',').next().unwrap_or_default().to_owned();
    let duration = match number(&format["duration"]) {
        _ if container.ends_with("_pipe") => None,
        // Recorders that write as they go leave no length in the header. MP3's and AAC's may be a guess from the bit rate.
        stated if stated.is_none() || ["aac", "mp3"].contains(&container.as_str()) => {
            Some(measure_length(run, file, name)?)
        }
        stated => stated,
    };
    let audio = first("audio").map(|stream| Audio {
        codec: text(&stream["codec_name"]),
        sample_rate: number(&stream["sample_rate"]).unwrap_or(0.0) as u32,
        channels: number(&stream["channels"]).unwrap_or(0.0) as u32,
        is_bare_stream: ["aac", "mp3", "wav"].contains(&container.as_str()),
        start: number(&stream["start_time"]).unwrap_or(0.0),
        duration: number(&stream["duration"]),
    });
    let video = first("video").map(|stream| Video::read(stream, &report["frames"][0]));
    let brand = format["tags"]["major_brand"].as_str().map(|brand| brand.trim().to_owned());
    Ok(MediaInfo { container, brand, duration, video, audio })
}

fn measure_length(run: &Run, file: &OpenFile, name: &str) -> Result<f64> {
    let mut command = ffmpeg::command(run, Program::Ffprobe)?;
    ffmpeg::add_input(command.args(["-of", "csv=p=0", "-show_entries", "packet=pts_time,duration_time"]), file)?;
    let mut process = Ffmpeg::start(run, command, Code::MediaUnreadable, format!("measuring {name}"))?;
    let mut end: f64 = 0.0;
    while let Some(line) = process.line()? {
        end = end.max(line.split(',').take(2).filter_map(|field| field.parse::<f64>().ok()).sum());
    }
    process.finish().map(|()| end)
}

/// Proves that the start of the picture and of the sound can be decoded.
pub fn decode_first_frame(run: &Run, file: &OpenFile, name: &str, info: &MediaInfo) -> Result<()> {
    let picture = ["-map", "0:V:0", "-frames:v", "1", "-vf", "scale=16:16", "-pix_fmt", "gray", "-f", "rawvideo"];
    let sound = ["-map", "0:a:0", "-t", "0.05", "-ac", "1", "-ar", "8000", "-f", "s16le"];
    for output in [info.video.as_ref().map(|_| picture), info.audio.as_ref().map(|_| sound)].into_iter().flatten() {
        let mut command = ffmpeg::command(run, Program::Ffmpeg)?;
        // The JPEG decoder would otherwise fill in what a cut file lacks.
        if info.container == "jpeg_pipe" {
            command.args(["-err_detect", "explode"]);
        }
        command.args(info.audio.as_ref().filter(|audio| audio.is_bare_stream).map(|_| "-noxerror"));
        ffmpeg::add_input(&mut command, file)?;
        command.args(output).arg("pipe:1");
        let mut process = Ffmpeg::start(run, command, Code::MediaUnreadable, format!("decoding {name}"))?;
        let is_empty = process.read(1 << 20)?.is_empty();
        process.finish()?;
        if is_empty {
            return Err(process.failure("it holds no frame"));
        }
    }
    Ok(())
}
