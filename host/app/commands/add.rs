//! `motionbox add`.

use crate::catalog::Catalog;
use crate::output::{answer, say};
use anyhow::Result;
use clap::Args;
use motionbox_blocks::{Added, BuiltIn, Catalogue, Film, RECORD, install};
use motionbox_files::{Files, optional, split};
use serde_json::json;
use std::path::PathBuf;

#[derive(Debug, Args)]
pub struct AddArgs {
    /// One block or several, such as title,quote. With none, they are listed
    #[arg(value_name = "NAME", value_delimiter = ',', num_args = 1, action = clap::ArgAction::Set)]
    names: Vec<String>,
    /// The folder that holds the film
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// A catalogue in HyperFrames' registry format, which is searched before the built-in blocks
    #[arg(long, value_name = "URL or DIR")]
    catalog: Option<Catalog>,
    /// Replace files that were changed, or that no block put there
    #[arg(long)]
    force: bool,
}

pub fn add(AddArgs { names, dir, catalog, force }: &AddArgs) -> Result<()> {
    let own = catalog.iter().map(|catalog| catalog as &dyn Catalogue);
    let catalogues: Vec<&dyn Catalogue> = own.chain([&BuiltIn as &dyn Catalogue]).collect();
    if names.is_empty() {
        return list(&catalogues);
    }
    let folder = crate::home::film_folder(dir)?;
    let hash = |path: &str| Ok(optional(folder.digest(path))?.map(|digest| digest.sha256));
    let film = Film { hash: &hash, record: optional(folder.read(RECORD))?, overwrites: *force };
    let installed = install(names, &catalogues, &film)?;
    // The record comes last, so after a crash the film's files are still those that it lists, or the new ones.
    let (record, others): (Vec<_>, Vec<_>) = installed.files.iter().partition(|(path, _)| *path == RECORD);
    for (path, bytes) in others.into_iter().chain(record) {
        folder.make_folder(split(path).0)?;
        folder.write(path, bytes)?;
    }
    let prose: Vec<String> = installed.blocks.iter().map(describe).collect();
    Ok(answer(json!({ "blocks": installed.blocks }), prose.join("\n"))?)
}

fn describe(Added { name, mount, variables, files, kept, license }: &Added) -> String {
    let licence = license.as_ref().map(|own| format!(", under {}", own.escape_debug())).unwrap_or_default();
    let mut lines = vec![format!("added {name}{licence}: {}", files.join(", "))];
    lines.extend(kept.iter().map(|path| format!("kept your own {path}; --force replaces it")));
    lines.extend((!variables.is_empty()).then(|| format!("variables: {}", variables.join(", ").escape_debug())));
    lines.extend(mount.clone());
    lines.join("\n  ")
}

fn list(catalogues: &[&dyn Catalogue]) -> Result<()> {
    for catalogue in catalogues {
        for listed in catalogue.list()? {
            // Another catalogue has a file to fetch for each description.
            let item = catalogue.location().is_none().then(|| catalogue.item(&listed)).transpose()?;
            say(format!("{:20} {}", listed.name, item.map(|item| item.description).unwrap_or_default()).trim_end())?;
        }
    }
    Ok(())
}
