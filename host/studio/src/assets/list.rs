//! Which of a film's files are pictures, video, sound and fonts.

use crate::opened::Opened;
use crate::rejection::Answer;
use axum::Json;
use axum::extract::Query;
use motionbox_files::{Entry, Files, Folder};
use motionbox_project::{Search, walk};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Image,
    Video,
    Audio,
    Font,
}

const EXTENSIONS: [(Kind, &str); 4] = [
    (Kind::Image, "apng avif bmp gif heic heif ico jfif jpeg jpg png svg tif tiff webp"),
    (Kind::Video, "3gp avi dv flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts webm wmv"),
    (Kind::Audio, "aac ac3 aif aiff caf flac m4a mka mp3 oga ogg opus w64 wav weba wma"),
    (Kind::Font, "otf ttc ttf woff woff2"),
];

impl Kind {
    /// By its name, so that thousands of files are listed without being opened.
    pub fn of(film: &Folder, path: &str) -> Option<Self> {
        let extension = path.rsplit_once('.')?.1.to_ascii_lowercase();
        let (kind, _) = EXTENSIONS.into_iter().find(|(_, all)| all.split(' ').any(|one| one == extension))?;
        // TypeScript has the same extensions as a broadcast stream, which soon holds a zero byte.
        let is_text =
            || film.open(path).and_then(|file| file.read_range(0, 512)).is_ok_and(|start| !start.contains(&0));
        // macOS leaves a `._NAME` beside each file on other systems' disks.
        let is_hidden = motionbox_files::split(path).1.starts_with('.');
        let is_other = is_hidden || (["ts", "mts"].contains(&extension.as_str()) && is_text());
        (!is_other).then_some(kind)
    }
}

/// Differs after each change to the file.
pub(super) fn stamp(entry: &Entry) -> String {
    format!("{:x}-{:x}-{:x}", entry.changed, entry.identity, entry.size)
}

#[derive(Deserialize)]
pub(super) struct Filter {
    #[serde(default)]
    query: String,
}

/// In the order of their paths.
pub(super) async fn list(opened: Opened, Query(Filter { query }): Query<Filter>) -> Answer<Value> {
    let search = Search::new(&query);
    let list = move |opened: &Opened| {
        let film = opened.folder()?;
        let mut files = walk(&film, usize::MAX)?.files;
        files.sort_by(|(one, _), (other, _)| one.cmp(other));
        let assets = files.iter().filter_map(|(path, entry)| {
            let kind = Kind::of(&film, path).filter(|_| search.finds(path))?;
            Some(json!({ "path": path, "kind": kind, "bytes": entry.size, "stamp": stamp(entry) }))
        });
        Ok(json!({ "assets": assets.collect::<Vec<_>>() }))
    };
    Ok(Json(opened.blocking(list).await?))
}
