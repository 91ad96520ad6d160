//! `motionbox render`.

use super::render_steps::StepArgs;
use crate::cli::FilmArgs;
use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum, value_parser};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use motionbox_engine::{Expected, Format, Options, Progress, Quality, Rendered, Run, Sound};
use motionbox_files::{Files, Folder, Sharing};
use motionbox_film::FrameRate;
use motionbox_project::{Host, Native, next_output, timestamp};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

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
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=16))]
    pub workers: Option<u32>,
    #[arg(long, value_enum, default_value = "standard")]
    pub quality: Quality,
    #[arg(long, value_enum, default_value = "optional")]
    pub audio: Sound,
    /// Reuse nothing of earlier exports, and keep nothing
    #[arg(long)]
    pub no_cache: bool,
    /// Print progress as lines
    #[arg(long)]
    pub verbose: bool,
    /// The same as --audio silent
    #[arg(long, conflicts_with = "audio")]
    pub silent: bool,
    #[arg(long, hide = true, num_args = 0..=1)]
    pub blur: Option<Option<u32>>,
    #[command(flatten)]
    pub steps: StepArgs,
    #[command(flatten)]
    pub film: FilmArgs,
}

impl RenderArgs {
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

/// Saves a video under the next free name in `out/`, and logs it where om does.
fn save_numbered(rendered: &Rendered, film: &Folder, began: Instant) -> Result<PathBuf> {
    film.make_folder(".om")?;
    let _naming = film.lock(".om/renders.lock", Sharing::Exclusive, Duration::from_secs(600))?;
    let Expected { format, rate, .. } = rendered.expected;
    let out = next_output(film, format.extension())?;
    film.make_folder("out")?;
    rendered.save(&film.folder("out")?, &out.file_name().unwrap_or_default().to_string_lossy())?;
    let line = json!({
        "at": timestamp(Native::now()), "out": out, "fps": rate.per_second(), "format": format.extension(),
        "engine": "motionbox", "seconds": began.elapsed().as_secs_f32(),
    });
    film.append(".om/renders.jsonl", format!("{line}\n").as_bytes())?;
    Ok(out)
}

/// Where a video goes. A place that cannot be written is known before the work begins.
pub struct Output(Option<(Folder, String, PathBuf)>, Instant);

impl Output {
    pub fn at(out: Option<&Path>, film: &Folder) -> Result<Self> {
        let target = out.map(|out| {
            let out = std::path::absolute(out)?;
            let name = out.file_name().and_then(|name| name.to_str()).context("--out is not Unicode")?.to_owned();
            anyhow::Ok((Folder::create(out.parent().context("--out has no folder")?)?, name, out))
        });
        let target = target.transpose()?;
        let trial = format!(".{}.partial", Native::new_id());
        let try_in = |folder: &Folder| folder.write(&trial, b"\n").and_then(|()| folder.remove(&trial));
        let tried = match &target {
            Some((folder, name, _)) => folder.stat(name).and_then(|_| try_in(folder)),
            None => [".om", "out"].iter().try_for_each(|name| try_in(&film.folder(name).unwrap_or(film.clone()))),
        };
        tried.context("the video cannot be saved there; give --out another place")?;
        Ok(Self(target, Instant::now()))
    }

    /// Saves the video, and prints its notes and its path.
    pub fn deliver(self, rendered: &Rendered, film: &Folder, verbose: bool) -> Result<()> {
        let out = match self.0 {
            Some((folder, name, out)) => rendered.save(&folder, &name).map(|_| out)?,
            None => save_numbered(rendered, film, self.1)?,
        };
        if verbose {
            eprintln!("reused   {} frames", rendered.frames_reused);
            eprintln!("done     {} frames in {:.1}s", rendered.expected.frames, self.1.elapsed().as_secs_f32());
        }
        for notice in rendered.notices.iter().cloned().chain(rendered.findings.iter().map(ToString::to_string)) {
            eprintln!("note: {notice}");
        }
        Ok(super::say(out.display())?)
    }
}

pub fn render(args: &RenderArgs) -> Result<()> {
    ensure!(args.blur.is_none(), "--blur is not supported: motionbox has no motion blur");
    let run = Run::new(&args.film.engine.settings()?)?;
    if args.steps.follows_plan() {
        return args.steps.follow(&run, args);
    }
    let (format, files) = (args.format()?, Folder::at(&args.film.dir)?);
    let film = args.film.read(&files)?;
    let transparent = (args.transparent || args.opaque).then_some(args.transparent);
    let sound = if args.silent { Sound::Silent } else { args.audio };
    let (quality, start, end, workers) = (args.quality, args.from, args.to, args.workers);
    let reuse_as = (!args.no_cache).then(|| files.location());
    let options = Options { format, quality, sound, rate: args.fps, transparent, start, end, workers, reuse_as };
    if args.steps.plan.is_some() {
        return args.steps.write(&run, &film, &files, &options);
    }
    let output = Output::at(args.out.as_deref(), &files)?;
    let rendered = with_progress(args.verbose, |report| motionbox_engine::render(&run, &film, &options, report))?;
    output.deliver(&rendered, &files, args.verbose)
}

/// Shows a bar on a terminal, and lines if `verbose`.
pub fn with_progress<T>(
    verbose: bool,
    work: impl FnOnce(&(dyn Fn(Progress) + Sync)) -> motionbox_engine::Result<T>,
) -> Result<T> {
    let began = Instant::now();
    let style = ProgressStyle::with_template("{msg:10} {wide_bar} {pos}/{len} frames, {elapsed}")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let last_line = AtomicU64::new(0);
    let report = |Progress { stage, frames_done, expected }| {
        expected.inspect(|expected| bar.set_length(expected.frames.into()));
        bar.set_position(bar.position().max(frames_done.into()));
        bar.set_message(stage.name());
        let (Some(expected), seconds) = (expected.filter(|_| verbose), began.elapsed().as_secs()) else { return };
        let last = last_line.fetch_max(seconds / 2 + 1, Ordering::Relaxed);
        let Expected { width, height, rate, frames, .. } = expected;
        if last == 0 {
            bar.suspend(|| {
                eprintln!("film     {width}x{height}, {}s at {rate} fps = {frames} frames", expected.seconds())
            });
        }
        if last <= seconds / 2 {
            let speed = f64::from(frames_done) / began.elapsed().as_secs_f64();
            bar.suspend(|| eprintln!("frame    {frames_done}/{frames}  {speed:.1} fps"));
        }
    };
    Ok(work(&report)?)
}
