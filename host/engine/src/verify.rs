//! Verification: the file is read back and compared with the plan and with what was captured.

use crate::ffmpeg::{self, Ffmpeg};
use crate::mix::Mixed;
use crate::picture::{Picture, Thumbnail};
use crate::{Audio, Code, Expected, MediaInfo, Program, Result, Run, Video, measure_sound, probe};
use motionbox_files::OpenFile;
use std::path::Path;

/// -60 dBFS.
pub(crate) const AUDIBLE: f32 = 0.001;
/// The most that encoding may move a thumbnail, in levels of 255.
const MAX_DISTANCE: f32 = 2.0;
/// Two AAC frames, in seconds.
const SOUND_SLACK: f64 = 0.043;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    pub name: &'static str,
    pub passed: bool,
    pub detail: String,
}

fn equal(name: &'static str, found: String, wanted: String) -> Check {
    let passed = found == wanted;
    Check { name, passed, detail: if passed { found } else { format!("{found}, but expected {wanted}") } }
}

/// A check whose failure to run is its result.
fn attempted(run: &Run, name: &'static str, work: impl FnOnce() -> Result<Check>) -> Result<Check> {
    work().or_else(|error| run.check().map(|()| Check { name, passed: false, detail: error.message }))
}

pub(crate) fn verify(
    run: &Run,
    path: &Path,
    expected: &Expected,
    samples: &[(u32, Thumbnail)],
    mixed: Option<Mixed>,
) -> Result<Vec<Check>> {
    std::thread::scope(|scope| {
        let picture = scope.spawn(|| attempted(run, "picture_decodes", || decode_picture(run, path, expected)));
        let (info, mut checks) =
            match OpenFile::at(path).map_err(Into::into).and_then(|file| probe(run, &file, "the video")) {
                Ok(info) => (info, Vec::new()),
                Err(error) => return Ok(vec![attempted(run, "container", || Err(error))?]),
            };
        checks.extend(streams(&info, expected, mixed.is_some()));
        checks.push(attempted(run, "sampled_frames", || seek_samples(run, path, expected, samples))?);
        if let Some((audio, mixed)) = info.audio.as_ref().zip(mixed) {
            checks.push(attempted(run, "sound_decodes", || decode_sound(run, path, audio, expected, mixed))?);
        }
        checks.push(picture.join().expect("decoding does not panic")?);
        Ok(checks)
    })
}

fn streams(info: &MediaInfo, expected: &Expected, has_sound: bool) -> Vec<Check> {
    let Some(Video { codec, width, height, pixel_format, matrix, primaries, transfer, range, .. }) = &info.video else {
        return vec![equal("codec", "no picture".into(), "h264".into())];
    };
    let video = info.video.as_ref().expect("it was just matched");
    let rate = |per_second: f64| format!("{per_second:.3} fps");
    let seconds = video.duration.unwrap_or(0.0);
    let sound = info.audio.as_ref().map_or("none".to_owned(), |audio| {
        format!(
            "{} {} Hz, {} channels, from {:.3} s",
            audio.codec,
            audio.sample_rate,
            audio.channels,
            audio.start.abs()
        )
    });
    vec![
        equal("codec", format!("{codec} {pixel_format}"), "h264 yuv420p".into()),
        equal("size", format!("{width}x{height}"), format!("{}x{}", expected.width, expected.height)),
        equal("frame_rate", rate(video.frame_rate.unwrap_or(0.0)), rate(expected.rate.per_second())),
        Check {
            name: "duration",
            passed: video.start == 0.0 && (seconds - expected.seconds()).abs() < 0.002,
            detail: format!("{seconds:.3} s from {:.3} s, for {:.3} s of film", video.start, expected.seconds()),
        },
        equal("colour", format!("{matrix} {primaries} {transfer} {range}"), "bt709 bt709 bt709 tv".into()),
        equal("sound_track", sound, if has_sound { "aac 48000 Hz, 2 channels, from 0.000 s" } else { "none" }.into()),
    ]
}

fn decode_picture(run: &Run, path: &Path, expected: &Expected) -> Result<Check> {
    let mut command = ffmpeg::command(run, Program::Ffmpeg)?;
    ffmpeg::add_input(command.args(["-err_detect", "explode"]), &OpenFile::at(path)?)?;
    command.args(["-map", "0:v:0", "-progress", "pipe:1", "-f", "null", "-"]);
    let frames =
        Ffmpeg::start(run, command, Code::VerificationFailed, "decoding the video")?.follow_progress("frame")?;
    Ok(equal("picture_decodes", format!("{} frames", frames.unwrap_or(0)), format!("{} frames", expected.frames)))
}

fn seek_samples(run: &Run, path: &Path, expected: &Expected, samples: &[(u32, Thumbnail)]) -> Result<Check> {
    let mut picture = Picture::new(expected.width, expected.height);
    let mut worst = (0, 0.0);
    for (frame, captured) in samples {
        // Half a frame early, so that rounding cannot pass the frame.
        let time = (expected.rate.time_of(*frame) - expected.rate.time_of(1) / 2.0).max(0.0);
        let mut command = ffmpeg::command(run, Program::Ffmpeg)?;
        ffmpeg::add_input(command.args(["-ss", &format!("{time:.6}")]), &OpenFile::at(path)?)?;
        command.args(["-map", "0:v:0", "-frames:v", "1", "-f", "rawvideo", "pipe:1"]);
        let mut process = Ffmpeg::start(run, command, Code::VerificationFailed, format!("seeking to frame {frame}"))?;
        let bytes = process.read(picture.bytes.len())?;
        if bytes.len() < picture.bytes.len() {
            return Err(process.failure("it gave no whole frame"));
        }
        picture.bytes = bytes;
        let distance = picture.thumbnail().distance(captured);
        if distance >= worst.1 {
            worst = (*frame, distance);
        }
    }
    let frames: Vec<u32> = samples.iter().map(|(frame, _)| *frame).collect();
    let detail =
        format!("frames {frames:?} differ from the capture by at most {:.2} of 255, at frame {}", worst.1, worst.0);
    Ok(Check { name: "sampled_frames", passed: worst.1 <= MAX_DISTANCE, detail })
}

fn decode_sound(run: &Run, path: &Path, audio: &Audio, expected: &Expected, mixed: Mixed) -> Result<Check> {
    let sound = measure_sound(run, &OpenFile::at(path)?, "the video", audio)?;
    let decibels = |peak: f64| 20.0 * peak.max(1e-6).log10();
    let (found, wanted) = (decibels(sound.peak), decibels(f64::from(mixed.peak)));
    // AAC rounds off the peak of a click, so only a gross loss counts.
    let is_heard = mixed.peak < AUDIBLE || found > wanted - 12.0;
    Ok(Check {
        name: "sound_decodes",
        passed: is_heard && (sound.seconds - expected.seconds()).abs() < SOUND_SLACK,
        detail: format!("{:.3} s peaking at {found:.1} dBFS, from a mix peaking at {wanted:.1} dBFS", sound.seconds),
    })
}
