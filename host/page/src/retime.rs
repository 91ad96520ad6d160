//! Retiming a film that lies in a folder.

use crate::film::{FilmFiles, FilmSource};
use motionbox_film::{Retime, Retimed, Source};
use motionbox_media::{Ffmpeg, probe};
use motionbox_model::Result;

struct Overlaid<'a> {
    files: FilmSource<'a>,
    text_of: &'a dyn Fn(&str) -> Option<String>,
}

impl Source for Overlaid<'_> {
    fn size(&self, path: &str) -> Option<u64> {
        self.files.size(path).or_else(|| Some((self.text_of)(path)?.len() as u64))
    }

    fn read(&self, path: &str) -> std::result::Result<Vec<u8>, String> {
        (self.text_of)(path).map_or_else(|| self.files.read(path), |text| Ok(text.into_bytes()))
    }
}

/// `text_of` gives the texts that stand in for the film's files.
pub fn retime(
    files: &dyn FilmFiles,
    text_of: &dyn Fn(&str) -> Option<String>,
    pages: &[String],
    seconds_of: &dyn Fn(&str) -> Option<f64>,
    items: &[Retime],
) -> Result<Retimed> {
    motionbox_film::retime(&Overlaid { files: FilmSource(files), text_of }, pages, seconds_of, items)
}

/// The length of a media file of the film, unless it cannot be read.
pub fn media_seconds(ffmpeg: &Ffmpeg, files: &dyn FilmFiles, path: &str) -> Option<f64> {
    probe(ffmpeg, &files.find(path).ok()?, path).ok()?.duration
}
