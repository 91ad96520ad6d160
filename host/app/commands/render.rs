//! `motionbox render`: a whole export, or one of the steps that a cluster's scheduler runs.

use super::render_args::RenderArgs;
use super::render_batch::{read_batch, render_batch, tell};
use super::render_progress::{with_batch_progress, with_progress};
use crate::data_folder::DataFolder;
use crate::home::{HISTORY, Home};
use crate::output::{say, wants_json};
use anyhow::{Result, ensure};
use motionbox_browser::Pool;
use motionbox_engine::{Options, Reporter, Settings};
use motionbox_files::{Files, Folder};
use motionbox_jobs::{Exported, FolderJob, Order, PlanFolder, Planning, Source, export, write_kubernetes};
use motionbox_page::{Film, Toolchain};
use serde_json::json;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

pub fn render(args: &RenderArgs) -> Result<ExitCode> {
    if let Some(shared) = args.plan.as_ref().filter(|_| args.join || args.segment.is_some()) {
        return follow_plan(args, shared);
    }
    let (options, files) = (args.options()?, Folder::at(&args.film.dir)?);
    let notice = catch_up(&files);
    if args.plan.is_some() || args.is_batch() {
        notice.iter().for_each(|note| eprintln!("note: {note}"));
    }
    match &args.plan {
        Some(shared) => write_plan(args, &files, shared, &options)?,
        None if args.is_batch() => return render_batch(args, &files),
        None => {
            let (settings, backend) = (args.film.engine.settings()?, args.cluster.backend()?);
            let name = (!args.no_cache).then(|| files.location());
            let make = |tools: &Toolchain, source: &Source, film: &Film<'_>, progress: Reporter<'_>| {
                backend.render((&settings, tools), (source, film), (&options, name.as_deref()), progress)
            };
            let order = Order { entry: &args.film.entry, variables: args.film.values(), make: &make };
            export_to_file(args, (&settings, &options), &files, order, notice)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn write_plan(args: &RenderArgs, files: &Folder, shared: &Path, options: &Options) -> Result<()> {
    let (settings, source) = (args.film.engine.settings()?, Source::Folder(files.clone()));
    let (segment_seconds, copies_film) = (args.cluster.backend()?.segment_seconds, args.kubernetes.is_some());
    // An Indexed Job has at most 100,000 pods.
    let planning = Planning { segment_seconds, most_tasks: 99_999, copies_film };
    let plan = if args.is_batch() {
        let tools = || settings.toolchain(Some(&Pool::default()));
        let (batch, _) = read_batch(args, files)?;
        PlanFolder::write_batch(&Folder::create(shared)?, &tools, &source, batch, planning)?
    } else {
        let film = args.film.read(files)?;
        PlanFolder::write(&Folder::create(shared)?, &settings.toolchain(None)?, (&source, &film), options, planning)?
    };
    args.kubernetes.as_deref().map(|image| write_kubernetes(&plan, image)).transpose()?;
    Ok(say(plan.tasks())?)
}

/// Where the film has a history, puts back the person's edits that a write from an old copy took out. Gives what the
/// caller should know of that. A film renders even if its history cannot be opened.
fn catch_up(film: &Folder) -> Option<String> {
    let has_history = film.path().join(HISTORY).is_dir() || DataFolder::around(film.path()).is_some();
    let home = has_history.then(|| Home::of(film).ok())??;
    let project = home.store().ok()?.open(&home.project).ok()?;
    project.notice(&project.current)
}

fn follow_plan(args: &RenderArgs, shared: &Path) -> Result<ExitCode> {
    let elsewhere = Some(&*args.film.dir).filter(|dir| dir.as_os_str() != ".");
    let (stored, settings) = (PlanFolder::open(shared, elsewhere)?, args.film.engine.settings()?);
    match (args.segment, stored.batch()) {
        (Some(index), None) => with_progress(args.verbose, |report| stored.render_segment(&settings, index, report))??,
        (Some(index), Some(_)) => {
            with_batch_progress(args.verbose, |watcher| stored.render_rows(&settings, index, watcher))??
        }
        (None, Some(_)) => {
            ensure!(args.out.is_none(), "the videos of a plan's rows stay in its out/, so --join takes no --out");
            return tell(&stored.join_rows(&settings)?, &stored.folder.path().join("out"));
        }
        (None, None) => {
            let (plan, format) = (stored.plan(), stored.plan().expected.format);
            ensure!(
                args.out.is_none() || args.format_of_out(Some(format))? == format,
                "the plan is for a .{} file",
                format.extension()
            );
            let make = |tools: &Toolchain, _: &Source, film: &Film<'_>, progress: Reporter<'_>| {
                plan.join(tools, film, &stored.folder, progress)
            };
            let order = Order { entry: &plan.entry, variables: plan.variables.clone(), make: &make };
            let options = Options { poster_at: args.poster_at.or(plan.options.poster_at), ..plan.options };
            export_to_file(args, (&stored.settings(&settings), &options), stored.film(), order, None)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Prints the video's notes and its path.
fn export_to_file(
    args: &RenderArgs,
    (settings, options): (&Settings, &Options),
    film: &Folder,
    order: Order<'_>,
    notice: Option<String>,
) -> Result<()> {
    let (out, began) = (args.out.as_ref().map(std::path::absolute).transpose()?, Instant::now());
    let (sides, side_paths) = args.sides()?;
    let Exported { saved, report, .. } = with_progress(args.verbose, |progress| {
        export(settings.toolchain(None), &FolderJob { film, out, options, sides, side_paths, began, progress }, order)
    })?;
    let (video, report) = (saved?, report.expect("a video was saved"));
    let findings = report.findings.iter().map(ToString::to_string);
    let mut notes: Vec<_> = notice.into_iter().chain(report.notices).chain(findings).collect();
    let empty = args.captions.as_ref().filter(|_| report.subtitles.is_empty()).and_then(|path| path.file_name());
    notes.extend(empty.map(|name| format!("the film has no captions, so {} is empty", name.display())));
    if wants_json() {
        return Ok(say(json!({ "video": video, "warnings": notes, "loudness": report.levels }))?);
    }
    report
        .checks
        .iter()
        .filter(|check| ["loudness", "file_size"].contains(&&*check.name))
        .for_each(|check| eprintln!("{:8} {}", check.name.trim_start_matches("file_"), check.detail));
    if args.verbose {
        eprintln!("reused   {} frames", report.frames_reused);
        eprintln!("done     {} frames in {:.1}s", report.expected.frames, began.elapsed().as_secs_f32());
    }
    notes.iter().for_each(|note| eprintln!("note: {note}"));
    Ok(say(video.display())?)
}
