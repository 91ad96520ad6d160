//! The flags of `motionbox render`.

use crate::args::{ClusterArgs, FilmArgs};
use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use motionbox_engine::Options;
use motionbox_jobs::Sides;
use motionbox_model::{Format, FrameRate, Quality, Size, Sound, SubtitleFormat};
use std::path::{Path, PathBuf};

/// The plan has settled these.
const PLANNED: [&str; 20] = [
    "blur",
    "size",
    "scale",
    "max_mb",
    "rows",
    "kubernetes",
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
];

#[derive(Debug, Args)]
pub struct RenderArgs {
    /// The .mp4, .webm, .gif or .mov to write, or a folder or .zip for --format png. An existing file is replaced only by a
    /// verified one. For rows and sizes it is a pattern, with {row}, {size} or any {column}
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
    /// Lay the film out at another size, such as 1080x1920. Several give a video each
    #[arg(long, value_name = "WxH", value_delimiter = ',', visible_alias = "sizes")]
    pub size: Vec<Size>,
    /// Draw the same layout with N times the pixels each way
    #[arg(long, value_name = "N")]
    pub scale: Option<u32>,
    /// A video for each row of this CSV or JSON file, whose columns are the film's variables
    #[arg(long, value_name = "FILE")]
    pub rows: Option<PathBuf>,
    /// Keep an MP4 or a WebM within so many millions of bytes
    #[arg(long, value_name = "MB")]
    pub max_mb: Option<f64>,
    /// Also write one frame to this .jpg or .png file. With only jpg or png, it goes beside the video
    #[arg(long, value_name = "FILE")]
    pub poster: Option<PathBuf>,
    /// The time of that frame, and of those on a batch's contact sheet [default: the middle]
    #[arg(long, value_name = "SECONDS")]
    pub poster_at: Option<f64>,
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
    /// Also write the captions to this .srt or .vtt file. With only srt or vtt, it goes beside the video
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
    /// Blur what moves, from so many pictures of each frame [default: 16]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "16")]
    pub blur: Option<u32>,
    /// Write a plan to this folder, print its number of segments, and render nothing
    #[arg(long, value_name = "DIR")]
    pub plan: Option<PathBuf>,
    /// Also write it as a Kubernetes Job whose pods run this image, with a Containerfile
    #[arg(long, value_name = "IMAGE", requires = "plan")]
    pub kubernetes: Option<String>,
    /// Render this segment of the plan, counted from 0
    #[arg(long, value_name = "N", requires = "plan", conflicts_with_all = PLANNED, conflicts_with_all = ["join", "out"])]
    pub segment: Option<usize>,
    /// Join the plan's segments into a verified video
    #[arg(long, requires = "plan", conflicts_with_all = PLANNED)]
    pub join: bool,
    #[command(flatten)]
    pub cluster: ClusterArgs,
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
            size: self.size.first().copied().filter(|_| !self.is_batch()),
            scale: self.scale,
            blur: self.blur,
            max_mb: self.max_mb,
            poster_at: self.poster_at,
            workers,
            browser_footage: self.browser_footage,
        })
    }

    pub fn is_batch(&self) -> bool {
        self.rows.is_some() || self.size.len() > 1
    }

    /// With the absolute path of each, unless it goes beside the video.
    pub fn sides(&self) -> Result<(Sides, Vec<Option<PathBuf>>)> {
        let poster = self
            .poster
            .as_deref()
            .map(|path| side(path, &["jpg", "jpeg", "png"]))
            .map(|found| found.context("--poster must name a .jpg or a .png file"));
        let captions = self
            .captions
            .as_deref()
            .map(|path| side(path, &["srt", "vtt"]))
            .map(|found| found.context("--captions must name an .srt or a .vtt file"));
        let ((poster, poster_path), (captions, captions_path)) =
            (poster.transpose()?.unzip(), captions.transpose()?.unzip());
        let captions =
            captions.map(|extension| if extension == "srt" { SubtitleFormat::Srt } else { SubtitleFormat::Vtt });
        Ok((Sides { poster, captions }, poster_path.into_iter().chain(captions_path).collect()))
    }

    pub fn format(&self) -> Result<Format> {
        let format = self.format_of_out(self.format)?;
        ensure!(self.format.is_none_or(|asked| asked == format), "--format and the extension of --out disagree");
        Ok(format)
    }

    /// With no extension to tell, it is a folder if PNGs are wanted.
    pub fn format_of_out(&self, wanted: Option<Format>) -> Result<Format> {
        let Some(out) = &self.out else {
            return Ok(wanted.unwrap_or(if self.transparent { Format::Mov } else { Format::Mp4 }));
        };
        let (text, is_folder) = (out.to_string_lossy(), wanted == Some(Format::Png));
        let format = Format::of_name(&text).filter(|_| !out.is_dir()).or(is_folder.then_some(Format::Png));
        format.with_context(|| {
            format!(
                "--out must name an .mp4, .webm, .gif or .mov file, or with --format png a folder, and {text} does not"
            )
        })
    }
}

/// Its extension, if that is one of these, and its absolute path unless it is only that.
fn side(path: &Path, extensions: &[&str]) -> Option<(String, Option<PathBuf>)> {
    let extension = path.extension().unwrap_or(path.as_os_str()).to_str()?.to_ascii_lowercase();
    let whole = std::path::absolute(path).ok().filter(|_| path.extension().is_some());
    (extensions.contains(&&*extension) && !whole.as_deref().is_some_and(Path::is_dir)).then_some((extension, whole))
}
