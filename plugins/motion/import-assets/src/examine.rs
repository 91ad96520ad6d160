//! Copying one source into the batch, and judging the copy by its content.

use crate::{Item, ItemError};
use motion_common::{Failure, Guest, Result};
use motionbox_project::{Batch, Blob, MAX_FILE_BYTES, Span, Specs};
use motionbox_sdk::files::{self, File};
use motionbox_sdk::media::{self, MediaInfo};

const SUPPORTED: &str = "Import takes PNG, JPEG, WebP, GIF, MP4, MOV, WebM, WAV, MP3, OGG, FLAC, AAC and M4A. For fonts, SVG and other files use copyFiles in motion_edit_project.";

const DAMAGED: &str = "is damaged or cut short; get a whole copy of it";

pub struct Examined {
    pub blob: Blob,
    pub mime_type: &'static str,
    pub extension: &'static str,
    pub specs: Specs,
}

/// The outer error is one that every item would meet, such as a full disk or a missing FFmpeg.
pub fn examine(
    batch: &mut Batch<Guest>,
    index: usize,
    item: &Item,
) -> Result<std::result::Result<Examined, ItemError>> {
    let mut attempt = || {
        if !item.source_path.starts_with('/') {
            let message =
                format!("{:?} is not an absolute, local path. Download a URL to a file first.", item.source_path);
            return Err(Failure::new("PATH_NOT_ALLOWED", message));
        }
        let blob = batch.add_file(&files::argument_file(&format!("/items/{index}/sourcePath"))?, MAX_FILE_BYTES)?;
        let judged = judge(&batch.open(&blob)?, &item.source_path, blob.clone());
        if judged.is_err() {
            batch.discard(&blob)?;
        }
        judged
    };
    match attempt() {
        Ok(examined) => Ok(Ok(examined)),
        Err(Failure(error)) if ["DISK_FULL", "FFMPEG_UNAVAILABLE"].contains(&error.code.as_str()) => {
            Err(Failure(error))
        }
        Err(Failure(error)) => Ok(Err(ItemError { code: error.code, message: error.message })),
    }
}

fn judge(file: &File, name: &str, blob: Blob) -> Result<Examined> {
    let unsupported = |cause: &str| Failure::new("UNSUPPORTED_MEDIA", format!("{name} {cause}. {SUPPORTED}"));
    let unreadable = |error, cause: &str| match Failure::from(error) {
        Failure(error) if error.message.contains("has no decoder") => {
            unsupported("has a codec for which this FFmpeg has no decoder; install a full build, or convert the file")
        }
        Failure(error) if error.code == "MEDIA_UNREADABLE" => unsupported(cause),
        other => other,
    };
    let info = media::probe(file, name)
        .map_err(|error| unreadable(error, "is damaged, or is not a picture, video or sound"))?;
    let header = file.read(0, 64)?;
    let (mime_type, extension) = kind_of(&info, &header).ok_or_else(|| unsupported("is of another type"))?;
    let is_animated_webp = extension == "webp" && header.windows(4).any(|bytes| bytes == b"ANIM");
    let cause = if is_animated_webp {
        "is an animated WebP, which FFmpeg decodes only from version 9; add it with copyFiles"
    } else {
        DAMAGED
    };
    let warnings = media::check_decoding(file, name).map_err(|error| unreadable(error, cause))?;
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
        specs.sound_spans = Some(sound.spans.into_iter().map(|(start, end)| Span { start, end }).collect());
    }
    Ok(Examined { blob, mime_type, extension, specs })
}

/// The MIME type and the extension. `header` is the start of the file.
fn kind_of(info: &MediaInfo, header: &[u8]) -> Option<(&'static str, &'static str)> {
    // FFmpeg reads WebM and Matroska alike, and only the header's document type tells them apart.
    let is_webm = header.windows(4).any(|bytes| bytes == b"webm");
    let has_picture = info.video.is_some();
    if !has_picture && info.audio.is_none() {
        return None;
    }
    Some(match (info.container.as_str(), info.brand.as_deref()) {
        ("png_pipe" | "apng", _) => ("image/png", "png"),
        ("jpeg_pipe", _) => ("image/jpeg", "jpg"),
        ("webp_pipe" | "webp_anim", _) => ("image/webp", "webp"),
        ("gif", _) => ("image/gif", "gif"),
        ("mov", Some("avif" | "avis" | "heic" | "heix" | "mif1" | "msf1")) => return None,
        ("mov", _) if !has_picture => ("audio/mp4", "m4a"),
        ("mov", Some("qt") | None) => ("video/quicktime", "mov"),
        ("mov", _) => ("video/mp4", "mp4"),
        ("matroska", _) if is_webm => (if has_picture { "video/webm" } else { "audio/webm" }, "webm"),
        ("wav", _) => ("audio/wav", "wav"),
        ("mp3", _) => ("audio/mpeg", "mp3"),
        ("ogg", _) => (if has_picture { "video/ogg" } else { "audio/ogg" }, "ogg"),
        ("flac", _) => ("audio/flac", "flac"),
        ("aac", _) => ("audio/aac", "aac"),
        _ => return None,
    })
}
