//! The flags of `motionbox render`.

use crate::args::FilmArgs;
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum, value_parser};
use motionbox_engine::Options;
use motionbox_files::Folder;
use motionbox_model::{Format, FrameRate, Quality, Sound, SubtitleFormat};
use std::path::PathBuf;

/// The plan has settled these.
const PLANNED: [&str; 15] = [
    "browser_footage",
    "loudness",
    "format",
    "transparent",
    "opaque",
    "from",
    "to",
    "fps",
    "quality",
    "audio",
    "silent",
    "entry",
    "variables",
    "variables_file",
    "segment_seconds",
];

#[derive(Debug, Args)]
pub struct RenderArgs {
    /// The .mp4, .webm, .gif or .mov to write. An existing file is replaced only by a verified one
    /// [default: out/NAME-vN.mp4 in the film's folder]
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// [default: by the extension of --out]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// Clear the background of html and body in a WebM or MOV [default: alpha only where the film paints nothing]
    #[arg(long)]
    pub transparent: bool,
    /// Give a WebM or MOV no alpha
    #[arg(long, conflicts_with = "transparent")]
    pub opaque: bool,
    /// Begin at this time of the film
    #[arg(long, value_name = "SECONDS")]
    pub from: Option<f64>,
    /// End just before this time
    #[arg(long, value_name = "SECONDS")]
    pub to: Option<f64>,
    /// Frames per second, such as 60 or 30000/1001 [default: the root's data-fps, else 30]
    #[arg(long, value_name = "N")]
    pub fps: Option<FrameRate>,
    /// How many browsers run at once [default: by the machine and the film]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=64))]
    pub workers: Option<u32>,
    #[arg(long, value_enum, default_value = "standard")]
    pub quality: Quality,
    #[arg(long, value_enum, default_value = "optional")]
    pub audio: Sound,
    /// Bring the mix to this level, such as -14, with true peaks under -1 dBTP [default: the root's data-loudness]
    #[arg(long, value_name = "LUFS", allow_negative_numbers = true)]
    pub loudness: Option<f64>,
    /// Also write the captions to this .srt or .vtt file
    #[arg(long, value_name = "FILE")]
    pub captions: Option<PathBuf>,
    /// Reuse nothing of earlier exports, and keep nothing
    #[arg(long)]
    pub no_cache: bool,
    /// Have the browser draw all footage, even a plain rectangle. It is slower
    #[arg(long)]
    pub browser_footage: bool,
    /// Print progress as lines
    #[arg(long)]
    pub verbose: bool,
    /// The same as --audio silent
    #[arg(long, conflicts_with = "audio")]
    pub silent: bool,
    #[arg(long, hide = true, num_args = 0..=1)]
    pub blur: Option<Option<u32>>,
    /// Write a plan to this folder, print its number of segments, and render nothing
    #[arg(long, value_name = "DIR")]
    pub plan: Option<PathBuf>,
    /// The longest segment of a new plan
    #[arg(long, value_name = "N", requires = "plan", default_value_t = 10, value_parser = value_parser!(u32).range(1..=7200))]
    pub segment_seconds: u32,
    /// Render this segment of the plan, counted from 0
    #[arg(long, value_name = "N", requires = "plan", conflicts_with_all = PLANNED, conflicts_with_all = ["join", "out"])]
    pub segment: Option<usize>,
    /// Join the plan's segments into a verified video
    #[arg(long, requires = "plan", conflicts_with_all = PLANNED)]
    pub join: bool,
    #[command(flatten)]
    pub film: FilmArgs,
}

impl RenderArgs {
    pub fn options(&self) -> Result<Options> {
        let transparent = (self.transparent || self.opaque).then_some(self.transparent);
        let sound = if self.silent { Sound::Silent } else { self.audio };
        let (quality, rate, start, end, workers) = (self.quality, self.fps, self.from, self.to, self.workers);
        Ok(Options {
            format: self.format()?,
            quality,
            sound,
            loudness: self.loudness,
            rate,
            transparent,
            start,
            end,
            workers,
            browser_footage: self.browser_footage,
        })
    }

    /// The folder, the name and the format of the subtitle file.
    pub fn captions(&self) -> Result<Option<(Folder, String, SubtitleFormat)>> {
        let Some(path) = self.captions.as_ref().map(std::path::absolute).transpose()? else { return Ok(None) };
        let is_named =
            |format: &SubtitleFormat| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(format.extension()));
        let format = [SubtitleFormat::Srt, SubtitleFormat::Vtt].into_iter().find(is_named).filter(|_| !path.is_dir());
        let found = format.zip(path.parent().zip(path.file_name().and_then(|name| name.to_str())));
        let (format, (folder, name)) = found.context("--captions must name an .srt or a .vtt file")?;
        Ok(Some((Folder::create(folder)?, name.to_owned(), format)))
    }

    pub fn format(&self) -> Result<Format> {
        let Some(out) = &self.out else {
            return Ok(self.format.unwrap_or(if self.transparent { Format::Mov } else { Format::Mp4 }));
        };
        let named = out.extension().and_then(|extension| Format::from_str(extension.to_str()?, true).ok());
        let format = named.filter(|_| !out.is_dir());
        let format = format.with_context(|| {
            format!("--out must name an .mp4, .webm, .gif or .mov file, and {} does not", out.display())
        })?;
        ensure!(self.format.is_none_or(|asked| asked == format), "--format and the extension of --out disagree");
        Ok(format)
    }
}
