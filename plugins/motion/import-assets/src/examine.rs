//! Copying one source into the batch, and judging the copy by its content.

use crate::artwork;
use crate::examined::Examined;
use crate::item::Item;
use motion_common::Guest;
use motionbox_model::{Code, Error, Result};
use motionbox_project::{Batch, Blob, MAX_FILE_BYTES, Span, Specs};
use motionbox_sdk::files;
use motionbox_sdk::media::{self, MediaInfo};

const SUPPORTED: &str = "Import takes SVG, fonts, and the pictures, video and sound that FFmpeg decodes. For other files use copyFiles in motion_edit_project.";

const HEIC: &str = "is a HEIC photo, which FFmpeg decodes whole only from version 8.1; convert it with `sips -s format jpeg IN --out OUT.jpg` on a Mac, or `heif-convert IN OUT.jpg`";
const AVIF: &str = "is an AVIF picture, which this FFmpeg does not decode; add it with copyFiles, since browsers do";
const ANIMATED_WEBP: &str = "is an animated WebP, which FFmpeg decodes only from version 9; add it with copyFiles";
const UNKNOWN: &str = "is damaged, or is of a type that FFmpeg does not read here; export it again as PNG, MP4 or WAV";

const DAMAGED: &str = "is damaged or cut short; get a whole copy of it";

/// The outer error is one that every item would meet, such as a full disk or a missing FFmpeg.
pub fn examine(batch: &mut Batch<Guest>, index: usize, item: &Item) -> Result<std::result::Result<Examined, Error>> {
    let mut attempt = || {
        if !item.source_path.starts_with('/') {
            let message =
                format!("{:?} is not an absolute, local path. Download a URL to a file first.", item.source_path);
            return Err(Code::PathNotAllowed.with(message));
        }
        let blob = batch.add_file(&files::argument_file(&format!("/items/{index}/sourcePath"))?, MAX_FILE_BYTES)?;
        let judged = judge(batch, &item.source_path, blob.clone());
        if !judged.as_ref().is_ok_and(|kept| kept.blob == blob) {
            batch.discard(&blob)?;
        }
        judged
    };
    match attempt() {
        Ok(examined) => Ok(Ok(examined)),
        Err(error) if [Code::DiskFull, Code::FfmpegUnavailable].contains(&error.code) => Err(error),
        Err(error) => Ok(Err(error)),
    }
}

/// Why a whole file of this kind may not decode. `header` is its start.
fn known_gap(header: &[u8]) -> Option<&'static str> {
    match header.get(4..12)? {
        b"ftypavif" | b"ftypavis" => Some(AVIF),
        b"ftypheic" | b"ftypheix" | b"ftypmif1" | b"ftypmsf1" => Some(HEIC),
        _ => (header[8..].starts_with(b"WEBP") && has(header, b"ANIM")).then_some(ANIMATED_WEBP),
    }
}

fn has(bytes: &[u8], mark: &[u8; 4]) -> bool {
    bytes.windows(4).any(|part| part == mark)
}

fn judge(batch: &mut Batch<Guest>, name: &str, blob: Blob) -> Result<Examined> {
    if let Some(examined) = artwork::judge(batch, name, &blob)? {
        return Ok(examined);
    }
    let file = &batch.open(&blob)?;
    let header = file.read(0, 4096)?;
    let gap = known_gap(&header[..header.len().min(64)]);
    let unsupported = |cause: &str| Code::UnsupportedMedia.with(format!("{name} {cause}. {SUPPORTED}"));
    let unreadable = |error, cause: &str| match Error::from(error) {
        error if error.message.contains("has no decoder") && gap.is_none() => {
            unsupported("has a codec for which this FFmpeg has no decoder; install a full build, or convert the file")
        }
        error if error.code == Code::MediaUnreadable => unsupported(cause),
        other => other,
    };
    let info = media::probe(file, name).map_err(|error| unreadable(error, gap.unwrap_or(UNKNOWN)))?;
    if gap == Some(HEIC) || info.container == "tiff_pipe" {
        // Browsers show neither.
        let png = batch.add_written(|folder, path| {
            media::write_png(file, name, &folder.0, path).map_err(|error| unreadable(error, gap.unwrap_or(DAMAGED)))
        })?;
        let converted = judge(batch, name, png.clone())?;
        let (own, first) =
            (converted.specs.width.max(converted.specs.height), info.video.map(|one| one.width.max(one.height)));
        // A phone stores a photo as a grid of tiles, of which an older FFmpeg gives only the first.
        if gap.is_some() && has(&header, b"grid") && own <= first {
            batch.discard(&png)?;
            return Err(unsupported(HEIC));
        }
        return Ok(converted);
    }
    let (mime_type, extension) =
        kind_of(&info, &header).ok_or_else(|| unsupported(gap.unwrap_or("is of another type")))?;
    let warnings = media::check_decoding(file, name).map_err(|error| unreadable(error, gap.unwrap_or(DAMAGED)))?;
    let mut specs = Specs { duration: info.duration, has_audio: info.audio.is_some(), warnings, ..Specs::default() };
    if let Some(video) = info.video {
        (specs.width, specs.height, specs.video_codec) = (Some(video.width), Some(video.height), Some(video.codec));
        specs.fps = video.frame_rate.filter(|_| info.duration.is_some());
    }
    if let Some(audio) = info.audio {
        let sound = media::measure_sound(file, name).map_err(|error| unreadable(error, DAMAGED))?;
        let to_tenth = |level: f64| (level * 10.0).round() / 10.0;
        (specs.audio_codec, specs.sample_rate, specs.channels) =
            (Some(audio.codec), Some(audio.sample_rate), Some(audio.channels));
        specs.loudness_lufs = sound.lufs.map(to_tenth);
        specs.peak_dbfs = (sound.peak > 0.0).then(|| to_tenth(20.0 * sound.peak.log10()));
        if specs.video_codec.is_none() {
            let beats = media::find_beats(file, name).map_err(|error| unreadable(error, DAMAGED))?;
            (specs.bpm, specs.beats) = beats.map(|beats| (beats.bpm, beats.times)).unzip();
        }
        specs.sound_spans = Some(sound.spans.into_iter().map(|(start, end)| Span { start, end }).collect());
    }
    Ok(Examined { blob, mime_type, extension, specs })
}

/// The MIME type and the extension. `header` is the start of the file.
fn kind_of(info: &MediaInfo, header: &[u8]) -> Option<(&'static str, &'static str)> {
    // FFmpeg reads WebM and Matroska alike, and only the header's document type tells them apart.
    let is_webm = has(&header[..header.len().min(64)], b"webm");
    let has_picture = info.video.is_some();
    if !has_picture && info.audio.is_none() {
        return None;
    }
    Some(match (info.container.as_str(), info.brand.as_deref()) {
        ("png_pipe" | "apng", _) => ("image/png", "png"),
        ("jpeg_pipe", _) => ("image/jpeg", "jpg"),
        ("webp_pipe" | "webp_anim", _) => ("image/webp", "webp"),
        ("gif", _) => ("image/gif", "gif"),
        ("bmp_pipe", _) => ("image/bmp", "bmp"),
        ("mov", Some("avif" | "avis")) => ("image/avif", "avif"),
        ("mov", _) if !has_picture => ("audio/mp4", "m4a"),
        ("mov", Some("qt") | None) => ("video/quicktime", "mov"),
        ("mov", _) => ("video/mp4", "mp4"),
        ("matroska", _) if is_webm => (if has_picture { "video/webm" } else { "audio/webm" }, "webm"),
        ("matroska", _) if has_picture => ("video/x-matroska", "mkv"),
        ("matroska", _) => ("audio/x-matroska", "mka"),
        ("avi", _) => ("video/x-msvideo", "avi"),
        ("mpegts", _) => ("video/mp2t", "ts"),
        ("mpeg", _) => ("video/mpeg", "mpg"),
        ("mxf", _) => ("application/mxf", "mxf"),
        ("flv", _) => ("video/x-flv", "flv"),
        ("asf", _) => ("video/x-ms-asf", "wmv"),
        ("dv", _) => ("video/x-dv", "dv"),
        ("aiff", _) => ("audio/aiff", "aiff"),
        ("caf", _) => ("audio/x-caf", "caf"),
        ("w64", _) => ("audio/x-w64", "w64"),
        ("ac3", _) => ("audio/ac3", "ac3"),
        ("wav", _) => ("audio/wav", "wav"),
        ("mp3", _) => ("audio/mpeg", "mp3"),
        ("ogg", _) => (if has_picture { "video/ogg" } else { "audio/ogg" }, "ogg"),
        ("flac", _) => ("audio/flac", "flac"),
        ("aac", _) => ("audio/aac", "aac"),
        _ => return None,
    })
}
