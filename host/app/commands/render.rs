//! `motionbox render`: a whole export, or one of the steps that a cluster's scheduler runs.

use super::render_args::RenderArgs;
use super::render_progress::with_progress;
use crate::data_folder::DataFolder;
use crate::home::{HISTORY, Home};
use crate::output::{say, wants_json};
use anyhow::{Context, Result, ensure};
use motionbox_engine::{Plan, VERSION};
use motionbox_files::{Files, Folder};
use motionbox_jobs::{Exported, FolderJob, Order, Task, export};
use motionbox_page::Film;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::Instant;

const PLAN: &str = "plan.json";

#[derive(Serialize, Deserialize)]
struct PlanFile {
    /// The film's folder, unless a later step names another.
    film: PathBuf,
    #[serde(flatten)]
    plan: Plan,
}

pub fn render(args: &RenderArgs) -> Result<()> {
    ensure!(args.blur.is_none(), "--blur is not supported: motionbox has no motion blur");
    if let Some(shared) = args.plan.as_ref().filter(|_| args.join || args.segment.is_some()) {
        return follow_plan(args, shared);
    }
    let (options, files) = (args.options()?, Folder::at(&args.film.dir)?);
    let notice = catch_up(&files);
    let Some(shared) = &args.plan else {
        let task = Task::Render(options, (!args.no_cache).then(|| files.location()));
        let order = Order { entry: &args.film.entry, variables: args.film.values(), task };
        return export_to_file(args, &files, order, notice);
    };
    let (film, shared) = (args.film.read(&files)?, Folder::create(shared)?);
    let plan = Plan::new(&args.film.engine.toolchain()?, &film, &options, args.segment_seconds.into())?;
    let stored = PlanFile { film: files.path().to_owned(), plan };
    shared.write(PLAN, &serde_json::to_vec_pretty(&stored)?)?;
    notice.iter().for_each(|note| eprintln!("note: {note}"));
    Ok(say(stored.plan.segments.len())?)
}

/// Where the film has a history, puts back the person's edits that a write from an old copy took out. Gives what the
/// caller should know of that. A film renders even if its history cannot be opened.
fn catch_up(film: &Folder) -> Option<String> {
    let has_history = film.path().join(HISTORY).is_dir() || DataFolder::around(film.path()).is_some();
    let home = has_history.then(|| Home::of(film).ok())??;
    let project = home.store().ok()?.open(&home.project).ok()?;
    project.notice(&project.current)
}

fn follow_plan(args: &RenderArgs, shared: &Path) -> Result<()> {
    let shared = Folder::at(shared)?;
    let PlanFile { film, plan } = serde_json::from_slice(&shared.read(PLAN)?)
        .with_context(|| format!("{PLAN} is not a plan of this version of motionbox"))?;
    ensure!(plan.motionbox == VERSION, "the plan is for motionbox {}; plan again", plan.motionbox);
    let files = Folder::at(if args.film.dir.as_os_str() == "." { &film } else { &args.film.dir })?;
    let (entry, variables, format) = (&plan.entry, plan.variables.clone(), plan.expected.format);
    if let Some(index) = args.segment {
        let tools = args.film.engine.toolchain()?;
        let film = Film::read(&files, entry, tools.packages.network, variables)?;
        return Ok(with_progress(args.verbose, |report| plan.render_segment(&tools, &film, index, &shared, report))??);
    }
    ensure!(args.out.is_none() || args.format()? == format, "the plan is for a .{} file", format.extension());
    export_to_file(args, &files, Order { entry, variables, task: Task::Join(&plan, &shared) }, None)
}

/// Prints the video's notes and its path.
fn export_to_file(args: &RenderArgs, film: &Folder, order: Order<'_>, notice: Option<String>) -> Result<()> {
    let (settings, began) = (args.film.engine.settings()?, Instant::now());
    let (out, captions) = (args.out.as_ref().map(std::path::absolute).transpose()?, args.captions()?);
    let Exported { saved, report, .. } =
        with_progress(args.verbose, |progress| export(&settings, &FolderJob { film, out, began, progress }, order))?;
    let (video, report) = (saved?, report.expect("a video was saved"));
    let findings = report.findings.iter().map(ToString::to_string);
    let mut notes: Vec<_> = notice.into_iter().chain(report.notices).chain(findings).collect();
    if let Some((folder, name, format)) = captions {
        folder.write(&name, format.write(&report.subtitles).as_bytes())?;
        notes.extend(report.subtitles.is_empty().then(|| format!("the film has no captions, so {name} is empty")));
    }
    if wants_json() {
        return Ok(say(json!({ "video": video, "warnings": notes, "loudness": report.levels }))?);
    }
    report
        .checks
        .iter()
        .filter(|check| check.name == "loudness")
        .for_each(|check| eprintln!("loudness {}", check.detail));
    if args.verbose {
        eprintln!("reused   {} frames", report.frames_reused);
        eprintln!("done     {} frames in {:.1}s", report.expected.frames, began.elapsed().as_secs_f32());
    }
    notes.iter().for_each(|note| eprintln!("note: {note}"));
    Ok(say(video.display())?)
}
