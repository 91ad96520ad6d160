//! `motionbox render` of rows, or of several sizes.

use super::render_args::RenderArgs;
use super::render_progress::with_batch_progress;
use crate::output::say;
use anyhow::{Context, Result, ensure};
use motionbox_files::{Files, Folder};
use motionbox_film::{MAX_ROWS_BYTES, Wish};
use motionbox_jobs::{Batch, Delivered, Delivering, Shelf, Source};
use motionbox_model::{BATCH_RESULTS, BATCH_SHEET, Delivery, Format, Item, Items};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// The folder that all the videos lie in or under, and the pattern of their names there.
fn destination(args: &RenderArgs, film: &Folder, format: Format) -> Result<(PathBuf, String)> {
    let Some(out) = &args.out else {
        let (folder, field) = if args.rows.is_some() { ("out/rows", "row") } else { ("out/sizes", "size") };
        return Ok((film.path().join(folder), format!("{{{field}}}.{}", format.extension())));
    };
    let text = out.to_str().context("--out is not Unicode")?;
    let start = text[..text.find('{').unwrap_or(text.len())].rfind('/').map_or(0, |slash| slash + 1);
    Ok((std::path::absolute(Path::new(".").join(&text[..start]))?, text[start..].to_owned()))
}

fn label(Delivery { row, size, .. }: &Delivery) -> String {
    format!("row {row}{}", size.as_ref().map(|size| format!(" at {size}")).unwrap_or_default())
}

/// Checks every row, and names on stderr those that will not be rendered. It comes with its folder.
pub fn read_batch(args: &RenderArgs, files: &Folder) -> Result<(Batch, PathBuf)> {
    let (options, film, (sides, side_paths)) = (args.options()?, args.film.read(files)?, args.sides()?);
    ensure!(options.format != Format::Png, "rows and several sizes make videos, and no PNG sequences");
    ensure!(
        side_paths.iter().all(Option::is_none),
        "each video has its own poster and captions, so name only their type, such as --poster jpg or --captions srt"
    );
    let read = |path: &PathBuf| {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path).and_then(|file| file.take(MAX_ROWS_BYTES + 1).read_to_end(&mut bytes));
        read.map(|_| bytes).with_context(|| format!("cannot read {}", path.display()))
    };
    let (rows, (folder, names)) =
        (args.rows.as_ref().map(read).transpose()?, destination(args, files, options.format)?);
    for size in args.size.iter().copied().map(Some).chain(args.size.is_empty().then_some(None)) {
        motionbox_engine::Options { size, ..options }.applied(&film)?;
    }
    let Items { items, notices } = film.items(&Wish { rows: rows.as_deref(), sizes: &args.size, names: &names })?;
    notices.iter().for_each(|note| eprintln!("note: {note}"));
    for video in items.iter().map(Item::delivery) {
        video.error.as_ref().inspect(|error| eprintln!("note: {} is left out: {error}", label(&video)));
    }
    Ok((Batch { entry: args.film.entry.clone(), variables: args.film.values(), options, sides, items }, folder))
}

pub fn render_batch(args: &RenderArgs, files: &Folder) -> Result<ExitCode> {
    let ((batch, folder), backend) = (read_batch(args, files)?, args.cluster.backend()?);
    let (shelf, name) = (&Shelf::open(Folder::create(&folder)?)?, (!args.no_cache).then(|| files.location()));
    let (settings, source) = (&args.film.engine.settings()?, &Source::Folder(files.clone()));
    let all = Delivering { settings, source, batch: &batch, shelf, earlier: &[], name: name.as_deref() };
    tell(&with_batch_progress(args.verbose, |watcher| backend.deliver(&all, watcher))??, shelf.folder.path())
}

/// Prints the path of each video, and all else on stderr. It is a failure if any video is.
pub fn tell(Delivered { videos, notices, kept }: &Delivered, folder: &Path) -> Result<ExitCode> {
    notices.iter().for_each(|note| eprintln!("note: {note}"));
    for video in videos {
        video.findings.iter().for_each(|finding| eprintln!("note: {}: {finding}", label(video)));
        video.error.as_ref().inspect(|error| eprintln!("motionbox: {}: {}: {error}", label(video), error.code));
        video.path.as_ref().map(say).transpose()?;
    }
    let failed = videos.iter().filter(|video| video.path.is_none()).count();
    let sheet = if failed < videos.len() { format!(" and {BATCH_SHEET}") } else { String::new() };
    let (made, folder) = (videos.len().saturating_sub(failed + kept), folder.display());
    eprintln!("{made} made, {kept} there already, {failed} failed. See {BATCH_RESULTS}{sheet} in {folder}");
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
