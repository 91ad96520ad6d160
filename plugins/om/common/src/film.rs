//! [`Film`]: the folder that a call names.

use crate::Result;
use motionbox_files::{is_ignored_folder, join};
use motionbox_sdk::files::{self, Dir, File, Kind};
use motionbox_sdk::{HostError, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

/// The film's folder, in a workspace or a project's directory. A relative path counts from the first workspace.
#[derive(Deserialize, JsonSchema)]
pub struct FilmPath(
    #[expect(dead_code, reason = "the host opens it")]
    #[schemars(length(min = 1, max = 4096))]
    String,
);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OnlyPath {
    pub path: FilmPath,
}

pub fn path_error(error: HostError) -> ToolError {
    match error {
        HostError::Denied(message) | HostError::Exists(message) => ToolError::new("PATH_NOT_ALLOWED", message),
        other => other.into(),
    }
}

pub struct Film {
    pub dir: Dir,
    /// Absolute, with no links.
    pub location: String,
}

impl FilmPath {
    pub const POINTER: &str = "/path";

    pub fn open(&self) -> Result<Film> {
        let dir = files::argument_folder(Self::POINTER).map_err(path_error)?;
        Ok(Film { location: dir.location(), dir })
    }
}

impl Film {
    /// A key for something that is kept for this film.
    pub fn key(&self, kind: &str) -> String {
        format!("{kind}:{}", self.location)
    }

    /// Opens a file in the folder by the absolute path that om printed.
    pub fn open(&self, path: &str) -> Result<File> {
        let inside = path.strip_prefix(&self.location).and_then(|rest| rest.strip_prefix('/'));
        let inside = inside.ok_or_else(|| {
            ToolError::new("OM_FAILED", format!("om named {path:?}, which is not in the film's folder."))
        })?;
        self.dir.open(inside).map_err(path_error)
    }

    /// When a file of its source last changed, in nanoseconds since 1970.
    pub fn changed(&self) -> Result<u64> {
        let (mut latest, mut folders) = (0, vec![String::new()]);
        while let Some(folder) = folders.pop() {
            for entry in self.dir.entries(&folder)? {
                let path = join(&folder, &entry.name);
                match entry.kind {
                    Kind::File => latest = latest.max(entry.changed),
                    Kind::Folder if !is_ignored_folder(&path) => folders.push(path),
                    _ => {}
                }
            }
        }
        Ok(latest)
    }

    /// The id that was given, or else that of the comment last handed out for this film.
    pub fn comment_id(&self, given: Option<String>) -> Result<String> {
        let id = given.map_or_else(|| motionbox_sdk::connection::get(&self.key("comment")), |id| Ok(Some(id)))?;
        let none = "no comment has been handed out for this film. Call om_inbox_next first, or give an id.";
        id.ok_or_else(|| ToolError::new("COMMENT_NOT_FOUND", none))
    }
}
