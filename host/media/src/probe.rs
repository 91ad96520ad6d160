//! [`MediaInfo`]: what a media file holds, judged by its content.

use crate::Ffmpeg;
use crate::ffprobe::{Frame, Report, SideData, Stream};
use crate::tone_map::Colours;
use motionbox_files::OpenFile;
use motionbox_model::{Code, Result};

#[derive(Debug, Clone, PartialEq)]
pub struct MediaInfo {
    /// FFmpeg's name for the container, such as `mov`, `matroska` or `png_pipe`.
    pub container: String,
    /// The ISO brand of an MP4 or QuickTime file, such as `isom`, `M4A` or `qt`.
    pub brand: Option<String>,
    /// In seconds. A still picture has none.
    pub duration: Option<f64>,
    /// Of each kind, the stream that the file marks as its default, or else the first. Cover art is no video.
    pub video: Option<Video>,
    pub audio: Option<Audio>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Video {
    /// For FFmpeg's `-map`.
    pub(crate) stream: String,
    pub codec: String,
    /// As shown: after rotation, with square pixels.
    pub width: u32,
    pub height: u32,
    /// The filter that mirrors it, once it has been rotated.
    pub(crate) mirror: Option<&'static str>,
    pub frame_rate: Option<f64>,
    pub frames: Option<u64>,
    pub start: f64,
    pub duration: Option<f64>,
    pub pixel_format: String,
    pub has_alpha: bool,
    pub is_interlaced: bool,
    /// The timestamp that counts as 0 in the file's picture and sound.
    pub origin: f64,
    /// Whether its frames are unevenly spaced and stored out of order. A seek may then land after its time.
    pub seeks_late: bool,
    /// The colour tags, each `unknown` if absent.
    pub matrix: String,
    pub primaries: String,
    pub transfer: String,
    pub range: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Audio {
    pub(crate) stream: String,
    pub codec: String,
    pub sample_rate: u32,
    pub channels: u32,
    /// Whether its format has no index, so that good files often hold tags or padding that do not decode.
    pub is_bare_stream: bool,
    /// As [`Video::origin`], for the containers in which FFmpeg would choose another.
    pub origin: Option<f64>,
    pub start: f64,
    pub duration: Option<f64>,
}

fn text(tag: &Option<String>) -> String {
    tag.as_deref().unwrap_or("unknown").to_owned()
}

fn is_alpha_format(pixel_format: &str) -> bool {
    ["yuva", "gbrap", "ya", "rgba", "bgra", "argb", "abgr", "pal8"].iter().any(|start| pixel_format.starts_with(start))
}

impl Video {
    /// The options that choose its decoder. FFmpeg's own VP8 and VP9 decoders drop alpha.
    pub(crate) fn alpha_decoder(&self) -> &'static [&'static str] {
        match self.codec.as_str() {
            "vp8" if self.has_alpha => &["-c:v", "libvpx"],
            "vp9" if self.has_alpha => &["-c:v", "libvpx-vp9"],
            _ => &[],
        }
    }

    pub fn is_hdr(&self) -> bool {
        self.colours().is_some_and(Colours::is_hdr)
    }

    pub(crate) fn colours(&self) -> Option<Colours> {
        Colours::of(&self.transfer, &self.primaries)
    }

    /// A video's rotation is in its stream, and a photo's in its first frame. FFmpeg 4 gives only its EXIF tag.
    fn read(stream: &Stream, first_frame: Option<&Frame>, origin: f64) -> Self {
        let aspect = stream.sample_aspect_ratio.0.filter(|&aspect| aspect > 0.0).unwrap_or(1.0);
        let (width, height) = ((f64::from(stream.width) * aspect).round() as u32, stream.height);
        let side_data =
            stream.side_data_list.iter().chain(first_frame.into_iter().flat_map(|frame| &frame.side_data_list));
        let is_photo = stream.codec_name.as_deref() == Some("mjpeg") && stream.nb_frames.0.is_none();
        let exif = first_frame.filter(|_| is_photo).and_then(|frame| frame.tags.get("Orientation"));
        let is_turned = side_data.filter_map(|data| data.rotation).any(|angle| angle.abs() % 180.0 == 90.0)
            || exif.is_some_and(|orientation| matches!(orientation.trim().parse(), Ok(5..=8)));
        let is_mirrored = stream.side_data_list.iter().any(SideData::is_mirrored);
        let pixel_format = text(&stream.pix_fmt);
        let has_alpha = is_alpha_format(&pixel_format)
            || ["alpha_mode", "ALPHA_MODE"].iter().any(|tag| stream.tags.get(*tag).is_some_and(|mode| mode == "1"));
        Self {
            stream: format!("0:{}", stream.index),
            codec: text(&stream.codec_name),
            width: if is_turned { height } else { width },
            height: if is_turned { width } else { height },
            mirror: is_mirrored.then_some(if is_turned { "hflip" } else { "vflip" }),
            frame_rate: stream.avg_frame_rate.0,
            frames: stream.nb_frames.0.map(|count| count as u64),
            start: stream.start_time.0.unwrap_or(0.0),
            duration: stream.duration.0,
            pixel_format,
            has_alpha,
            is_interlaced: ["tt", "bb", "tb", "bt"].iter().any(|order| stream.field_order == *order),
            origin,
            seeks_late: stream.has_b_frames != Some(0) && stream.r_frame_rate != stream.avg_frame_rate,
            matrix: text(&stream.color_space),
            primaries: text(&stream.color_primaries),
            transfer: text(&stream.color_transfer),
            range: text(&stream.color_range),
        }
    }
}

/// `name` is what errors call the file.
pub fn probe(ffmpeg: &Ffmpeg, file: &OpenFile, name: &str) -> Result<MediaInfo> {
    let mut command = ffmpeg.probe_command()?;
    command.args(["-of", "json", "-show_format", "-show_streams", "-show_frames", "-read_intervals", "%+#1"]);
    command.add_input(file)?;
    let mut process = command.start(Code::MediaUnreadable, format!("reading {name}"))?;
    let output = process.read(16 << 20)?;
    process.finish()?;
    let report: Report =
        serde_json::from_str(&String::from_utf8_lossy(&output)).map_err(|e| process.failure(&e.to_string()))?;
    let first = |kind: &str| {
        let own =
            report.streams.iter().filter(|stream| stream.codec_type == kind && stream.disposition.attached_pic != 1);
        own.min_by_key(|stream| stream.disposition.default != 1)
    };
    let format = &report.format;
    let container = text(&format.format_name).split(',').next().unwrap_or_default().to_owned();
    // A start just before 0 is the padding of a sound codec.
    let origin = format.start_time.0.filter(|start| !(-1.0..0.0).contains(start)).unwrap_or(0.0);
    let brand = format.tags.get("major_brand").map(|brand| brand.trim().to_owned());
    let is_broadcast = ["mpegts", "mpeg"].contains(&container.as_str());
    let duration = match format.duration.0 {
        _ if container.ends_with("_pipe") || matches!(brand.as_deref(), Some("avif" | "heic" | "heix" | "mif1")) => {
            None
        }
        // Recorders that write as they go leave no length in the header. MP3's and AAC's may be a guess from the bit rate.
        stated if stated.is_none() || ["aac", "mp3"].contains(&container.as_str()) => {
            Some(measure_end(ffmpeg, file, name)? - origin)
        }
        // The length in the header may count from 0, or from the start.
        _ if origin > 0.0 && !is_broadcast => Some(measure_end(ffmpeg, file, name)? - origin),
        stated => stated,
    };
    let audio = first("audio").map(|stream| Audio {
        stream: format!("0:{}", stream.index),
        codec: text(&stream.codec_name),
        sample_rate: stream.sample_rate.0.unwrap_or(0.0) as u32,
        channels: stream.channels,
        is_bare_stream: ["aac", "mp3", "wav"].contains(&container.as_str()),
        origin: (is_broadcast || container == "matroska").then_some(origin),
        start: stream.start_time.0.unwrap_or(0.0),
        duration: stream.duration.0,
    });
    let video = first("video").map(|stream| Video::read(stream, report.frames.first(), origin));
    Ok(MediaInfo { container, brand, duration, video, audio })
}

fn measure_end(ffmpeg: &Ffmpeg, file: &OpenFile, name: &str) -> Result<f64> {
    let mut command = ffmpeg.probe_command()?;
    command.args(["-of", "csv=p=0", "-show_entries", "packet=pts_time,duration_time"]);
    command.add_input(file)?;
    let mut process = command.start(Code::MediaUnreadable, format!("measuring {name}"))?;
    let mut end: f64 = 0.0;
    while let Some(line) = process.line()? {
        end = end.max(line.split(',').take(2).filter_map(|field| field.parse::<f64>().ok()).sum());
    }
    process.finish().map(|()| end)
}

/// The timestamp of the picture that a seek to `timestamp` lands on.
pub(crate) fn landing(ffmpeg: &Ffmpeg, file: &OpenFile, name: &str, video: &Video, timestamp: f64) -> Result<f64> {
    let mut command = ffmpeg.probe_command()?;
    command.args(["-select_streams", &video.stream[2..], "-of", "csv=p=0", "-show_entries", "packet=pts_time"]);
    command.args(["-read_intervals", &format!("{timestamp:.6}%+#1")]);
    command.add_input(file)?;
    let mut process = command.start(Code::MediaUnreadable, format!("seeking in {name}"))?;
    let line = process.line()?.unwrap_or_default();
    Ok(line.split(',').next().and_then(|time| time.parse().ok()).unwrap_or(f64::INFINITY))
}

/// Proves that the start of the picture and of the sound can be decoded.
pub fn decode_first_frame(ffmpeg: &Ffmpeg, file: &OpenFile, name: &str, info: &MediaInfo) -> Result<()> {
    let picture = ["-frames:v", "1", "-vf", "scale=16:16", "-pix_fmt", "gray", "-f", "rawvideo"];
    let sound = ["-t", "0.05", "-ac", "1", "-ar", "8000", "-f", "s16le"];
    let picture = info.video.as_ref().map(|video| (&video.stream, picture));
    for (stream, output) in picture.into_iter().chain(info.audio.as_ref().map(|audio| (&audio.stream, sound))) {
        let mut command = ffmpeg.command()?;
        // The JPEG decoder would otherwise fill in what a cut file lacks.
        if info.container == "jpeg_pipe" {
            command.args(["-err_detect", "explode"]);
        }
        command.args(info.audio.as_ref().filter(|audio| audio.is_bare_stream).map(|_| "-noxerror"));
        command.add_input(file)?;
        command.args(["-map", stream]).args(output).arg("pipe:1");
        let mut process = command.start(Code::MediaUnreadable, format!("decoding {name}"))?;
        let is_empty = process.read(1 << 20)?.is_empty();
        process.finish()?;
        // From FFmpeg 7 on, the GIF decoder only logs that a frame is cut short.
        if is_empty || (info.container == "gif" && process.has_logged()) {
            return Err(process.failure("it holds no frame"));
        }
    }
    Ok(())
}

/// A sentence for each way in which a film will not show this video as its tags say.
pub fn surprises(ffmpeg: &Ffmpeg, file: &OpenFile, name: &str, video: &Video) -> Result<Vec<String>> {
    let is_false = !video.alpha_decoder().is_empty() && !decodes_with_alpha(ffmpeg, file, name, video)?;
    let alpha = is_false.then_some("It is tagged as having alpha but has none, so it will be opaque.");
    let hdr = video.is_hdr().then_some("It is HDR, and will be tone-mapped to SDR.");
    Ok(alpha.into_iter().chain(hdr).map(str::to_owned).collect())
}

/// Asks for 2x2 pixels in whichever of two formats suits the decoded frame. With alpha they take 10 bytes, and not 6.
fn decodes_with_alpha(ffmpeg: &Ffmpeg, file: &OpenFile, name: &str, video: &Video) -> Result<bool> {
    let mut command = ffmpeg.command()?;
    command.args(video.alpha_decoder());
    command.add_input(file)?;
    command.args(["-map", &video.stream, "-frames:v", "1", "-vf", "format=yuva420p|yuv420p", "-s", "2x2"]);
    command.args(["-f", "rawvideo", "pipe:1"]);
    let mut process = command.start(Code::MediaUnreadable, format!("decoding {name}"))?;
    let length = process.read(64)?.len();
    process.finish().map(|()| length == 10)
}
