//! A film in a plain folder: the store that adopts it, and the videos in its `out/`.

use crate::{Native, NewProject, ProjectType, Request, Source, Store, walk};
use motionbox_files::{Files, Folder, optional};
use motionbox_model::Result;
use std::path::{Path, PathBuf};

impl Store<Native> {
    /// The id of the one project of a store that has an outside film. The first call makes it.
    pub fn adopt(&self, film: &Folder) -> Result<String> {
        let request = Request::new("adopt", "", &serde_json::Value::Null);
        let created = self.create(&request, None, |id, draft| {
            for (path, _) in walk(film, usize::MAX)?.files {
                optional(film.open(&path))?.map(|file| draft.add_file(&path, &file, u64::MAX)).transpose()?;
            }
            let (template_id, reference_video_id, reference_url, from_directory) = Default::default();
            let project_type = ProjectType::NaturalLanguage;
            let source = Source { project_type, template_id, reference_video_id, reference_url, from_directory };
            let project = NewProject { title: folder_name(film), requirements: "A film in a folder.".into(), source };
            Ok::<_, motionbox_model::Error>((project, id.to_owned()))
        });
        Ok(created?.0)
    }
}

/// The last name of a film's folder.
pub fn folder_name(film: &Folder) -> String {
    film.path().file_name().map_or("film".into(), |name| name.to_string_lossy().into_owned())
}

/// `out/NAME-vN.EXTENSION`, with N one above the highest of any format, there or among the `promised` paths.
pub fn next_output(film: &Folder, extension: &str, promised: &[String]) -> Result<PathBuf> {
    let start = format!("{}-v", folder_name(film));
    let entries = optional(film.list("out"))?.unwrap_or_default();
    let names =
        entries.iter().map(|entry| &*entry.name).chain(promised.iter().map(|path| motionbox_files::split(path).1));
    let numbers = names.filter_map(|name| name.strip_prefix(&start)?.split_once('.')?.0.parse::<u32>().ok());
    Ok(film.path().join(format!("out/{start}{}.{extension}", u64::from(numbers.max().unwrap_or(0)) + 1)))
}

/// The MP4, MOV or WebM in `out/` that was last written, unless it is empty.
pub fn newest_output(film: &Path) -> Option<PathBuf> {
    let videos = std::fs::read_dir(film.join("out")).ok()?.flatten().filter_map(|entry| {
        let (path, facts) = (entry.path(), entry.metadata().ok()?);
        let is_video = ["mp4", "mov", "webm"]
            .iter()
            .any(|kind| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind)));
        (is_video && facts.is_file() && facts.len() > 0).then_some((facts.modified().ok()?, path))
    });
    videos.max().map(|(_, path)| path)
}
