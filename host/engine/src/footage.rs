//! [`Footage`]: the stills of a film's videos, each clip decoded once and streamed.

use crate::ffmpeg::{self, Ffmpeg};
use crate::{Code, Film, MediaInfo, Program, Result, Run, Video, probe};
use motionbox_files::OpenFile;
use std::collections::HashMap;

/// Up to this many frames ahead, decoding on is cheaper than seeking.
const MAX_SKIP: f64 = 45.0;
/// The most videos that one frame may show.
const MAX_DECODERS: usize = 64;
/// A source frame this much after the wanted time, in seconds, still counts as being at it. WebM rounds times to
/// milliseconds, and with less slack a third of its frames would come one frame late.
const SLACK: f64 = 0.000_51;

pub(crate) struct Footage<'a> {
    run: &'a Run,
    film: &'a Film<'a>,
    probed: HashMap<String, MediaInfo>,
    decoders: HashMap<u32, Decoder<'a>>,
}

/// Gives one still for each film frame, from a source time on.
struct Decoder<'a> {
    process: Ffmpeg<'a>,
    source: (String, f64),
    from: f64,
    taken: u32,
    is_in_use: bool,
}

pub(crate) fn open_media(film: &Film<'_>, path: &str) -> Result<OpenFile> {
    let missing = |error| Code::MediaUnreadable.with(format!("the film plays {path}, but has no such file ({error})"));
    film.files.find(path).map_err(missing)
}

impl<'a> Footage<'a> {
    pub fn new(run: &'a Run, film: &'a Film<'a>) -> Self {
        Self { run, film, probed: HashMap::new(), decoders: HashMap::new() }
    }

    fn info(&mut self, path: &str) -> Result<&MediaInfo> {
        if !self.probed.contains_key(path) {
            self.probed.insert(path.to_owned(), probe(self.run, &open_media(self.film, path)?, path)?);
        }
        Ok(&self.probed[path])
    }

    /// The length in seconds of a file that a video or an audio element plays.
    pub fn length(&mut self, path: &str, is_video: bool) -> Result<f64> {
        let info = self.info(path)?;
        let problem = match &info.video {
            None if is_video => "has no picture; play it with <audio>",
            _ if !is_video && info.audio.is_none() => "has no sound",
            Some(video) if is_video && ["smpte2084", "arib-std-b67"].contains(&video.transfer.as_str()) => {
                "is HDR, which would look washed out; convert it to SDR"
            }
            _ => match info.duration.filter(|&length| length > 0.0) {
                Some(length) => return Ok(length),
                None => "has no length; show a picture with <img>",
            },
        };
        Err(Code::MediaUnreadable.with(format!("{path} {problem}")))
    }

    /// The content type and bytes of the last source frame at or before `at`.
    pub fn still(&mut self, clip: u32, path: &str, at: f64, rate: f64) -> Result<(&'static str, Vec<u8>)> {
        let length = self.length(path, true)?;
        let video = self.info(path)?.video.clone().expect("a video's length was just given");
        let step = rate / self.film.composition.rate.per_second();
        let source = (path.to_owned(), rate);
        let continued = self.decoders.remove(&clip).filter(|decoder| decoder.source == source).and_then(|decoder| {
            let ahead = (at - decoder.from) / step - f64::from(decoder.taken);
            let is_on_grid = (ahead - ahead.round()).abs() < 1e-4;
            (is_on_grid && (0.0..=MAX_SKIP).contains(&ahead.round())).then_some((decoder, ahead.round() as u32))
        });
        let (mut decoder, skipped) = match continued {
            Some(found) => found,
            None if self.decoders.len() >= MAX_DECODERS => {
                return Err(Code::RenderFailed.with(format!("a frame shows more than {MAX_DECODERS} videos")));
            }
            None => {
                let process = self.decode(path, &video, at.min(length), rate)?;
                (Decoder { process, source, from: at, taken: 0, is_in_use: true }, 0)
            }
        };
        for _ in 0..skipped {
            decoder.next()?;
        }
        let still = decoder.next()?;
        self.decoders.insert(clip, decoder);
        Ok((if video.has_alpha { "image/png" } else { "image/jpeg" }, still))
    }

    /// Stops the decoders that this frame did not use, so memory does not grow with the number of cuts.
    pub fn end_frame(&mut self) {
        self.decoders.retain(|_, decoder| std::mem::take(&mut decoder.is_in_use));
    }

    fn decode(&self, path: &str, video: &Video, at: f64, rate: f64) -> Result<Ffmpeg<'a>> {
        let mut command = ffmpeg::command(self.run, Program::Ffmpeg)?;
        // FFmpeg's own VP8 and VP9 decoders drop alpha.
        match video.codec.as_str() {
            "vp8" if video.has_alpha => command.args(["-c:v", "libvpx"]),
            "vp9" if video.has_alpha => command.args(["-c:v", "libvpx-vp9"]),
            _ => &mut command,
        };
        // An accurate seek would drop the frame that is still showing at `at`; the fps filter picks it instead.
        command.args(["-copyts", "-start_at_zero", "-noaccurate_seek"]);
        if at > 0.25 {
            command.args(["-ss", &format!("{:.6}", at - 0.25)]);
        }
        ffmpeg::add_input(&mut command, &open_media(self.film, path)?)?;
        // Players take untagged HD footage for BT.709, where FFmpeg would take it for BT.601.
        let is_untagged_hd = video.matrix == "unknown" && video.width.min(video.height) > 576;
        let matrix = if is_untagged_hd { "bt709" } else { "auto" };
        let (colour, codec) = if video.has_alpha {
            (",format=rgba", ["-c:v", "png", "-compression_level", "1"])
        } else {
            (":out_color_matrix=bt601:out_range=pc,format=yuvj420p", ["-c:v", "mjpeg", "-q:v", "1"])
        };
        let filter = format!(
            "tpad=stop=-1:stop_mode=clone,settb=AVTB,setpts=(PTS-{:.0})/{rate},fps={}:start_time=0:round=up,scale={}:{}:flags=bicubic+accurate_rnd+full_chroma_int:in_color_matrix={matrix}{colour},setsar=1",
            (at + SLACK) * 1e6,
            self.film.composition.rate,
            video.width,
            video.height,
        );
        command.args(["-map", "0:V:0", "-vf", &filter]).args(codec);
        command.args(["-qmin", "1", "-huffman", "default", "-threads", "1", "-f", "mpjpeg", "pipe:1"]);
        Ffmpeg::start(self.run, command, Code::MediaUnreadable, format!("decoding {path}"))
    }
}

impl Decoder<'_> {
    /// Reads one part of the multipart stream.
    fn next(&mut self) -> Result<Vec<u8>> {
        while let Some(line) = self.process.line()? {
            if let Some(length) = line.strip_prefix("Content-length: ").and_then(|length| length.parse().ok()) {
                self.process.line()?;
                self.taken += 1;
                self.is_in_use = true;
                return self.process.read(length);
            }
        }
        self.process.finish()?;
        Err(self.process.failure("it gave no frame"))
    }
}
