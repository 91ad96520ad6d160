//! Which of a film's files are pictures, video, sound and fonts.

use crate::opened::Opened;
use crate::rejection::Answer;
use axum::Json;
use motionbox_files::{Files, Folder};
use motionbox_project::walk;
use serde::Serialize;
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

/// In the order of their paths. `stamp` differs after each change to the file.
pub(super) async fn list(opened: Opened) -> Answer<Value> {
    let list = |opened: &Opened| {
        let film = opened.folder()?;
        let mut files = walk(&film, usize::MAX)?.files;
        files.sort_by(|(one, _), (other, _)| one.cmp(other));
        let assets = files.iter().filter_map(|(path, entry)| {
            let stamp = format!("{:x}-{:x}", entry.changed, entry.identity);
            Some(json!({ "path": path, "kind": Kind::of(&film, path)?, "bytes": entry.size, "stamp": stamp }))
        });
        Ok(json!({ "assets": assets.collect::<Vec<_>>() }))
    };
    Ok(Json(opened.blocking(list).await?))
}
