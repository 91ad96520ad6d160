//! `motionbox templates` and `motionbox new`.

use crate::output::{answer, say};
use anyhow::{Context, Result, ensure};
use clap::Args;
use include_dir::{Dir, File, include_dir};
use motionbox_files::{Files, Folder, split};
use serde_json::{Value, json};
use std::path::PathBuf;

pub static TEMPLATES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/shared/templates");
const SUMMARY: &str = "template.json";

#[derive(Debug, Args)]
pub struct NewArgs {
    /// A new folder, or one without an index.html
    dir: PathBuf,
    /// One of `motionbox templates`
    #[arg(long, default_value = "blank", value_name = "ID")]
    template: String,
}

pub fn list(as_json: bool) -> Result<()> {
    let summary = |dir: &Dir<'_>| {
        let mut summary: Value = serde_json::from_slice(dir.get_file(dir.path().join(SUMMARY))?.contents()).ok()?;
        let tags: Vec<_> = summary["tags"].as_array()?.iter().filter_map(Value::as_str).collect();
        (summary["best_for"], summary["id"]) = (json!(tags.join(", ")), json!(dir.path()));
        Some(summary)
    };
    let summaries: Vec<Value> =
        TEMPLATES.dirs().map(summary).collect::<Option<_>>().context("a built-in template has no summary")?;
    if as_json {
        return Ok(say(serde_json::to_string_pretty(&summaries)?)?);
    }
    for summary in &summaries {
        let [id, text, uses] = ["id", "summary", "best_for"].map(|field| summary[field].as_str().unwrap_or_default());
        say(format_args!("{id:16} {text}\n{:16} good for: {uses}", ""))?;
    }
    Ok(())
}

pub fn new(NewArgs { dir, template }: &NewArgs) -> Result<()> {
    let top = TEMPLATES.dirs().find(|top| top.path().as_os_str() == template.as_str());
    let mut folders =
        vec![top.with_context(|| format!("no template {template:?} — `motionbox templates` lists them"))?];
    let mut files: Vec<(String, &File<'_>)> = Vec::new();
    while let Some(folder) = folders.pop() {
        files.extend(folder.files().map(|file| (file.path().to_string_lossy()[template.len() + 1..].to_owned(), file)));
        folders.extend(folder.dirs());
    }
    files.retain(|(path, _)| path != SUMMARY);
    // The page comes last, so a folder that has one is whole.
    files.sort_by_key(|(path, _)| path == "index.html");
    let film = Folder::create(dir)?;
    let place = film.path().display();
    ensure!(film.stat("index.html")?.is_none(), "{place} already has an index.html — choose another folder");
    for (path, file) in &files {
        let is_free = film.stat(path)?.is_none() || film.read(path).is_ok_and(|bytes| bytes == file.contents());
        ensure!(is_free, "{place} already has its own {path} — move that, or choose another folder");
    }
    for (path, file) in files {
        film.make_folder(split(&path).0)?;
        film.write(&path, file.contents())?;
    }
    Ok(answer(
        json!({ "path": film.path() }),
        format_args!("created {place}\nnext: motionbox studio {}", dir.display()),
    )?)
}
