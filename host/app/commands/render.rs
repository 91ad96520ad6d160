//! `motionbox render`.

use crate::cli::RenderArgs;
use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use motionbox_engine::{Film, Options, Progress, Run};
use motionbox_files::Folder;

pub fn render(args: &RenderArgs) -> Result<()> {
    let is_mp4 = args.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mp4"));
    ensure!(is_mp4 && !args.out.is_dir(), "--out must name an .mp4 file, and {} does not", args.out.display());
    let files = Folder::at(&args.dir)?;
    let mut film = Film::read(&files, &args.entry)?;
    film.composition.rate = args.fps.unwrap_or(film.composition.rate);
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
    let options = Options { quality: args.quality, sound: args.audio, workers: args.workers };
    let rendered = motionbox_engine::render(&Run::new(&args.engine.settings()?)?, &film, &options, &report)?;
    rendered.save(&target, name)?;
    drop(bar);
    for notice in &rendered.notices {
        eprintln!("note: {notice}");
    }
    Ok(super::say(out.display())?)
}
