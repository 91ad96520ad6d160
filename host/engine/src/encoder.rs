//! Encoding segments and sound in each [`Format`], and joining them.

use crate::ffmpeg::{self, Ffmpeg};
use crate::plan::{Expected, Plan};
use crate::{Code, FfmpegBuild, H264, Program, Result, Run, ffmpeg_build, probe};
use motionbox_files::OpenFile;
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::process::{Command, Stdio};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quality {
    Draft,
    #[default]
    Standard,
    High,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// H.264 and AAC
    #[default]
    Mp4,
    /// VP9 and Opus, with alpha where the film paints nothing
    Webm,
    /// 256 colours, and no sound
    Gif,
    /// ProRes and PCM, with alpha likewise
    Mov,
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Mp4 => "mp4",
            Self::Webm => "webm",
            Self::Gif => "gif",
            Self::Mov => "mov",
        }
    }

    /// In a scratch folder.
    pub(crate) fn video_name(self) -> String {
        format!("film.{}", self.extension())
    }

    /// FFmpeg's names for the codecs of its picture and its sound.
    pub(crate) fn codecs(self) -> (&'static str, &'static str) {
        match self {
            Self::Mp4 => ("h264", "aac"),
            Self::Webm => ("vp9", "opus"),
            Self::Gif => ("gif", ""),
            Self::Mov => ("prores", "pcm_s16le"),
        }
    }

    /// The container of its parts.
    fn part_extension(self) -> &'static str {
        if self == Self::Gif { "mov" } else { self.extension() }
    }
}

const BT709: [&str; 8] =
    ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv"];

pub(crate) fn segment_name(expected: &Expected, index: usize) -> String {
    format!("segment-{index}.{}", expected.format.part_extension())
}

/// Gives the output a clock in which every frame starts on a tick. WebM's is always milliseconds.
fn set_timescale(command: &mut Command, expected: &Expected) {
    let num = expected.rate.num;
    if expected.format != Format::Webm {
        command.args(["-video_track_timescale", &(num * 15_000_u32.div_ceil(num)).to_string()]);
    }
}

/// The filters that turn RGBA into the pixels of a WebM or a MOV.
fn conversion(expected: &Expected) -> String {
    let pixels = match (expected.format, expected.has_alpha) {
        (Format::Mov, true) => "yuva444p10le",
        (Format::Mov, false) => "yuv422p10le",
        (_, true) => "yuva420p",
        (_, false) => "yuv420p",
    };
    // ProRes takes its tags from the frames, and not from the options.
    let tags = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv";
    format!("scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int,format={pixels},{tags}")
}

/// Refuses a format that this FFmpeg cannot write. Gives a notice if it writes it with a lesser encoder.
pub(crate) fn check_encoder(build: &FfmpegBuild, format: Format) -> Result<Option<String>> {
    Ok(match format {
        Format::Mp4 => Some(build.h264()?)
            .filter(|encoder| *encoder != H264::X264)
            .map(|encoder| format!("This FFmpeg has no libx264, so {encoder:?} encoded the picture.")),
        Format::Webm => build.vp9().map(|_| None)?,
        Format::Gif | Format::Mov => None,
    })
}

fn set_h264(command: &mut Command, encoder: H264, quality: Quality, expected: &Expected) {
    command.args(["-c:v", encoder.encoder()]);
    let pixel_rate = f64::from(expected.width * expected.height) * expected.rate.per_second();
    // H.264's levels end at 240 Mbit/s, and a tiny frame's headers need more than their share.
    let bit_rate = |bits_per_pixel: f64| format!("{:.0}", (pixel_rate * bits_per_pixel).clamp(2e6, 240e6));
    match encoder {
        H264::X264 => command.args(["-x264-params", "stitchable=1"]).args(match quality {
            Quality::Draft => &["-preset", "ultrafast", "-crf", "26"][..],
            // A fixed quantiser needs no look-ahead, and CAVLC is quick to write and to verify. Key frames get a
            // finer one, or a still gradient would show bands.
            Quality::Standard => {
                &["-preset", "superfast", "-qp", "18", "-coder", "0", "-weightp", "0", "-i_qfactor", "0.3"]
            }
            Quality::High => &["-preset", "medium", "-qp", "13", "-i_qfactor", "0.35"],
        }),
        // Only Apple's own processors offer a constant quality. A virtual machine has only the software encoder.
        H264::VideoToolbox => command.args([
            "-allow_sw",
            "1",
            "-profile:v",
            "high",
            "-b:v",
            &bit_rate([0.15, 0.4, 0.8][quality as usize]),
        ]),
        // It has no fixed quantiser, but keeps within the bounds that it is given.
        H264::OpenH264 => {
            let quantiser = ["24", "16", "12"][quality as usize];
            command.args(["-b:v", &bit_rate(0.4), "-qmin", quantiser, "-qmax", quantiser])
        }
    };
}

/// Starts an encoder that takes one segment's pictures on its input.
pub(crate) fn start_segment<'a>(
    run: &'a Run,
    expected: &Expected,
    quality: Quality,
    threads: u32,
    folder: &Path,
    index: usize,
) -> Result<Ffmpeg<'a>> {
    let (build, mut command) = (ffmpeg_build(run)?, ffmpeg::command(run, Program::Ffmpeg)?);
    command.args(["-f", "rawvideo", "-s", &format!("{}x{}", expected.width, expected.height)]);
    match expected.format {
        Format::Mp4 => command.args(["-pix_fmt", "yuv420p"]).args(BT709),
        _ => command.args(["-pix_fmt", "rgba"]),
    };
    command.args(["-framerate", &expected.rate.to_string(), "-i", "pipe:0", "-threads", &threads.to_string()]);
    let key_interval = expected.rate.frames_in(2.5).to_string();
    match expected.format {
        Format::Mp4 => {
            set_h264(&mut command, build.h264()?, quality, expected);
            // Without B-frames the first frame is at time 0 with no edit list, and segments join without reordering.
            command.args(["-bf", "0", "-g", &key_interval]).args(BT709)
        }
        Format::Webm => {
            let (deadline, speed, crf) =
                [("realtime", "8", "28"), ("good", "5", "18"), ("good", "2", "15")][quality as usize];
            command.args(["-vf", &conversion(expected), "-c:v", build.vp9()?, "-crf", crf, "-b:v", "0"]);
            command.args(["-deadline", deadline, "-cpu-used", speed, "-row-mt", "1", "-auto-alt-ref", "0"]);
            command.args(["-g", &key_interval]).args(BT709)
        }
        Format::Mov => {
            command.args(["-vf", &conversion(expected), "-c:v", "prores_ks", "-vendor", "apl0"]);
            command.args(["-profile:v", if expected.has_alpha { "4444" } else { "hq" }, "-qscale:v", "4"]).args(BT709)
        }
        // Lossless, until the whole film has decided the palette.
        Format::Gif => command.args(build.lossless()),
    };
    set_timescale(&mut command, expected);
    command.current_dir(folder).arg(segment_name(expected, index)).stdin(Stdio::piped());
    Ffmpeg::start(run, command, Code::EncoderFailed, "encoding the picture")
}

/// Starts an encoder that takes the mix on its input.
pub(crate) fn start_sound<'a>(run: &'a Run, format: Format, filter: &str, output: &Path) -> Result<Ffmpeg<'a>> {
    let mut command = ffmpeg::command(run, Program::Ffmpeg)?;
    command.args(["-f", "f32le", "-ar", "48000", "-ac", "2", "-i", "pipe:0", "-af", filter]);
    match format {
        // The fast coder, which some FFmpeg releases default to, takes over 2 dB from a loud tone.
        Format::Mp4 => command.args(["-c:a", "aac", "-b:a", "192k", "-aac_coder", "twoloop", "-f", "mp4"]),
        // Opus is encoded in the join, since a copy would lose how much of its start is padding.
        _ => command.args(["-c:a", "flac", "-sample_fmt", "s16", "-f", "flac"]),
    };
    command.current_dir(output.parent().expect("it lies in a scratch folder")).arg(output).stdin(Stdio::piped());
    Ffmpeg::start(run, command, Code::EncoderFailed, "encoding the sound")
}

/// Joins the segments in `folder` into the video there.
pub(crate) fn join(run: &Run, plan: &Plan, folder: &Path, sound: Option<&Path>) -> Result<()> {
    let expected = &plan.expected;
    let microseconds = |frame: u32| (expected.rate.time_of(frame) * 1e6).round() as u64;
    // A container rounds its length to milliseconds, so each segment's is stated.
    let list = plan.segments.iter().enumerate().map(|(index, frames)| {
        let length = microseconds(frames.end) - microseconds(frames.start);
        format!("file {}\nduration {length}us\n", segment_name(expected, index))
    });
    std::fs::write(folder.join("segments.txt"), list.collect::<String>())?;
    let joining = |options: &dyn Fn(&mut Command), output: &str| {
        let mut command = ffmpeg::command(run, Program::Ffmpeg)?;
        command.current_dir(folder).args(["-progress", "pipe:1", "-f", "concat", "-i", "segments.txt"]);
        options(&mut command);
        command.arg(output);
        Ffmpeg::start(run, command, Code::EncoderFailed, "joining the segments")?.follow_progress("frame")
    };
    let name = expected.format.video_name();
    if expected.format == Format::Gif {
        // The copy that is thrown away reports progress while the palette is gathered.
        let gather = ["-f", "null", "-", "-vf", "palettegen=reserve_transparent=1", "-update", "1"];
        joining(&|command| _ = command.args(gather), "palette.png")?;
        let apply = "paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle";
        joining(&|command| _ = command.args(["-i", "palette.png", "-lavfi", apply, "-loop", "0"]), &name)?;
    } else {
        let opus = ffmpeg_build(run)?.opus();
        let options = |command: &mut Command| {
            sound.into_iter().for_each(|sound| _ = command.arg("-i").arg(sound));
            match expected.format {
                Format::Webm => {
                    command.args(["-c:v", "copy"]).args(opus).args(["-b:a", "192k", "-avoid_negative_ts", "disabled"])
                }
                Format::Mov => {
                    command.args(["-c:v", "copy", "-c:a", "pcm_s16le", "-movflags", "+faststart+write_colr"])
                }
                _ => command.args(["-c", "copy", "-movflags", "+faststart"]),
            };
            set_timescale(command, expected);
        };
        joining(&options, &name)?;
        // Opus begins with 312 samples of padding. Some FFmpeg releases count it twice, which makes the sound early.
        if expected.format == Format::Webm && sound.is_some() {
            let written = probe(run, &OpenFile::at(&folder.join(&name))?, "the video")?;
            if written.audio.is_some_and(|audio| audio.start < -0.01) {
                let later = |command: &mut Command| {
                    options(command);
                    command.args(["-af", "asetpts=PTS+312/SR/TB"]);
                };
                joining(&later, &name)?;
            }
        }
    }
    for index in 0..plan.segments.len() {
        std::fs::remove_file(folder.join(segment_name(expected, index)))?;
    }
    Ok(())
}
