//! `motionbox du`, `gc` and `remove`.

use crate::args::RENDER_CACHE;
use crate::data_folder::{CATALOGUE, DataArgs, DataFolder, cache_folder};
use crate::home::{HISTORY, Home, LOOKS, film_folder};
use crate::output::{confirm, say};
use crate::toolbox::COMPONENT_CACHE;
use anyhow::{Result, ensure};
use indicatif::DecimalBytes;
use motionbox_files::{Files, Folder};
use motionbox_project::{Native, Store, Usage};
use std::process::ExitCode;

#[derive(Debug, clap::Args)]
pub struct StorageArgs {
    /// A film's own folder, whose history is meant in place of the data folder's projects
    pub dir: Option<std::path::PathBuf>,
    #[command(flatten)]
    pub data: DataArgs,
}

fn row(cells: [String; 5], rest: &str) -> std::io::Result<()> {
    say(format_args!("{}  {rest}", cells.map(|cell| format!("{cell:>10}")).join(" ")))
}

/// A title may hold anything, and a terminal would obey its escape codes.
fn printable(title: &str) -> String {
    title.replace(char::is_control, " ")
}

/// A store, and the caches that can be dropped whole.
fn open(args: &StorageArgs) -> Result<(DataFolder, Store<Native>, Vec<Folder>)> {
    let Some(dir) = &args.dir else {
        let data = DataFolder::open(&args.data)?;
        let shared = [COMPONENT_CACHE, RENDER_CACHE].map(|name| Folder::at(&cache_folder(name)?).ok());
        let caches = [data.0.folder(CATALOGUE)?].into_iter().chain(shared.into_iter().flatten()).collect();
        return data.store().map(|store| (data, store, caches));
    };
    let film = film_folder(dir)?;
    ensure!(film.stat(HISTORY)?.is_some(), "{} has no history of its own", film.location());
    let home = Home::of(&film)?;
    let store = home.store()?;
    Ok((home.data, store, film.folder(LOOKS).into_iter().collect()))
}

pub fn usage(args: &StorageArgs) -> Result<()> {
    let ((data, store, caches), mut all) = (open(args)?, 0);
    row(["film", "history", "exports", "stills", "total"].map(String::from), "project")?;
    for id in store.project_ids()? {
        let Usage { film, history, exports, stills } = store.usage(&id)?;
        let total = film + history + exports + stills;
        all += total;
        let title = store.about(&id).map_or_else(|error| error.message, |about| printable(&about.title));
        row(
            [film, history, exports, stills, total].map(|bytes| DecimalBytes(bytes).to_string()),
            &format!("{id}  {title}"),
        )?;
    }
    say(format_args!("Projects: {} in {}", DecimalBytes(all), data.0.location()))?;
    for cache in caches {
        say(format_args!("Cache: {} in {}", DecimalBytes(Usage::of_folder(&cache, "")?), cache.location()))?;
    }
    Ok(())
}

pub fn collect_garbage(args: &StorageArgs) -> Result<ExitCode> {
    let ((_, store, caches), mut freed, mut status) = (open(args)?, 0, ExitCode::SUCCESS);
    for id in store.project_ids()? {
        match store.collect_garbage(&id) {
            Ok(bytes) => freed += bytes,
            Err(error) => {
                eprintln!("motionbox: left project {id} alone: {error}");
                status = ExitCode::FAILURE;
            }
        }
    }
    for cache in caches {
        freed += Usage::of_folder(&cache, "")?;
        cache.list("")?.iter().try_for_each(|entry| cache.remove(&entry.name))?;
    }
    say(format_args!("Freed {}.", DecimalBytes(freed)))?;
    Ok(status)
}

pub fn remove(args: &DataArgs, id: &str, yes: bool) -> Result<()> {
    let store = DataFolder::open(args)?.store()?;
    let Usage { film, history, exports, stills } = store.usage(id)?;
    let title = store.about(id).map_or_else(|_| id.to_owned(), |about| printable(&about.title));
    if !yes {
        let size = DecimalBytes(film + history + exports + stills);
        confirm(format_args!("Delete \"{title}\" with all its versions and exports ({size}) for good?"), "removed")?;
    }
    store.remove(id)?;
    Ok(say(format_args!("Removed \"{title}\"."))?)
}
