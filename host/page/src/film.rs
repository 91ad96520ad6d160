//! [`Film`]: files that have passed lint, and what their source declares.

use motionbox_files::{Files, Folder, OpenFile, ignored_parent, join, optional};
use motionbox_film::{Composition, Network, Outline, Report, Source, Variables, Wish};
use motionbox_model::{Code, FileError, Finding, Items, Result, Size};
use unicode_normalization::UnicodeNormalization;

/// All that a film may read.
pub trait FilmFiles: Sync {
    /// Opens the file with exactly this project-relative path.
    fn open_exact(&self, path: &str) -> motionbox_files::Result<OpenFile>;

    /// The path of a file that differs from this one only in letter case.
    fn in_other_case(&self, path: &str) -> Option<String>;

    /// Opens a file whichever Unicode form its name was typed in, since macOS and editors differ in that.
    fn find(&self, path: &str) -> motionbox_files::Result<OpenFile> {
        self.open_exact(path).or_else(|error| {
            let forms: [String; 2] = [path.nfc().collect(), path.nfd().collect()];
            forms.iter().filter(|form| *form != path).find_map(|form| self.open_exact(form).ok()).ok_or_else(|| {
                self.in_other_case(path)
                    .map_or(error, |own| FileError::NotFound(format!("it has {own}, and case counts")))
            })
        })
    }
}

impl FilmFiles for Folder {
    fn open_exact(&self, path: &str) -> motionbox_files::Result<OpenFile> {
        match ignored_parent(path) {
            Some(folder) => Err(FileError::Denied(format!("{folder}/ is never part of a film"))),
            None => {
                optional(self.open(path))?.ok_or_else(|| FileError::NotFound("it is not in the film's folder".into()))
            }
        }
    }

    fn in_other_case(&self, path: &str) -> Option<String> {
        let found = path.split('/').try_fold(String::new(), |folder, name| {
            let mut names = self.list(&folder).ok()?.into_iter().map(|entry| entry.name);
            Some(join(&folder, &names.find(|own| own.to_lowercase() == name.to_lowercase())?))
        });
        found.filter(|found| found != path)
    }
}

pub(crate) struct FilmSource<'a>(pub &'a dyn FilmFiles);

impl Source for FilmSource<'_> {
    fn size(&self, path: &str) -> Option<u64> {
        self.0.find(path).and_then(|file| file.size()).ok()
    }

    fn in_other_case(&self, path: &str) -> Option<String> {
        self.0.in_other_case(path)
    }

    fn read(&self, path: &str) -> std::result::Result<Vec<u8>, String> {
        self.0.find(path).and_then(|file| file.read_range(0, u64::MAX)).map_err(|error| error.to_string())
    }
}

pub fn lint(files: &dyn FilmFiles, entry: &str, network: Network, values: &Variables) -> Report {
    motionbox_film::lint(&FilmSource(files), entry, network, values)
}

#[derive(Clone)]
pub struct Film<'a> {
    pub files: &'a dyn FilmFiles,
    pub entry: &'a str,
    pub outline: Outline,
    /// What the request gives its variables.
    pub values: Variables,
    /// Whether there is nothing behind the page, and whether the page's own background is taken away too.
    pub is_transparent: bool,
    pub clears_background: bool,
    /// The samples of motion blur for all of it, in place of what it asks for itself.
    pub blur: Option<u32>,
    pub composition: Composition,
    pub warnings: Vec<Finding>,
}

impl<'a> Film<'a> {
    /// Fails, listing them, if lint finds errors.
    pub fn read(files: &'a dyn FilmFiles, entry: &'a str, network: Network, values: Variables) -> Result<Self> {
        const SHOWN: usize = 20;
        let report = lint(files, entry, network, &values);
        let mut errors: Vec<String> = report.errors().map(ToString::to_string).collect();
        if let Some(film) = Self::of(files, entry, report, values).filter(|_| errors.is_empty()) {
            return Ok(film);
        }
        if errors.len() > SHOWN {
            let more = format!("and {} more", errors.len() - SHOWN);
            errors.splice(SHOWN.., [more]);
        }
        Err(Code::ProjectValidationFailed.with(format!("the film cannot be rendered:\n{}", errors.join("\n"))))
    }

    /// Laid out at another size, or drawn at another scale.
    pub fn resized(self, size: Option<Size>, scale: Option<u32>) -> Result<Self> {
        Ok(Self { composition: self.composition.resized(size, scale)?, ..self })
    }

    /// The videos of a batch of it.
    pub fn items(&self, wish: &Wish<'_>) -> Result<Items> {
        let has_file = |path: &str| self.files.find(path).is_ok();
        motionbox_film::items(wish, &self.outline.all_variables(), self.composition.own_size, &has_file)
    }

    pub fn of(files: &'a dyn FilmFiles, entry: &'a str, report: Report, values: Variables) -> Option<Self> {
        let Report { composition, outline, findings: warnings } = report;
        let (values, composition) = (motionbox_film::fitted(&outline.all_variables(), values), composition?);
        Some(Self {
            files,
            entry,
            outline,
            values,
            is_transparent: false,
            clears_background: false,
            blur: None,
            composition,
            warnings,
        })
    }
}
