//! The templates in `shared/templates`, which are compiled in.

use crate::{Entry, ListedFile, Summary};
use include_dir::{Dir, File, include_dir};
use motionbox_model::sha256;

static TEMPLATES: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/../../../shared/templates");

const SUMMARY: &str = "template.json";

fn files_under(dir: &'static Dir<'static>) -> Vec<&'static File<'static>> {
    dir.files().chain(dir.dirs().flat_map(files_under)).collect()
}

pub(crate) fn file(id: &str, path: &str) -> &'static [u8] {
    TEMPLATES.get_file(format!("{id}/{path}")).expect("the path comes from this template's entry").contents()
}

pub(crate) fn entries() -> Vec<Entry> {
    let entry = |dir: &'static Dir<'static>| {
        let id = dir.path().to_string_lossy().into_owned();
        let summary: Summary = serde_json::from_slice(file(&id, SUMMARY)).expect("a built-in summary is well formed");
        let listed = files_under(dir).into_iter().map(|file| ListedFile {
            path: file.path().to_string_lossy()[id.len() + 1..].to_owned(),
            size: file.contents().len() as u64,
            sha256: sha256(file.contents()),
        });
        Entry {
            files: listed.filter(|file| file.path != SUMMARY).collect(),
            summary: Summary { template_id: id, ..summary },
        }
    };
    TEMPLATES.dirs().map(entry).collect()
}
