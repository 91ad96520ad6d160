//! `motionbox look`.

use super::say;
use crate::cli::LookArgs;
use anyhow::Result;
use motionbox_engine::Run;
use motionbox_files::Folder;
use std::time::{SystemTime, UNIX_EPOCH};

pub fn look(args: &LookArgs) -> Result<()> {
    let files = Folder::at(&args.film.dir)?;
    let mut film = args.film.read(&files)?;
    film.composition.rate = args.fps.unwrap_or(film.composition.rate);
    let stamp = SystemTime::now().duration_since(UNIX_EPOCH)?.as_millis();
    let own = files.path().join(format!(".om/look/t{:.2}-{stamp:x}", args.at[0]));
    let output = Folder::create(args.out.as_ref().unwrap_or(&own))?;
    let stills = motionbox_engine::stills(&Run::new(&args.film.engine.settings()?)?, &film, &args.at, &output);
    // A folder that is still empty goes.
    let stills = stills.inspect_err(|_| _ = std::fs::remove_dir(&own))?;
    for (time, name) in &stills.frames {
        say(format_args!("frame at {time:.2}s — as an export shows it\n  {}", output.path().join(name).display()))?;
    }
    if stills.frames.len() > 1 {
        say(format_args!("contact sheet\n  {}", output.path().join(&stills.sheet).display()))?;
    }
    for finding in &stills.findings {
        eprintln!("note: {finding}");
    }
    Ok(())
}
