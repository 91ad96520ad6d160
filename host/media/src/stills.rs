//! [`StillDecoder`]: footage as one picture for each of a film's frames: files that a browser can show, or planes.

use crate::density::stating_size;
use crate::filters::Corrections;
use crate::probe::landing;
use crate::{Ffmpeg, MediaInfo, Process};
use motionbox_files::OpenFile;
use motionbox_model::{Code, Error, FrameRate, Result};

const AS_JPEG: [&str; 12] =
    ["-c:v", "mjpeg", "-q:v", "1", "-qmin", "1", "-huffman", "default", "-strict", "unofficial", "-f", "mpjpeg"];
const AS_PNG: [&str; 6] = ["-c:v", "png", "-compression_level", "1", "-f", "image2pipe"];

/// From limited-range BT.709 to a JPEG's full-range BT.601.
const TO_JPEG: &str = "colorspace=iall=bt709:irange=tv:all=bt709:space=bt470bg:range=pc:fast=1";

/// Which of a file's frames are wanted.
#[derive(Debug, Clone, Copy)]
pub struct Playback {
    /// In the file's seconds.
    pub from: f64,
    pub speed: f64,
    pub rate: FrameRate,
    /// A frame this much after a wanted time, in seconds, still counts as being at it.
    pub slack: f64,
    /// If not, all that comes before is decoded too.
    pub may_seek: bool,
    pub form: Form,
}

/// What each picture is given as.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Of this even size, in limited-range BT.709 4:2:0.
    Planes(u32, u32),
    File,
    /// A file with only so many pixels, which a browser still lays out at the video's size. The video has no alpha.
    SmallFile(u32, u32),
}

pub struct StillDecoder<'a> {
    process: Process<'a>,
    has_alpha: bool,
    form: Form,
    /// The video's.
    size: (u32, u32),
}

impl<'a> StillDecoder<'a> {
    /// The file has a picture.
    pub fn start(
        ffmpeg: &'a Ffmpeg,
        file: &OpenFile,
        name: &str,
        info: &MediaInfo,
        playback: Playback,
    ) -> Result<Self> {
        let (Playback { from, speed, rate, slack, may_seek, form }, video) =
            (playback, info.video.as_ref().expect("it has a picture"));
        let at = from.min(info.duration.unwrap_or(from));
        let mut command = ffmpeg.command()?;
        video.add_decoder(&mut command);
        // An accurate seek would drop the frame that is still showing at `at`; the fps filter picks it instead.
        command.arg("-noaccurate_seek");
        // A broadcast stream has no index, so a seek lands between key frames, and what comes first may not decode.
        let is_stream = ["mpegts", "mpeg"].contains(&info.container.as_str());
        let mut lead = if !may_seek {
            f64::INFINITY
        } else if is_stream {
            20.0
        } else {
            0.25
        };
        let wanted = video.origin + at;
        while video.seeks_late && at > lead && landing(ffmpeg, file, name, video, wanted - lead)? > wanted {
            lead *= 8.0;
        }
        if at > lead {
            command.args(["-ss", &format!("{:.6}", at - lead)]).args(is_stream.then_some("-noxerror"));
        }
        command.add_input(file)?;
        let Corrections { fields, picture, matrix } = video.corrections(ffmpeg, &mut command)?;
        // swscale changes a matrix by way of RGB, which takes longer than all the rest. Most footage need not.
        let is_plain = (video.is_untagged_hd() || video.matrix == "bt709")
            && ["yuv420p", "yuv420p10le"].contains(&video.pixel_format.as_str())
            && (video.range != "pc" && video.colours().is_none() && (video.width | video.height).is_multiple_of(2));
        // A smaller file keeps the colour samples that the video had to spare.
        let ((width, height), sampling) = match form {
            Form::Planes(width, height) | Form::SmallFile(width, height) => ((width, height), "444"),
            Form::File => ((video.width, video.height), "420"),
        };
        let is_planar = matches!(form, Form::Planes(..));
        let (colour, output) = match (video.has_alpha, is_plain) {
            _ if is_planar => (":out_color_matrix=bt709:out_range=tv,format=yuv420p".to_owned(), &[][..]),
            (true, _) => (",format=rgba".to_owned(), &AS_PNG[..]),
            (_, true) => (format!(":out_color_matrix=bt709,format=yuv{sampling}p,{TO_JPEG}"), &AS_JPEG[..]),
            _ => (format!(":out_color_matrix=bt601:out_range=pc,format=yuvj{sampling}p"), &AS_JPEG[..]),
        };
        let method = if width < video.width { "area" } else { "bicubic" };
        // Correcting its colours takes far longer than shrinking it.
        let shrink = format!("scale={width}:{height}:flags=area+accurate_rnd,");
        let shrink = if width < video.width && video.colours().is_some() { &shrink } else { "" };
        let filter = format!(
            "{fields}tpad=stop=-1:stop_mode=clone,settb=AVTB,setpts=(PTS-({:.0}))/{speed},fps={rate}:start_time=0:round=up,{shrink}{picture}scale={width}:{height}:flags={method}+accurate_rnd+full_chroma_int:in_color_matrix={matrix}{colour},setsar=1",
            (wanted + slack) * 1e6,
        );
        command.args(["-map", &video.stream, "-vf", &filter, "-threads", "1"]).args(output);
        if is_planar {
            command.give_frames()?;
        } else {
            command.arg("pipe:1");
        }
        let process = command.start(Code::MediaUnreadable, format!("decoding {name}"))?;
        Ok(Self { process, has_alpha: video.has_alpha, form, size: (video.width, video.height) })
    }

    /// Reads the next one's planes.
    pub fn fill(&mut self, planes: &mut [u8]) -> Result<()> {
        if self.process.fill(planes)? { Ok(()) } else { Err(self.ended()) }
    }

    fn ended(&mut self) -> Error {
        self.process.finish().err().unwrap_or_else(|| self.process.failure("it gave no frame"))
    }

    /// The content type and the bytes of the next one.
    pub fn read(&mut self) -> Result<(&'static str, Vec<u8>)> {
        let still = (if self.has_alpha { read_png(&mut self.process)? } else { self.read_jpeg()? })
            .ok_or_else(|| self.ended())?;
        Ok(match self.form {
            _ if self.has_alpha => ("image/png", still),
            Form::SmallFile(width, height) => ("image/jpeg", stating_size(still, (width, height), self.size)),
            _ => ("image/jpeg", still),
        })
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
}

/// A signature, and then chunks up to the last. Each has its data's length, its type, the data and a checksum.
pub(crate) fn read_png(process: &mut Process<'_>) -> Result<Option<Vec<u8>>> {
    let mut file = process.read(8)?;
    while let [a, b, c, d, ref kind @ ..] = process.read(8)?[..] {
        let rest = process.read(u32::from_be_bytes([a, b, c, d]) as usize + 4)?;
        file.extend([a, b, c, d].iter().chain(kind).chain(&rest));
        if kind == b"IEND" {
            return Ok(Some(file));
        }
    }
    Ok(None)
}
