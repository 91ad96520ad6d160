//! `motionbox packages fetch`.

use crate::args::FilmArgs;
use crate::output::{say, warn_of_missing_sandbox};
use anyhow::{Context, Result};

use motionbox_files::{Files, Folder};

pub fn fetch(args: &FilmArgs) -> Result<()> {
    let (files, settings) = (Folder::at(&args.dir)?, args.engine.settings()?);
    // Elsewhere a cache that cannot be written is done without. Here that would leave nothing.
    let cache = settings.package_cache.as_ref().context("there is no cache folder; name one with --package-cache")?;
    let folder = Folder::create(cache)?;
    folder.write(".trial", b"").and_then(|()| folder.remove(".trial"))?;
    warn_of_missing_sandbox();
    motionbox_engine::fill_cache(&settings.toolchain(None)?, args.read(&files)?)?;
    Ok(say(format_args!("The film's packages and fonts are in {}", cache.display()))?)
}
