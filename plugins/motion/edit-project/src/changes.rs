//! From the lists in an edit to the files of the next version.

use crate::input::{CopiedFile, Input, Replacement, WrittenFile};
use crate::retime::{Retimed, retime};
use motion_common::{Guest, Project, source_file};
use motionbox_blocks::{Added, Film, Installation, RECORD};
use motionbox_files::Files;
use motionbox_model::{Code, Error, Result, sha256};
use motionbox_project::{Batch, Blob, MAX_FILE_BYTES, Manifest, paths};
use std::collections::{BTreeMap, BTreeSet};

const PAGE: &str = "index.html";
const MAX_COPIES: usize = 100;
/// Each searches its whole file.
const MAX_REPLACEMENTS: usize = 200;

fn list<T>(field: &Option<Vec<T>>) -> &[T] {
    field.as_deref().unwrap_or_default()
}

pub struct Staged {
    pub files: Manifest,
    pub retimed: Option<Retimed>,
    pub blocks: Option<Vec<Added>>,
}

/// `files` are those that the edit leaves of the film.
fn install(project: &Project, files: &Manifest, names: &[String]) -> Result<Installation> {
    let hash = |path: &str| Ok(files.get(path).map(|blob| blob.sha256.clone()));
    let record = files.contains_key(RECORD).then(|| current_text(project, RECORD)).transpose()?.map(String::into_bytes);
    motion_catalogue::install_blocks(names, &Film { hash: &hash, record, overwrites: false })
}

/// Checks the whole edit before it adds anything to the batch.
pub fn stage(project: &Project, batch: &mut Batch<Guest>, input: &Input) -> Result<Staged> {
    for (field, count, limit) in [
        ("copyFiles", list(&input.copy_files).len(), MAX_COPIES),
        ("replacements", list(&input.replacements).len(), MAX_REPLACEMENTS),
    ] {
        if count > limit {
            return Err(Code::LimitExceeded
                .with(format!("{field} has {count} items, and the limit is {limit}. Send them in several edits.")));
        }
    }
    let mut files = project.current.files.clone();
    let mut named = BTreeSet::new();
    let mut claim = |path: &str, field: String| match named.insert(path.to_owned()) {
        true => Ok(()),
        false => {
            Err(Error::invalid(&field, &format!("names {path} a second time. Write, copy or delete each path once.")))
        }
    };
    for (index, path) in list(&input.delete_files).iter().enumerate() {
        // A file that was made directly can be deleted whatever its name.
        let path = if files.contains_key(path) { path } else { paths::plain(path)? };
        claim(path, format!("deleteFiles[{index}]"))?;
        files.remove(path).ok_or_else(|| missing(project, path))?;
    }
    let installed = input.add_blocks.as_ref().map(|names| install(project, &files, names)).transpose()?;
    let (mut added, blocks) = installed.map(|all| (all.files, Some(all.blocks))).unwrap_or_default();
    let mut copies = Vec::new();
    for (index, CopiedFile { path, source_path }) in list(&input.copy_files).iter().enumerate() {
        let (path, source) =
            (paths::plain(path)?, source_file(project, source_path, &format!("/copyFiles/{index}/sourcePath"))?);
        claim(path, format!("copyFiles[{index}].path"))?;
        copies.push((path, source));
    }
    let mut texts = BTreeMap::new();
    for (index, WrittenFile { path, content }) in list(&input.files).iter().enumerate() {
        claim(paths::text(path)?, format!("files[{index}].path"))?;
        texts.insert(paths::text(path)?, content.clone());
    }
    for (index, replacement) in list(&input.replacements).iter().enumerate() {
        let path = paths::text(&replacement.path)?;
        let text = match texts.remove(path) {
            Some(text) => text,
            None => match added.remove(path) {
                Some(bytes) => as_text(path, bytes)?,
                None => {
                    claim(path, format!("replacements[{index}].path")).and_then(|()| current_text(project, path))?
                }
            },
        };
        texts.insert(
            path,
            replacement
                .apply(text)
                .map_err(|problem| Error::invalid(&format!("replacements[{index}].find"), problem))?,
        );
    }
    if let Some(values) = &input.variables {
        let text = texts
            .remove(PAGE)
            .map_or_else(|| claim(PAGE, "variables".into()).and_then(|()| current_text(project, PAGE)), Ok)?;
        let new = texts.keys().chain(copies.iter().map(|(path, _)| path)).map(|path| path.to_string());
        let paths = Vec::from_iter(files.keys().chain(added.keys()).cloned().chain(new));
        texts.insert(PAGE, motionbox_sdk::media::with_defaults(&text, &serde_json::json!(values).to_string(), &paths)?);
    }
    let mut texts: BTreeMap<String, String> = texts.into_iter().map(|(path, text)| (path.to_owned(), text)).collect();
    let mut retimed = None;
    if let Some(items) = &input.retime {
        for item in items {
            let path = paths::text(&item.path)?;
            if !files.contains_key(path) && !texts.contains_key(path) {
                return Err(missing(project, path));
            }
        }
        let (changed, report) = retime(project, &files, &texts, items)?;
        for path in changed.keys().filter(|path| !texts.contains_key(*path)) {
            claim(paths::text(path)?, "retime".into())?;
        }
        texts.extend(changed);
        retimed = Some(report);
    }

    // What the edit itself writes takes the place of a block's file.
    added.retain(|path, _| !texts.contains_key(path) && copies.iter().all(|(own, _)| own != path));
    files.extend(
        added.iter().map(|(path, bytes)| (path.clone(), Blob { sha256: sha256(bytes), size: bytes.len() as u64 })),
    );
    files.extend(
        texts.iter().map(|(path, text)| (path.to_string(), Blob { sha256: sha256(text), size: text.len() as u64 })),
    );
    for (path, source) in &copies {
        files.insert(path.to_string(), Blob { sha256: String::new(), size: source.size()? });
    }
    paths::check_write(&project.current.files, &files)?;
    for (path, source) in copies {
        files.insert(path.to_owned(), batch.add_file(&source, MAX_FILE_BYTES)?);
    }
    for (path, bytes) in texts.into_iter().map(|(path, text)| (path, text.into_bytes())).chain(added) {
        if project.current.files.get(&path) != files.get(&path) {
            batch.add_bytes(&bytes)?;
        }
    }
    Ok(Staged { files, retimed, blocks })
}

fn missing(project: &Project, path: &str) -> Error {
    match project.film.stat(path) {
        Err(error) => error.into(),
        Ok(Some(_)) => paths::refuse(path, "is a folder, a link or a special file. Name a regular file."),
        Ok(None) => {
            Code::FileNotFound.with(format!("the film has no file {path}. motion_get_project lists its files."))
        }
    }
}

fn current_text(project: &Project, path: &str) -> Result<String> {
    let blob = project.current.files.get(path).ok_or_else(|| missing(project, path))?;
    paths::check_editable(path, blob.size)?;
    as_text(path, project.film.read(path)?)
}

fn as_text(path: &str, bytes: Vec<u8>) -> Result<String> {
    let not_text = |_| Code::FileNotUtf8.with(format!("{path} is not UTF-8 text. Write it whole with files."));
    String::from_utf8(bytes).map_err(not_text)
}

impl Replacement {
    fn apply(&self, mut text: String) -> std::result::Result<String, &'static str> {
        // A file with CRLF line ends is matched as if it had LF, and keeps its CRLF.
        let is_crlf = text.contains("\r\n") && text.matches('\n').count() == text.matches("\r\n").count();
        let in_style =
            |part: &str| if is_crlf { part.replace("\r\n", "\n").replace('\n', "\r\n") } else { part.to_owned() };
        let find = in_style(&self.find);
        let start = text.find(&find).ok_or("does not occur in the file. Read the file, and copy the text exactly.")?;
        if text[text.ceil_char_boundary(start + 1)..].contains(&find) {
            return Err("occurs more than once. Add the text around it, so that it matches once.");
        }
        text.replace_range(start..start + find.len(), &in_style(&self.replace));
        Ok(text)
    }
}
