//! The gallery: the built-in templates at once, a catalogue's when it has answered, and either as a film to play.

use crate::api::DEFAULT_ENTRY;
use crate::opened::Opened;
use crate::rejection::{Answer, Body, parse};
use axum::extract::Query;
use axum::{Extension, Json};
use include_dir::Dir;
use motionbox_cache::key_of;
use motionbox_child::Scratch;
use motionbox_files::{Files, Folder, OpenFile, split};
use motionbox_film::{Variables, file_url};
use motionbox_model::{Code, Result};
use motionbox_page::{Film, runtime};
use motionbox_project::{MAX_FILE_BYTES, Search};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

#[derive(Default)]
pub(super) struct Gallery {
    /// The lines of the catalogue's index that are not built in.
    remote: Mutex<Vec<Value>>,
    /// The templates that have been played, by a hash of what they hold.
    unpacked: Mutex<HashMap<String, Scratch>>,
}

/// As the lines of the index have them.
fn built_in(templates: &Dir<'_>) -> Vec<Value> {
    let summary = |dir: &Dir<'_>| {
        let file = dir.get_file(dir.path().join("template.json"))?;
        let mut summary: Value = serde_json::from_slice(file.contents()).ok()?;
        (summary["templateId"], summary["kind"]) = (json!(dir.path()), json!("template"));
        summary["isBuiltIn"] = true.into();
        Some(summary)
    };
    templates.dirs().filter_map(summary).collect()
}

/// Its title, summary and tags, in all its languages.
fn words_of(template: &Value) -> String {
    let translations = template["translations"].as_object().into_iter().flat_map(|all| all.values());
    let texts = [template].into_iter().chain(translations).flat_map(|one| {
        [&one["title"], &one["summary"]].into_iter().chain(one["tags"].as_array().into_iter().flatten())
    });
    texts.filter_map(Value::as_str).collect::<Vec<_>>().join("\n")
}

#[derive(Deserialize)]
pub(super) struct Filter {
    #[serde(default)]
    query: String,
}

/// It never waits for the network.
pub(super) async fn list(
    opened: Opened,
    Extension(gallery): Extension<Arc<Gallery>>,
    Query(Filter { query }): Query<Filter>,
) -> Answer<Value> {
    opened.check_has_data_folder()?;
    let (search, mut templates) = (Search::new(&query), built_in(opened.shared.setup.templates));
    templates.extend(gallery.remote.lock().iter().cloned());
    templates.retain(|template| search.finds(&words_of(template)));
    Ok(Json(json!({ "templates": templates })))
}

/// Asks the catalogue, for as long as that takes.
pub(super) async fn refresh(opened: Opened, Extension(gallery): Extension<Arc<Gallery>>) -> Answer<Value> {
    opened.check_has_data_folder()?;
    let listed = opened.call("motion_list_templates", json!({})).await?;
    let index = tokio::fs::read_to_string(listed["indexPath"].as_str().unwrap_or_default()).await?;
    let is_remote = |line: &Value| {
        line["kind"] != "block"
            && line["templateId"].as_str().is_some_and(|id| !opened.shared.setup.templates.contains(id))
    };
    *gallery.remote.lock() = index.lines().flat_map(serde_json::from_str).filter(is_remote).collect();
    Ok(Json(json!({ "isWhole": listed["warning"].is_null() })))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Choice {
    template_id: String,
}

/// What `motion_get_template` says of a catalogue's file.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Downloaded {
    path: String,
    local_path: String,
}

/// Gives the URLs and the size of a template's film, or the URL of a reference video. It makes no project.
pub(super) async fn play(opened: Opened, Extension(gallery): Extension<Arc<Gallery>>, body: Body) -> Answer<Value> {
    opened.check_has_data_folder()?;
    let Choice { template_id: id } = parse(body)?;
    let own = opened.shared.setup.templates.dirs().find(|dir| dir.path().as_os_str() == id.as_str());
    let entry = match own {
        Some(_) => json!({ "template": { "templateId": id }, "files": [] }),
        None => opened.call("motion_get_template", json!({ "templateId": id })).await?,
    };
    let unpack = move |Opened { shared, .. }: &Opened| {
        let downloads = Vec::<Downloaded>::deserialize(&entry["files"]).map_err(std::io::Error::from)?;
        let film = gallery.folder(key_of(&(&id, &entry["files"])), |film| match own {
            Some(dir) => write_built_in(dir, &format!("{id}/"), film),
            None => downloads.iter().try_for_each(|Downloaded { path, local_path }| {
                film.make_folder(split(path).0)?;
                Ok(film.copy(&OpenFile::at(local_path.as_ref())?, path, MAX_FILE_BYTES).map(drop)?)
            }),
        })?;
        let top = format!(
            "{}/{}",
            shared.film_origin,
            shared.films.key((film.path().to_owned(), DEFAULT_ENTRY.into(), None))
        );
        if entry["template"]["kind"] == "reference_video" {
            let video = downloads.iter().find(|file| runtime::content_type(&file.path).starts_with("video/"));
            let video = video.ok_or_else(|| Code::FileNotFound.with("this entry lists no video."))?;
            return Ok(json!({ "videoUrl": format!("{top}{}", file_url(&video.path)) }));
        }
        let size = Film::read(&film, DEFAULT_ENTRY, shared.setup.settings.network, Variables::new())?.composition;
        let (url, page) = (format!("{top}{}", file_url(DEFAULT_ENTRY)), shared.page_path(Some((film.path(), &id))));
        Ok(json!({ "url": url, "width": size.width, "height": size.height, "soundUrl": format!("{page}/sound") }))
    };
    Ok(Json(opened.blocking(unpack).await?))
}

impl Gallery {
    /// A folder that lasts as long as the server. `fill` is called the first time.
    fn folder(&self, key: String, fill: impl FnOnce(&Folder) -> Result<()>) -> Result<Folder> {
        let mut unpacked = self.unpacked.lock();
        let scratch = match unpacked.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let scratch = Scratch::new()?;
                fill(&Folder::at(scratch.path())?)?;
                place.insert(scratch)
            }
        };
        Ok(Folder::at(scratch.path())?)
    }
}

/// The paths in `dir` start with `top`.
fn write_built_in(dir: &Dir<'_>, top: &str, film: &Folder) -> Result<()> {
    for file in dir.files() {
        let path = &file.path().to_string_lossy()[top.len()..];
        film.make_folder(split(path).0)?;
        film.write(path, file.contents())?;
    }
    dir.dirs().try_for_each(|inner| write_built_in(inner, top, film))
}
