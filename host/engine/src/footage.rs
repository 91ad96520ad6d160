//! [`Footage`]: the stills of a film's videos, each clip decoded once and streamed.

use crate::ffmpeg::{self, Ffmpeg};
use crate::probe::landing;
use crate::remote::unavailable;
use crate::sound::{SAMPLE_RATE, Samples, Speed};
use crate::tone_map::Colours;
use crate::{Code, Film, MediaInfo, Program, Result, Run, Video, made, probe};
use motionbox_child::Scratch;
use motionbox_files::OpenFile;
use motionbox_film::{Dialect, file_path};
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Arc, PoisonError};

/// Up to this many frames ahead, decoding on is cheaper than seeking.
const MAX_SKIP: f64 = 45.0;
/// The most videos that one frame may show.
const MAX_DECODERS: usize = 64;
/// A source frame this much after the wanted time, in seconds, still counts as being at it. WebM rounds times to
/// milliseconds, and with less slack a third of its frames would come one frame late.
const SLACK: f64 = 0.000_51;
const OM_SLACK: f64 = 0.001;
const TONE_TABLE: &str = "tones.cube";

const AS_JPEG: [&str; 12] =
    ["-c:v", "mjpeg", "-q:v", "1", "-qmin", "1", "-huffman", "default", "-strict", "unofficial", "-f", "mpjpeg"];
const AS_PNG: [&str; 6] = ["-c:v", "png", "-compression_level", "1", "-f", "image2pipe"];

/// From limited-range BT.709 to a JPEG's full-range BT.601. It ends a `scale` filter.
const TO_JPEG: &str =
    ":out_color_matrix=bt709,format=yuv420p,colorspace=iall=bt709:irange=tv:all=bt709:space=bt470bg:range=pc:fast=1";

pub(crate) struct Footage<'a> {
    run: &'a Run,
    film: &'a Film<'a>,
    probed: HashMap<String, MediaInfo>,
    decoders: HashMap<u32, Decoder<'a>>,
    tone_tables: HashMap<Colours, Scratch>,
    pub notices: BTreeSet<String>,
    /// Whether a still was given since this was last cleared.
    pub has_given_stills: bool,
}

/// Gives one still for each film frame, from a source time on.
struct Decoder<'a> {
    process: Ffmpeg<'a>,
    source: (String, f64),
    has_alpha: bool,
    from: f64,
    taken: u32,
    is_in_use: bool,
}

/// What errors call the file at a URL.
pub(crate) fn media_name(url: &str) -> String {
    if made::name_in(url).is_some() {
        return "a file that a script made".to_owned();
    }
    file_path(url).unwrap_or_else(|| url.chars().take(200).collect())
}

pub(crate) fn open_media(run: &Run, film: &Film<'_>, url: &str) -> Result<OpenFile> {
    if let Some(name) = made::name_in(url) {
        return made::open(run, &name);
    }
    let Some(path) = file_path(url) else {
        let remote = url.to_owned();
        let found = run.fetch(move |packages| packages.file(&remote))?.map_err(|cause| unavailable(url, &cause))?;
        return Ok(OpenFile::at(&found)?);
    };
    let missing = |error| Code::MediaUnreadable.with(format!("the film plays {path}, but has no such file ({error})"));
    film.files.find(&path).map_err(missing)
}

/// Probes each file once in a run.
pub(crate) fn media_info(run: &Run, film: &Film<'_>, url: &str) -> Result<MediaInfo> {
    let known = &run.learnt().media;
    let cell = Arc::clone(known.lock().unwrap_or_else(PoisonError::into_inner).entry(url.to_owned()).or_default());
    cell.get_or_init(|| probe(run, &open_media(run, film, url)?, &media_name(url))).clone()
}

impl<'a> Footage<'a> {
    pub fn new(run: &'a Run, film: &'a Film<'a>) -> Self {
        Self {
            run,
            film,
            probed: HashMap::new(),
            decoders: HashMap::new(),
            tone_tables: HashMap::new(),
            notices: BTreeSet::new(),
            has_given_stills: false,
        }
    }

    /// What a video or an audio element plays. It has a length, and a picture if it is a video.
    pub fn info(&mut self, url: &str, is_video: bool) -> Result<&MediaInfo> {
        let name = media_name(url);
        if !self.probed.contains_key(url) {
            self.probed.insert(url.to_owned(), media_info(self.run, self.film, url)?);
        }
        let info = &self.probed[url];
        let problem = match &info.video {
            None if is_video => "has no picture; play it with <audio>",
            _ if !is_video && info.audio.is_none() => "has no sound",
            _ if info.duration.is_some_and(|length| length > 0.0) => return Ok(info),
            _ => "has no length; show a picture with <img>",
        };
        Err(Code::MediaUnreadable.with(format!("{name} {problem}")))
    }

    /// The content type and bytes of the last source frame at or before `at`.
    pub fn still(&mut self, clip: u32, url: &str, at: f64, rate: f64) -> Result<(&'static str, Vec<u8>)> {
        let info = self.info(url, true)?.clone();
        let video = info.video.as_ref().expect("it was asked for as a video");
        if video.is_hdr() {
            self.notices.insert(format!("{} is HDR, and was tone-mapped to SDR.", media_name(url)));
        }
        let step = rate / self.film.composition.rate.per_second();
        let source = (url.to_owned(), rate);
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
                let process = self.decode(url, &info, video, at, rate)?;
                (Decoder { process, source, has_alpha: video.has_alpha, from: at, taken: 0, is_in_use: true }, 0)
            }
        };
        for _ in 0..skipped {
            decoder.next()?;
        }
        let still = decoder.next()?;
        self.decoders.insert(clip, decoder);
        self.has_given_stills = true;
        Ok((if video.has_alpha { "image/png" } else { "image/jpeg" }, still))
    }

    /// So many seconds of a file's sound, as pairs of little-endian floats. A file without sound gives none.
    pub fn samples(&self, url: &str, from: f64, speed: Speed, seconds: f64) -> Result<Vec<u8>> {
        let Some(audio) = media_info(self.run, self.film, url)?.audio else { return Ok(Vec::new()) };
        let file = open_media(self.run, self.film, url)?;
        let mut decoder = Samples::decode(self.run, &file, &media_name(url), &audio, from, speed)?;
        let samples = decoder.read((seconds * SAMPLE_RATE as f64).round() as usize)?;
        Ok(samples.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect())
    }

    pub fn has_video(&self) -> bool {
        self.probed.values().any(|info| info.video.is_some())
    }

    /// Stops the decoders that this frame did not use, so memory does not grow with the number of cuts.
    pub fn end_frame(&mut self) {
        self.decoders.retain(|_, decoder| std::mem::take(&mut decoder.is_in_use));
    }

    fn decode(&mut self, url: &str, info: &MediaInfo, video: &Video, at: f64, rate: f64) -> Result<Ffmpeg<'a>> {
        let at = at.min(info.duration.unwrap_or(at));
        let mut command = ffmpeg::command(self.run, Program::Ffmpeg)?;
        // An accurate seek would drop the frame that is still showing at `at`; the fps filter picks it instead.
        command.args(video.alpha_decoder()).args(["-copyts", "-noaccurate_seek"]);
        // A recorded call changes its size as it goes. New filters at each change would lose frames.
        if ["vp8", "vp9"].contains(&video.codec.as_str()) {
            command.args(["-reinit_filter", "0"]);
        }
        let file = open_media(self.run, self.film, url)?;
        // A broadcast stream has no index, so a seek lands between key frames, and what comes first may not decode.
        let is_stream = ["mpegts", "mpeg"].contains(&info.container.as_str());
        let mut lead: f64 = if is_stream { 20.0 } else { 0.25 };
        let wanted = video.origin + at;
        while video.seeks_late
            && at > lead
            && landing(self.run, &file, &media_name(url), video, wanted - lead)? > wanted
        {
            lead *= 8.0;
        }
        if at > lead {
            command.args(["-ss", &format!("{:.6}", at - lead)]).args(is_stream.then_some("-noxerror"));
        }
        command.add_input(&file)?;
        // Players take untagged HD footage for BT.709, where FFmpeg would take it for BT.601.
        let is_untagged_hd = video.matrix == "unknown" && video.width.min(video.height) > 576;
        let matrix = if is_untagged_hd { "bt709" } else { "auto" };
        let fields = if video.is_interlaced { "yadif=deint=interlaced," } else { "" };
        let tones = match video.colours() {
            Some(colours) => {
                command.current_dir(self.tone_table(colours)?);
                let matrix = if video.matrix == "unknown" && colours.is_bt2020() { "bt2020" } else { matrix };
                let pixels = if video.has_alpha { "gbrap16le" } else { "gbrp16le" };
                format!(
                    "scale=flags=accurate_rnd+full_chroma_int:in_color_matrix={matrix},format={pixels},lut3d={TONE_TABLE},"
                )
            }
            None => String::new(),
        };
        let slack = if self.film.composition.dialect == Dialect::Om { OM_SLACK } else { SLACK };
        // swscale changes a matrix by way of RGB, which takes longer than all the rest. Most footage need not.
        let is_plain = (is_untagged_hd || video.matrix == "bt709")
            && ["yuv420p", "yuv420p10le"].contains(&video.pixel_format.as_str())
            && (video.range != "pc" && video.colours().is_none() && (video.width | video.height).is_multiple_of(2));
        let (colour, output) = match (video.has_alpha, is_plain) {
            (true, _) => (",format=rgba", &AS_PNG[..]),
            (_, true) => (TO_JPEG, &AS_JPEG[..]),
            _ => (":out_color_matrix=bt601:out_range=pc,format=yuvj420p", &AS_JPEG[..]),
        };
        let filter = format!(
            "{fields}tpad=stop=-1:stop_mode=clone,settb=AVTB,setpts=(PTS-({:.0}))/{rate},fps={}:start_time=0:round=up,{tones}scale={}:{}:flags=bicubic+accurate_rnd+full_chroma_int:in_color_matrix={matrix}{colour},setsar=1",
            (wanted + slack) * 1e6,
            self.film.composition.rate,
            video.width,
            video.height,
        );
        command.args(["-map", &video.stream, "-vf", &filter, "-threads", "1"]).args(output).arg("pipe:1");
        Ffmpeg::start(self.run, command, Code::MediaUnreadable, format!("decoding {}", media_name(url)))
    }

    /// A folder that holds the table for such footage.
    fn tone_table(&mut self, colours: Colours) -> Result<&Path> {
        if let Entry::Vacant(entry) = self.tone_tables.entry(colours) {
            let folder = Scratch::new()?;
            std::fs::write(folder.path().join(TONE_TABLE), colours.table())?;
            entry.insert(folder);
        }
        Ok(self.tone_tables[&colours].path())
    }
}

impl Decoder<'_> {
    fn next(&mut self) -> Result<Vec<u8>> {
        let Some(still) = (if self.has_alpha { self.read_png()? } else { self.read_jpeg()? }) else {
            self.process.finish()?;
            return Err(self.process.failure("it gave no frame"));
        };
        self.taken += 1;
        self.is_in_use = true;
        Ok(still)
    }

    /// One part of a multipart stream.
    fn read_jpeg(&mut self) -> Result<Option<Vec<u8>>> {
        while let Some(line) = self.process.line()? {
            if let Some(length) = line.strip_prefix("Content-length: ").and_then(|length| length.parse().ok()) {
                self.process.line()?;
                return self.process.read(length).map(Some);
            }
        }
        Ok(None)
    }

    /// A signature, and then chunks up to the last. Each has its data's length, its type, the data and a checksum.
    fn read_png(&mut self) -> Result<Option<Vec<u8>>> {
        let mut file = self.process.read(8)?;
        while let [a, b, c, d, ref kind @ ..] = self.process.read(8)?[..] {
            let rest = self.process.read(u32::from_be_bytes([a, b, c, d]) as usize + 4)?;
            file.extend([a, b, c, d].iter().chain(kind).chain(&rest));
            if kind == b"IEND" {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }
}
