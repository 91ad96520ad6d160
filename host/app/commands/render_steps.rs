//! `motionbox render --plan`: the steps that a cluster's scheduler runs.

use super::render::{Output, RenderArgs, with_progress};
use super::say;
use anyhow::{Context, Result, ensure};
use clap::{Args, value_parser};
use motionbox_engine::{Film, Options, Run, SharedPlan};
use motionbox_files::{Files, Folder};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const FILE: &str = "plan.json";
/// The plan has settled these.
const PLANNED: [&str; 13] = [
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
pub struct StepArgs {
    /// Write a plan to this folder, print its number of segments, and render nothing
    #[arg(long, value_name = "DIR")]
    pub plan: Option<PathBuf>,
    /// The longest segment of a new plan
    #[arg(long, value_name = "N", requires = "plan", default_value_t = 10, value_parser = value_parser!(u32).range(1..=7200))]
    segment_seconds: u32,
    /// Render this segment of the plan, counted from 0
    #[arg(long, value_name = "N", requires = "plan", conflicts_with_all = PLANNED, conflicts_with_all = ["join", "out"])]
    segment: Option<usize>,
    /// Join the plan's segments into a verified video
    #[arg(long, requires = "plan", conflicts_with_all = PLANNED)]
    join: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    /// The film's folder, unless a later step names another.
    film: PathBuf,
    #[serde(flatten)]
    plan: SharedPlan,
}

impl StepArgs {
    pub fn follows_plan(&self) -> bool {
        self.segment.is_some() || self.join
    }

    pub fn write(&self, run: &Run, film: &Film<'_>, files: &Folder, options: &Options) -> Result<()> {
        let shared = Folder::create(self.plan.as_ref().context("--plan is missing")?)?;
        let plan = SharedPlan::new(run, film, options, self.segment_seconds.into())?;
        let stored = Stored { film: files.path().to_owned(), plan };
        shared.write(FILE, &serde_json::to_vec_pretty(&stored)?)?;
        Ok(say(stored.plan.segment_count())?)
    }

    pub fn follow(&self, run: &Run, args: &RenderArgs) -> Result<()> {
        let shared = Folder::at(self.plan.as_ref().context("--plan is missing")?)?;
        let Stored { film, plan } = serde_json::from_slice(&shared.read(FILE)?)
            .with_context(|| format!("{FILE} is not a plan of this version of motionbox"))?;
        ensure!(plan.motionbox == SharedPlan::VERSION, "the plan is for motionbox {}; plan again", plan.motionbox);
        let files = Folder::at(if args.film.dir.as_os_str() == "." { &film } else { &args.film.dir })?;
        let film = Film::read(&files, &plan.entry, run.settings().network, plan.variables.clone())?;
        if let Some(index) = self.segment {
            return with_progress(args.verbose, |report| plan.render_segment(run, &film, index, &shared, report));
        }
        let extension = plan.format().extension();
        ensure!(args.out.is_none() || args.format()? == plan.format(), "the plan is for a .{extension} file");
        let output = Output::at(args.out.as_deref(), &files)?;
        output.deliver(
            &with_progress(args.verbose, |report| plan.join(run, &film, &shared, report))?,
            &files,
            args.verbose,
        )
    }
}
