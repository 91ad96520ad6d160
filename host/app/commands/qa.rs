//! `motionbox qa`.

use crate::args::EngineArgs;
use crate::output::say;
use anyhow::{Context, Result, ensure};
use clap::Args;
use motionbox_engine::{Options, Rendered};
use motionbox_files::{Folder, OpenFile};
use motionbox_model::{Quality, Remark, Sound};
use motionbox_page::{Film, Toolchain};
use motionbox_project::newest_output;
use serde_json::json;
use std::path::{Path, PathBuf};

#[derive(Debug, Args)]
pub struct QaArgs {
    /// A video, or a film's folder for the newest video in its out/
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
    /// Render the folder's film as a quick draft, and analyse that
    #[arg(long)]
    pub draft: bool,
    /// The video is meant to loop
    #[arg(long = "loop")]
    pub is_loop: bool,
    /// Write contact sheets, with so many tiles a second
    #[arg(long, value_name = "FPS", num_args = 0..=1, default_missing_value = "4")]
    pub sheet: Option<f64>,
    #[command(flatten)]
    pub engine: EngineArgs,
}

/// The film's picture, in a scratch folder.
fn draft(tools: &Toolchain, film: &Path) -> Result<Rendered> {
    let files = crate::home::film_folder(film)?;
    let film = Film::read(&files, "index.html", tools.packages.network, Default::default())?;
    let options = Options { quality: Quality::Draft, sound: Sound::Silent, ..Options::default() };
    Ok(motionbox_engine::render(tools, &film, &options, None, &drop)?)
}

pub fn qa(args: &QaArgs) -> Result<()> {
    ensure!(args.sheet.is_none_or(|rate| rate > 0.0), "--sheet takes a number above 0");
    let given = std::path::absolute(&args.path)?;
    let tools = args.engine.toolchain()?;
    let draft = args.draft.then(|| draft(&tools, &given)).transpose()?;
    let (path, sheets) = if given.is_dir() {
        let none = || {
            format!("nothing rendered yet — {} holds no video. Render it, or pass --draft", given.join("out").display())
        };
        let video = if args.draft { Some("draft".into()) } else { newest_output(&given) };
        (video.with_context(none)?, given.join(".om/sheets"))
    } else {
        (given.clone(), given.with_file_name("sheets"))
    };
    let file = draft.as_ref().map_or_else(|| Ok(OpenFile::at(&path)?), Rendered::verified)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let folder = args.sheet.map(|_| Folder::create(&sheets)).transpose()?;
    let wanted = folder.as_ref().zip(args.sheet).map(|(folder, rate)| (folder, &*stem, rate));
    let mut review = motionbox_engine::review(&tools.ffmpeg, &file, &path.to_string_lossy(), wanted)?;
    review.motion.seam.checked = args.is_loop;
    let motion = &review.motion;
    if args.json {
        let mut report = serde_json::to_value(&review)?;
        (report["file"], report["findings"]) = (json!((!args.draft).then_some(&path)), json!(motion.remarks()));
        report["draft"] = args.draft.into();
        if args.sheet.is_some() {
            let entry =
                |(name, from, to): &(String, f64, f64)| json!({ "file": sheets.join(name), "from": from, "to": to });
            report["sheets"] = review.sheets.iter().map(entry).collect();
        }
        return Ok(say(serde_json::to_string_pretty(&report)?)?);
    }
    say(format_args!(
        "{}: {}x{}, {} s at {} fps",
        path.display(),
        review.width,
        review.height,
        motion.duration,
        motion.fps
    ))?;
    let remarks = motion.remarks();
    for Remark { code, is_fault, time, message } in &remarks {
        let when = time.map(|time| format!(" at {time:.2} s")).unwrap_or_default();
        say(format_args!("{} {code}{when}: {message}", if *is_fault { "✗" } else { "·" }))?;
    }
    if remarks.iter().all(|remark| !remark.is_fault) {
        say("✓ no flashes, long dead time or empty opening")?;
    }
    let top = motion.motion.per_second.iter().fold(1.0, |a: f64, &b| a.max(b));
    let bar = |value: &f64| ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'][(value / top * 7.0).round() as usize];
    say(format_args!(
        "· motion each second: {}  (mean {})",
        motion.motion.per_second.iter().map(bar).collect::<String>(),
        motion.motion.mean
    ))?;
    review.sheets.iter().try_for_each(|(name, ..)| Ok(say(format_args!("· sheet {}", sheets.join(name).display()))?))
}
