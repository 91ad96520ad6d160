//! Verification: the file is read back, and compared with the plan, the mix, the ledger, and stills from a browser of its own.

use crate::ffmpeg::{self, Ffmpeg};
use crate::ledger::Audit;
use crate::mix::Mixed;
use crate::plan::Plan;
use crate::qa::{Frames, Sheets, watch};
use crate::sound::{Envelope, SAMPLE_RATE, Sample, Samples, Speed};
use crate::thumbnail::{Packing, Thumbnail};
use crate::{Audio, Code, Expected, Format, MediaInfo, Motion, Program, Result, Run, Video, probe};
use motionbox_files::OpenFile;
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

/// -60 dBFS.
pub(crate) const AUDIBLE: f32 = 0.001;
/// The most that encoding may move a thumbnail's cells, on average and at worst, in levels of 255.
const MAX_DISTANCE: (f32, f32) = (2.0, 12.0);
/// A GIF has one palette for the whole film.
const MAX_GIF_DISTANCE: (f32, f32) = (8.0, 64.0);
/// The same for any frame against the ledger, the encoder's worst among them.
const MAX_DRIFT: (f32, f32) = (3.0, 24.0);
const MAX_GIF_DRIFT: (f32, f32) = (12.0, 96.0);
/// Two AAC frames, in seconds.
const SOUND_SLACK: f64 = 0.043;
/// In dB: below this level nothing is compared, and above it a window of the sound may differ by this much.
const SOUND_FLOOR: f32 = -45.0;
const MAX_LEVEL_ERROR: f32 = 5.0;
/// In dB: nor is what lies this far under the other channel.
const CROSSTALK: f32 = 15.0;

/// By frame.
pub(crate) type Stills = BTreeMap<u32, Thumbnail>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub name: Cow<'static, str>,
    pub passed: bool,
    pub detail: String,
}

fn equal(name: &'static str, found: String, wanted: String) -> Check {
    let passed = found == wanted;
    Check { name: name.into(), passed, detail: if passed { found } else { format!("{found}, but expected {wanted}") } }
}

/// A check whose failure to run is its result.
fn attempted(run: &Run, name: &'static str, result: Result<Check>) -> Result<Check> {
    result.or_else(|error| run.check().map(|()| Check { name: name.into(), passed: false, detail: error.message }))
}

/// Leaves a contact sheet beside the video.
pub(crate) fn verify(
    run: &Run,
    path: &Path,
    plan: &Plan,
    stills: &Stills,
    mixed: Option<&Mixed>,
) -> Result<(Vec<Check>, Option<Motion>)> {
    let expected = &plan.expected;
    let info = match OpenFile::at(path).map_err(Into::into).and_then(|file| probe(run, &file, "the video")) {
        Ok(info) => info,
        Err(error) => return Ok((vec![attempted(run, "container", Err(error))?], None)),
    };
    let Some(video) = &info.video else { return Ok((vec![equal("codec", "no picture".into(), "one".into())], None)) };
    let mut checks = streams(&info, video, expected, mixed.is_some());
    let every = f64::from(expected.frames.div_ceil(36));
    let sheets = Sheets { folder: path.parent().unwrap_or(path), every, frames: expected.frames };
    let file = OpenFile::at(path)?;
    let (is_gif, size) = (expected.format == Format::Gif, expected.size());
    let packing = match expected.format {
        Format::Mp4 => Packing::Yuv420,
        Format::Gif => Packing::Rgba,
        Format::Webm | Format::Mov => Packing::Yuva444,
    };
    let mut audit = Audit::new(plan, sheets.folder, if is_gif { MAX_GIF_DRIFT } else { MAX_DRIFT });
    let (mut numbers, mut distances) = (expected.first.., Vec::new());
    let mut take = |frame: &[u8]| {
        let still = numbers.next().and_then(|number| stills.get_key_value(&number));
        let distance = |still| Thumbnail::of(frame, packing, size, Thumbnail::FINE).distance(still);
        distances.extend(still.map(|(number, still)| (*number, distance(still))));
        audit.add(&Thumbnail::of(frame, packing, size, Thumbnail::COARSE))
    };
    let frames = ((video.width, video.height) == (expected.width, expected.height))
        .then_some(Frames { packing, take: &mut take });
    let rate = expected.rate.per_second();
    let (&middle, still) = stills.iter().nth(stills.len() / 2).expect("a video has a frame");
    let (motion, sound, sought) = std::thread::scope(|scope| {
        let motion = scope.spawn(|| watch(run, &file, "the video", video, rate, Some(sheets), frames));
        let sound =
            info.audio.as_ref().zip(mixed).map(|(audio, mixed)| compare_sound(run, path, audio, expected, mixed));
        let sought = seek(run, path, video, expected, packing, middle);
        (motion.join().expect("watching does not panic"), sound, sought)
    });
    let counted = motion.as_ref().map_err(Clone::clone).map(|motion| {
        equal("picture_decodes", format!("{} frames", motion.frames), format!("{} frames", expected.frames))
    });
    checks.push(attempted(run, "picture_decodes", counted)?);
    checks.extend(sound.map(|check| attempted(run, "sound_decodes", check)).transpose()?);
    let sampled = sought.map(|sought| {
        distances.push((middle, sought.distance(still)));
        compare_frames(if is_gif { MAX_GIF_DISTANCE } else { MAX_DISTANCE }, &distances, stills.len())
    });
    checks.extend([attempted(run, "sampled_frames", sampled)?, audit.finish()]);
    Ok((checks, motion.ok()))
}

fn streams(info: &MediaInfo, video: &Video, expected: &Expected, has_sound: bool) -> Vec<Check> {
    let Video { codec, width, height, pixel_format, matrix, primaries, transfer, range, .. } = video;
    let (format, (picture_codec, sound_codec)) = (expected.format, expected.format.codecs());
    // WebM counts in milliseconds and GIF in hundredths, and neither states the length of a stream.
    let (seconds, slack) = match format {
        Format::Mp4 | Format::Mov => (video.duration, 0.002),
        Format::Webm => (info.duration, if has_sound { SOUND_SLACK } else { 0.003 }),
        Format::Gif => (info.duration, 0.021),
    };
    let seconds = seconds.unwrap_or(0.0);
    let sound =
        info.audio.as_ref().map_or("none".to_owned(), |Audio { codec, sample_rate, channels, start, .. }| {
            // Opus begins with padding, which is placed before 0.
            let start = if format == Format::Webm { start.max(0.0) } else { *start };
            format!("{codec} {sample_rate} Hz, {channels} channels, from {:.3} s", start.abs())
        });
    let wanted_sound =
        if has_sound { format!("{sound_codec} 48000 Hz, 2 channels, from 0.000 s") } else { "none".into() };
    let pixels = |has_alpha| if has_alpha { "with alpha" } else { "opaque" };
    let mut checks = vec![
        match format {
            Format::Mp4 => equal("codec", format!("{codec} {pixel_format}"), "h264 yuv420p".into()),
            Format::Gif => equal("codec", codec.clone(), picture_codec.into()),
            _ => equal(
                "codec",
                format!("{codec} {}", pixels(video.has_alpha)),
                format!("{picture_codec} {}", pixels(expected.has_alpha)),
            ),
        },
        equal("size", format!("{width}x{height}"), format!("{}x{}", expected.width, expected.height)),
        Check {
            name: "duration".into(),
            passed: video.start == 0.0 && (seconds - expected.seconds()).abs() < slack,
            detail: format!("{seconds:.3} s from {:.3} s, for {:.3} s of film", video.start, expected.seconds()),
        },
        equal("sound_track", sound, wanted_sound),
    ];
    if format != Format::Gif {
        let rate = |per_second: f64| format!("{per_second:.3} fps");
        checks.push(equal("frame_rate", rate(video.frame_rate.unwrap_or(0.0)), rate(expected.rate.per_second())));
        // ProRes is always of limited range, and a MOV has no field to say so.
        let range = if format == Format::Mov && range == "unknown" { "tv" } else { range };
        checks.push(equal("colour", format!("{matrix} {primaries} {transfer} {range}"), "bt709 bt709 bt709 tv".into()));
    }
    checks
}

/// `frame` is the film's.
fn seek(run: &Run, path: &Path, video: &Video, expected: &Expected, packing: Packing, frame: u32) -> Result<Thumbnail> {
    // Half a frame early, so that rounding cannot pass the frame.
    let time = (expected.rate.time_of(frame - expected.first) - expected.rate.time_of(1) / 2.0).max(0.0);
    let mut command = ffmpeg::command(run, Program::Ffmpeg)?;
    command.args(video.alpha_decoder()).args(["-seek_timestamp", "1", "-ss", &format!("{time:.6}")]);
    command.add_input(&OpenFile::at(path)?)?;
    command.args(["-map", "0:v:0", "-frames:v", "1", "-pix_fmt", packing.name(), "-f", "rawvideo", "pipe:1"]);
    let mut process = Ffmpeg::start(run, command, Code::VerificationFailed, format!("seeking to frame {frame}"))?;
    let mut bytes = vec![0; packing.bytes(expected.size())];
    if !process.fill(&mut bytes)? {
        return Err(process.failure("it gave no whole frame"));
    }
    Ok(Thumbnail::of(&bytes, packing, expected.size(), Thumbnail::FINE))
}

fn compare_frames(limit: (f32, f32), distances: &[(u32, (f32, f32))], count: usize) -> Check {
    let share = |(mean, worst): (f32, f32)| (mean / limit.0).max(worst / limit.1);
    let &(frame, (mean, worst)) =
        distances.iter().max_by(|a, b| share(a.1).total_cmp(&share(b.1))).expect("a video has a frame");
    let passed = share((mean, worst)) <= 1.0;
    let advice =
        if passed { "" } else { ". If the film looks different each time it plays, `motionbox check` may say why" };
    let detail = format!(
        "of the {count} frames that begin and end its segments, frame {frame} differs most from a fresh still: by {mean:.2} of 255 overall and {worst:.1} in one place{advice}"
    );
    Check { name: "sampled_frames".into(), passed, detail }
}

fn compare_sound(run: &Run, path: &Path, audio: &Audio, expected: &Expected, mixed: &Mixed) -> Result<Check> {
    let (mut decoder, mut envelope) =
        (Samples::decode(run, &OpenFile::at(path)?, "the video", audio, 0.0, Speed::NORMAL)?, Envelope::default());
    loop {
        let samples = decoder.read(SAMPLE_RATE)?;
        envelope.add(&samples);
        if samples.len() < SAMPLE_RATE {
            break;
        }
    }
    let (found, wanted) = (envelope.levels(), mixed.envelope.levels());
    // A codec smears a sudden sound into the next window, and a loud channel into the other.
    let near = |levels: &[Sample], at: usize, channel: usize| -> f32 {
        let windows = levels.iter().skip(at.saturating_sub(1)).take(3);
        windows.fold(SOUND_FLOOR, |most, both| most.max(both[channel]).max(both[1 - channel] - CROSSTALK))
    };
    // A limiter holds down what is above full scale.
    let held = (20.0 * mixed.peak.log10()).max(0.0);
    let channel_error = |at: usize, channel: usize| -> f32 {
        let added = found.get(at).map_or(0.0, |both| both[channel] - near(&wanted, at, channel));
        added.max(wanted[at][channel] - held - near(&found, at, channel))
    };
    let error = |at: usize| channel_error(at, 0).max(channel_error(at, 1));
    let (at, error) =
        (0..wanted.len()).map(|at| (at, error(at).max(0.0))).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    let seconds = envelope.samples as f64 / SAMPLE_RATE as f64;
    Ok(Check {
        name: "sound_decodes".into(),
        passed: error <= MAX_LEVEL_ERROR && (seconds - expected.seconds()).abs() < SOUND_SLACK,
        detail: format!(
            "{seconds:.3} s, whose level differs from the mix's by at most {error:.1} dB, at {:.2} s",
            (at * Envelope::WINDOW) as f64 / SAMPLE_RATE as f64
        ),
    })
}
