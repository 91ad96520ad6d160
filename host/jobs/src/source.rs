//! [`Source`]: where an export's film is read from.

use motionbox_files::Files;
use motionbox_files::{Folder, OpenFile, split};
use motionbox_model::Result;
use motionbox_page::FilmFiles;
use motionbox_project::{Frozen, walk};
use std::sync::Arc;

#[derive(Clone)]
pub enum Source {
    Folder(Folder),
    Version(Arc<Frozen>),
}

impl FilmFiles for Source {
    fn open_exact(&self, path: &str) -> motionbox_files::Result<OpenFile> {
        match self {
            Self::Folder(folder) => folder.open_exact(path),
            Self::Version(version) => version.open(path),
        }
    }

    fn in_other_case(&self, path: &str) -> Option<String> {
        let is_like = |own: &&String| *own != path && own.to_lowercase() == path.to_lowercase();
        match self {
            Self::Folder(folder) => folder.in_other_case(path),
            Self::Version(version) => version.paths().find(is_like).cloned(),
        }
    }
}

impl Source {
    /// Copies every file of the film to a new folder `name` in `parent`, which may itself lie in the film.
    pub(crate) fn copy_to(&self, parent: &Folder, name: &str) -> Result<()> {
        let paths: Vec<String> = match self {
            Self::Folder(folder) => {
                let all = walk(folder, usize::MAX)?.files.into_iter().map(|(path, _)| path);
                let is_inside = parent.path().starts_with(folder.path());
                all.filter(|path| !(is_inside && folder.path().join(path).starts_with(parent.path()))).collect()
            }
            Self::Version(version) => version.paths().cloned().collect(),
        };
        for path in paths {
            let copy = format!("{name}/{path}");
            parent.make_folder(split(&copy).0)?;
            parent.clone_file(&self.open_exact(&path)?, &copy)?;
        }
        Ok(())
    }
}
