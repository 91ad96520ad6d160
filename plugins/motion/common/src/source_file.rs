//! A file that a call names, in its project or in a workspace.

use crate::Project;
use motionbox_files::Files;
use motionbox_model::Result;
use motionbox_project::paths;
use motionbox_sdk::files;

/// `path` is the call's text at `pointer`. One that is relative, or lies in the project's directory, is the project's own.
pub fn source_file(project: &Project, path: &str, pointer: &str) -> Result<files::File> {
    let inside = path.strip_prefix(&project.film.location()).and_then(|rest| rest.strip_prefix('/'));
    let inside = inside.filter(|rest| paths::plain(rest).is_ok());
    match inside.or(Some(path).filter(|path| !path.starts_with('/'))) {
        Some(own) => Ok(project.film.open(paths::plain(own)?)?),
        None => Ok(files::argument_file(pointer)?),
    }
}
