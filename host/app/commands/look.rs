//! `motionbox look`.

use crate::args::FilmArgs;
use crate::home::LOOKS;
use crate::output::{say, wants_json, warn_of_missing_sandbox};
use anyhow::{Context, Result, ensure};
use clap::Args;
use motionbox_engine::Stills;
use motionbox_files::{Files, Folder, Rename};
use motionbox_model::{FrameRate, Size};
use motionbox_project::{Host, Inbox, Native};
use std::path::PathBuf;

#[derive(Debug, Args)]
#[command(override_usage = "motionbox look <ID> [DIR]\n       motionbox look [DIR] --at <SECONDS>")]
pub struct LookArgs {
    /// One time or several, such as 0,1.5,4
    #[arg(long, value_name = "SECONDS", value_delimiter = ',')]
    at: Vec<f64>,
    /// The folder to write to [default: a new one in the film's .om/look]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// As for render, as are the next three
    #[arg(long, value_name = "N")]
    fps: Option<FrameRate>,
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    #[arg(long, value_name = "N")]
    scale: Option<u32>,
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "16", value_parser = clap::value_parser!(u32).range(2..=64))]
    blur: Option<u32>,
    #[command(flatten)]
    film: FilmArgs,
    #[arg(hide = true, conflicts_with = "at", value_name = "DIR AFTER AN ID")]
    after_id: Option<PathBuf>,
}

impl LookArgs {
    /// Takes the first word for a comment's id, and aims at its frame. Returns the id, and where it points.
    fn follow_comment(&mut self) -> Result<(String, Option<(f64, f64)>)> {
        ensure!(self.after_id.is_some() || !self.film.dir.is_dir(), "need a time: --at <seconds>, or a comment's id");
        let id =
            std::mem::replace(&mut self.film.dir, self.after_id.take().unwrap_or(".".into())).display().to_string();
        let said = Inbox::<Native>::find(&crate::home::film_folder(&self.film.dir)?, &id)?.said;
        self.at = vec![said.time().with_context(|| format!("comment {id} has no time"))?];
        self.size = said.size.or(self.size);
        self.film.entry = said.entry.unwrap_or(self.film.entry.clone());
        Ok((id.replace(|c: char| !c.is_ascii_alphanumeric(), "_"), said.x.zip(said.y)))
    }
}

pub fn look(mut args: LookArgs) -> Result<()> {
    let (label, focus) = match args.at.first() {
        Some(time) => (format!("t{time:.2}"), None),
        None => args.follow_comment()?,
    };
    let files = Folder::at(&args.film.dir)?;
    let mut film = args.film.read(&files)?.resized(args.size, args.scale)?;
    film.composition.rate = args.fps.unwrap_or(film.composition.rate);
    film.blur = args.blur;
    warn_of_missing_sandbox();
    let own = format!("{LOOKS}/{label}-{:x}", Native::now() / 1000);
    let output = args
        .out
        .as_deref()
        .map_or_else(|| files.make_folder(&own).and_then(|()| files.folder(&own)), Folder::create)?;
    let stills = motionbox_engine::stills(&args.film.engine.toolchain()?, film.clone(), &args.at, focus, &output);
    let mut stills = stills.inspect_err(|_| _ = files.remove_if_empty(&own))?;
    if let ([(_, name)], None) = (&mut stills.frames[..], &args.out) {
        output.rename(name, &output, "frame.png", Rename::Replace)?;
        output.remove(&stills.sheet)?;
        *name = "frame.png".into();
    }
    if wants_json() {
        let names = stills.frames.iter().map(|(_, name)| name.as_str()).chain(focus.map(|_| Stills::CLOSE_UP));
        let images: Vec<_> = names.map(|name| output.path().join(name)).collect();
        let time = (stills.frames[0].0 * 100.0).round() / 100.0;
        return Ok(say(serde_json::json!({ "time": time, "images": images, "findings": stills.findings }))?);
    }
    for (time, name) in &stills.frames {
        say(format_args!("frame at {time:.2}s — as an export shows it\n  {}", output.path().join(name).display()))?;
    }
    if let Some((x, y)) = focus {
        let (path, [width, height]) = (
            output.path().join(Stills::CLOSE_UP),
            [film.composition.width, film.composition.height].map(|side| side.div_ceil(4)),
        );
        say(format_args!("  {}   (close-up {width}×{height} at 2x around x={x:.0} y={y:.0})", path.display()))?;
    }
    if stills.frames.len() > 1 {
        say(format_args!("contact sheet\n  {}", output.path().join(&stills.sheet).display()))?;
    }
    for finding in &stills.findings {
        eprintln!("note: {finding}");
    }
    Ok(())
}
