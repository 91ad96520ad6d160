//! Verification: the file is read back, and compared with the plan, the mix, the frame log, and stills from a browser of its own.

use crate::plan::Plan;
use crate::readback::{Readback, Thumbnails, packing_of, planned_packets, read_video};
use crate::work::Work;
use motionbox_child::Run;
use motionbox_files::OpenFile;
use motionbox_media::{Audio, Ffmpeg, MediaInfo, SAMPLE_RATE, Samples, Speed, Video, frame_at, probe};
use motionbox_model::{Check, Format, Levels, Result, VideoSpec};
use motionbox_page::Toolchain;
use motionbox_picture::{Motion, Thumbnail};
use motionbox_sound::{Envelope, Meter, Mixed};
use std::path::Path;

/// -60 dBFS.
pub(crate) const AUDIBLE: f32 = 0.001;
/// The most that encoding may move a thumbnail's cells, on average and at worst, in levels of 255.
const MAX_DISTANCE: (f32, f32) = (2.0, 12.0);
/// A GIF has one palette for the whole film, and a video that was shrunk has few bits.
const MAX_COARSE_DISTANCE: (f32, f32) = (8.0, 64.0);
/// Two AAC frames, in seconds.
const SOUND_SLACK: f64 = 0.043;
/// In dB: how much a window of the sound may differ from the mix.
const MAX_LEVEL_ERROR: f32 = 5.0;

fn equal(name: &'static str, found: String, wanted: String) -> Check {
    let passed = found == wanted;
    Check { name: name.into(), passed, detail: if passed { found } else { format!("{found}, but expected {wanted}") } }
}

/// A check whose failure to run is its result.
fn attempted(run: &Run, name: &'static str, result: Result<Check>) -> Result<Check> {
    result.or_else(|error| run.check().map(|()| Check { name: name.into(), passed: false, detail: error.message }))
}

/// Leaves a contact sheet beside the video. `progress` hears what share of the frames has been read.
pub(crate) fn verify(
    work: &Work<'_>,
    (path, is_shrunk): (&Path, bool),
    plan: &Plan,
    stills: &Thumbnails,
    mixed: Option<&Mixed>,
    progress: &(dyn Fn(f64) + Sync),
) -> Result<(Vec<Check>, Option<Motion>, Option<Levels>)> {
    let (Toolchain { run, ffmpeg, .. }, expected) = (work.film.tools, &plan.expected);
    let (info, packets) = std::thread::scope(|scope| {
        let packets = scope.spawn(|| planned_packets(work, plan, path).filter(|_| !is_shrunk));
        let info = OpenFile::at(path).map_err(Into::into).and_then(|file| probe(ffmpeg, &file, "the video"));
        (info, packets.join().expect("listing does not panic"))
    });
    let info = match info {
        Ok(info) => info,
        Err(error) => return Ok((vec![attempted(run, "container", Err(error))?], None, None)),
    };
    let Some(video) = &info.video else {
        return Ok((vec![equal("codec", "no picture".into(), "one".into())], None, None));
    };
    let mut checks = streams(&info, video, expected, mixed.is_some());
    if (video.width, video.height) != (expected.width, expected.height) {
        return Ok((checks, None, None));
    }
    let (packing, is_coarse) = (packing_of(expected.format), is_shrunk || expected.format == Format::Gif);
    let (&middle, still) = stills.iter().nth(stills.len() / 2).expect("a video has a frame");
    let (read, sound, sought) = std::thread::scope(|scope| {
        let read = scope.spawn(|| read_video(work, plan, (path, video, packets), is_coarse, progress));
        let sound =
            info.audio.as_ref().zip(mixed).map(|(audio, mixed)| compare_sound(ffmpeg, path, audio, expected, mixed));
        // Where frames do not lie on ticks, half a frame early, so that rounding cannot pass the frame.
        let lead = if expected.format == Format::Mp4 && !is_shrunk { 0.0 } else { 0.5 };
        let time = (expected.rate.time_of(middle - expected.first) - lead / expected.rate.per_second()).max(0.0);
        let sought =
            OpenFile::at(path).map_err(Into::into).and_then(|own| frame_at(ffmpeg, &own, video, packing, time));
        (read.join().expect("reading does not panic"), sound, sought)
    });
    let frames = read.as_ref().map(|read| read.motion.as_ref().map_or(0, |motion| motion.frames)).map_err(Clone::clone);
    let count = |frames| equal("picture_decodes", format!("{frames} frames"), format!("{} frames", expected.frames));
    checks.push(attempted(run, "picture_decodes", frames.map(count))?);
    let levels = sound.as_ref().and_then(|sound| Some(sound.as_ref().ok()?.1));
    checks.extend(sound.map(|sound| attempted(run, "sound_decodes", sound.map(|(check, _)| check))).transpose()?);
    checks.extend(levels.zip(mixed.and_then(|mixed| mixed.target)).map(|(levels, target)| loudness(levels, target)));
    let Ok(Readback { motion, ends, drift }) = read else { return Ok((checks, None, levels)) };
    let sampled = sought.map(|sought| {
        let sought = Thumbnail::of(&sought, packing, expected.size(), Thumbnail::FINE).distance(still);
        let ends = ends.iter().map(|(number, end)| (*number, end.distance(&stills[number])));
        let limit = if is_coarse { MAX_COARSE_DISTANCE } else { MAX_DISTANCE };
        compare_frames(limit, &Vec::from_iter(ends.chain([(middle, sought)])), stills.len())
    });
    let frames = motion.as_ref().map_or(0, |motion| motion.frames);
    checks.extend([attempted(run, "sampled_frames", sampled)?, drift.check(frames)]);
    Ok((checks, motion, levels))
}

fn streams(info: &MediaInfo, video: &Video, expected: &VideoSpec, has_sound: bool) -> Vec<Check> {
    let Video { codec, width, height, pixel_format, matrix, primaries, transfer, range, .. } = video;
    let (format, (picture_codec, sound_codec)) = (
        expected.format,
        [("h264", "aac"), ("vp9", "opus"), ("gif", ""), ("prores", "pcm_s16le"), ("png", "pcm_s16le")]
            [expected.format as usize],
    );
    // WebM counts in milliseconds and GIF in hundredths, and neither states the length of a stream.
    let (seconds, slack) = match format {
        Format::Mp4 | Format::Mov | Format::Png => (video.duration, 0.002),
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
    }
    if ![Format::Gif, Format::Png].contains(&format) {
        // ProRes is always of limited range, and a MOV has no field to say so.
        let range = if format == Format::Mov && range == "unknown" { "tv" } else { range };
        checks.push(equal("colour", format!("{matrix} {primaries} {transfer} {range}"), "bt709 bt709 bt709 tv".into()));
    }
    checks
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

fn compare_sound(
    ffmpeg: &Ffmpeg,
    path: &Path,
    audio: &Audio,
    expected: &VideoSpec,
    mixed: &Mixed,
) -> Result<(Check, Levels)> {
    let mut meter = Meter::default();
    let (mut decoder, mut envelope) =
        (Samples::decode(ffmpeg, &OpenFile::at(path)?, "the video", audio, 0.0, Speed::NORMAL)?, Envelope::default());
    loop {
        let samples = decoder.read(SAMPLE_RATE)?;
        envelope.add(&samples);
        meter.add(&samples);
        if samples.len() < SAMPLE_RATE {
            break;
        }
    }
    let (at, error) = mixed.envelope.largest_error(&envelope, mixed.peak);
    let seconds = envelope.samples as f64 / SAMPLE_RATE as f64;
    let passed = error <= MAX_LEVEL_ERROR && (seconds - expected.seconds()).abs() < SOUND_SLACK;
    let detail = format!("{seconds:.3} s, whose level differs from the mix's by at most {error:.1} dB, at {at:.2} s");
    Ok((Check { name: "sound_decodes".into(), passed, detail }, meter.levels()))
}

fn loudness(Levels { lufs, true_peak }: Levels, target: f64) -> Check {
    let lufs = lufs.unwrap_or(f64::NEG_INFINITY);
    Check {
        name: "loudness".into(),
        passed: (lufs - target).abs() <= Levels::TOLERANCE && true_peak <= Levels::MAX_PEAK,
        detail: format!("{lufs:.1} LUFS for {target} asked, with true peaks of {true_peak:.1} dBTP"),
    }
}
