//! Encoding segments and sound in each [`Format`].

use crate::repeats::add_repeats;
use crate::{Ffmpeg, FfmpegBuild, H264, Process};
use motionbox_model::{Code, Format, FrameRate, Quality, Result, VideoSpec};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub(crate) const BT709: [&str; 8] =
    ["-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "bt709", "-color_range", "tv"];

/// Of AAC and of Opus, unless a limit on the file's size leaves less.
pub const SOUND_KBPS: u32 = 192;

/// How a segment's pictures are encoded.
#[derive(Debug, Clone, Copy)]
pub struct Encoding {
    pub quality: Quality,
    pub threads: u32,
    /// For an MP4, a constant quality of the hardware's encoder, which then stands in for any other.
    pub hardware: Option<u8>,
}

pub fn segment_name(expected: &VideoSpec, index: usize) -> String {
    let container = if [Format::Gif, Format::Png].contains(&expected.format) { Format::Mov } else { expected.format };
    format!("segment-{index}.{}", container.extension())
}

/// A clock in which every frame starts on a tick: its ticks in a second, and in a frame.
fn ticks(FrameRate { num, den }: FrameRate) -> (u32, u32) {
    let factor = 15_000_u32.div_ceil(num);
    (num * factor, den * factor)
}

/// WebM's is always milliseconds.
pub(crate) fn set_timescale(command: &mut Command, expected: &VideoSpec) {
    if expected.format != Format::Webm {
        command.args(["-video_track_timescale", &ticks(expected.rate).0.to_string()]);
    }
}

/// The filters that turn RGBA into the pixels of a WebM or a MOV.
fn conversion(expected: &VideoSpec) -> String {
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
pub fn check_encoder(build: &FfmpegBuild, format: Format) -> Result<Option<String>> {
    Ok(match format {
        Format::Mp4 => Some(build.h264()?)
            .filter(|encoder| *encoder != H264::X264)
            .map(|encoder| format!("This FFmpeg has no libx264, so {encoder:?} encoded the picture.")),
        Format::Webm => build.vp9().map(|_| None)?,
        Format::Gif | Format::Mov | Format::Png => None,
    })
}

/// `pixel_rate` is in pixels a second.
pub(crate) fn set_h264(command: &mut Command, encoder: H264, quality: Quality, pixel_rate: f64) {
    command.args(["-c:v", encoder.encoder()]);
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

/// Takes one segment's frames.
pub struct Encoder<'a> {
    process: Process<'a>,
    path: PathBuf,
    rate: FrameRate,
    /// Whether repeats are kept from FFmpeg, and added to its file. x264 takes nearly as long over them as over others.
    spares_repeats: bool,
    /// For how many frames each picture shows that FFmpeg has had.
    counts: Vec<u32>,
}

impl Encoder<'_> {
    /// `is_repeat` says that the frame before had this picture too.
    pub fn write(&mut self, picture: &[u8], is_repeat: bool) -> Result<()> {
        if let Some(count) = self.counts.last_mut().filter(|_| is_repeat && self.spares_repeats) {
            *count += 1;
            return Ok(());
        }
        self.counts.push(1);
        self.process.write(picture)
    }

    pub fn finish(mut self) -> Result<()> {
        self.process.finish()?;
        if self.counts.iter().all(|count| *count == 1) {
            return Ok(());
        }
        add_repeats(&self.path, &self.counts, ticks(self.rate).1).map_err(|error| match error.raw_os_error() {
            Some(_) => error.into(),
            None => Code::EncoderFailed.with(format!("repeated frames could not be added to a segment: {error}")),
        })
    }
}

pub fn start_segment<'a>(
    ffmpeg: &'a Ffmpeg,
    expected: &VideoSpec,
    Encoding { quality, threads, hardware }: Encoding,
    folder: &Path,
    index: usize,
) -> Result<Encoder<'a>> {
    let (build, mut command) = (ffmpeg.build()?, ffmpeg.command()?);
    command.args(["-f", "rawvideo", "-s", &format!("{}x{}", expected.width, expected.height)]);
    match expected.format {
        Format::Mp4 => command.args(["-pix_fmt", "yuv420p"]).args(BT709),
        _ => command.args(["-pix_fmt", "rgba"]),
    };
    command.args(["-framerate", &expected.rate.to_string(), "-i", "pipe:0", "-threads", &threads.to_string()]);
    let key_interval = expected.rate.frames_in(2.5).to_string();
    match expected.format {
        Format::Mp4 => {
            let pixel_rate = f64::from(expected.width * expected.height) * expected.rate.per_second();
            match hardware.map(|level| level.to_string()) {
                Some(level) => {
                    _ = command.args(["-c:v", H264::VideoToolbox.encoder(), "-profile:v", "high", "-q:v", &level])
                }
                None => set_h264(&mut command, build.h264()?, quality, pixel_rate),
            }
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
        Format::Png => {
            let (pixels, level) =
                (if expected.has_alpha { "rgba" } else { "rgb24" }, ["1", "3", "7"][quality as usize]);
            command.args(["-c:v", "png", "-pix_fmt", pixels, "-pred", "up", "-compression_level", level])
        }
    };
    set_timescale(&mut command, expected);
    command.current_dir(folder).arg(segment_name(expected, index));
    command.take_frames()?;
    let process = command.start(Code::EncoderFailed, "encoding the picture")?;
    // Only x264's two quicker settings are plain enough, and an FFmpeg that is not confined may be a wrapper with its own.
    let is_plain = expected.format == Format::Mp4 && quality != Quality::High && hardware.is_none();
    let spares_repeats = is_plain && build.h264()? == H264::X264 && !ffmpeg.settings.unconfined_ffmpeg;
    let path = folder.join(segment_name(expected, index));
    Ok(Encoder { process, path, rate: expected.rate, spares_repeats, counts: Vec::new() })
}

/// Starts an encoder that takes the mix on its input.
pub fn start_sound<'a>(
    ffmpeg: &'a Ffmpeg,
    (format, kbps): (Format, u32),
    filter: &str,
    output: &Path,
) -> Result<Process<'a>> {
    let mut command = ffmpeg.command()?;
    command.args(["-f", "f32le", "-ar", "48000", "-ac", "2", "-i", "pipe:0", "-af", filter]);
    match format {
        // The fast coder, which some FFmpeg releases default to, takes over 2 dB from a loud tone.
        Format::Mp4 => command.args(["-c:a", "aac", "-b:a", &format!("{kbps}k"), "-aac_coder", "twoloop", "-f", "mp4"]),
        // Opus is encoded in the join, since a copy would lose how much of its start is padding.
        _ => command.args(["-c:a", "flac", "-sample_fmt", "s16", "-f", "flac"]),
    };
    command.current_dir(output.parent().expect("it lies in a scratch folder")).arg(output).stdin(Stdio::piped());
    command.start(Code::EncoderFailed, "encoding the sound")
}

/// A file with the sound that the finished video will have, given what [`start_sound`] wrote.
pub fn as_delivered(ffmpeg: &Ffmpeg, (format, kbps): (Format, u32), sound: &Path) -> Result<PathBuf> {
    if format != Format::Webm {
        return Ok(sound.to_owned());
    }
    let (trial, mut command) = (sound.with_extension("webm"), ffmpeg.command()?);
    command.args(["-progress", "pipe:1", "-i"]).arg(sound).args(ffmpeg.build()?.opus().0);
    command.args(["-b:a", &format!("{kbps}k")]).arg(&trial);
    command.current_dir(sound.parent().expect("it lies in a scratch folder"));
    command.start(Code::EncoderFailed, "encoding the sound")?.follow_progress("total_size").map(|_| trial)
}
