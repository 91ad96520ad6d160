//! `motionbox render`.

use crate::cli::RenderArgs;
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use motionbox_engine::{Format, Options, Progress, Run};
use motionbox_files::Folder;

pub fn render(args: &RenderArgs) -> Result<()> {
    let named = args.out.extension().and_then(|extension| Format::from_str(extension.to_str()?, true).ok());
    let format = named.filter(|_| !args.out.is_dir());
    let format = format.with_context(|| {
        format!("--out must name an .mp4, .webm, .gif or .mov file, and {} does not", args.out.display())
    })?;
    ensure!(args.format.is_none_or(|asked| asked == format), "--format and the extension of --out disagree");
    let (files, settings) = (Folder::at(&args.film.dir)?, args.film.engine.settings()?);
    let film = args.film.read(&files)?;
    let out = std::path::absolute(&args.out)?;
    let name = out.file_name().and_then(|name| name.to_str()).context("--out is not Unicode")?;
    let target = Folder::create(out.parent().context("--out has no folder")?)?;

    // The bar draws only on a terminal.
    let style = ProgressStyle::with_template("{msg:10} {wide_bar} {pos}/{len} frames, {elapsed}")?;
    let bar = ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear);
    let report = |Progress { stage, frames_done, expected }| {
        expected.inspect(|expected| bar.set_length(expected.frames.into()));
        bar.set_position(bar.position().max(frames_done.into()));
        bar.set_message(stage.name());
    };
    let transparent = (args.transparent || args.opaque).then_some(args.transparent);
    let (quality, sound, start, end, workers) = (args.quality, args.audio, args.from, args.to, args.workers);
    let options = Options { format, quality, sound, rate: args.fps, transparent, start, end, workers };
    let rendered = motionbox_engine::render(&Run::new(&settings)?, &film, &options, &report)?;
    rendered.save(&target, name)?;
    drop(bar);
    for notice in rendered.notices.iter().cloned().chain(rendered.findings.iter().map(ToString::to_string)) {
        eprintln!("note: {notice}");
    }
    Ok(super::say(out.display())?)
}
