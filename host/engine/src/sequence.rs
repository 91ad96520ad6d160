//! Saving a PNG sequence, as a ZIP or as a folder.

use motionbox_child::Scratch;
use motionbox_files::{FileError, Files, Folder, Kind, OpenFile, Rename, optional};
use motionbox_media::{Ffmpeg, each_png, write_wav};
use motionbox_model::{Code, Error, Result};
use std::io::Read;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

const SOUND: &str = "sound.wav";

/// The frames of a verified MOV.
pub(crate) struct Sequence<'a> {
    pub ffmpeg: &'a Ffmpeg,
    pub video: OpenFile,
    /// The film's frame that it begins with.
    pub first: u32,
    pub has_sound: bool,
}

/// Refuses a folder that holds more than an earlier sequence, since all of it would be replaced.
pub fn check_sequence_folder(parent: &Folder, name: &str) -> Result<()> {
    let is_own = |name: &str| {
        let number = name.strip_prefix("frame-").and_then(|rest| rest.strip_suffix(".png"));
        number.is_some_and(|digits| digits.parse::<u32>().is_ok()) || [SOUND, ".DS_Store"].contains(&name)
    };
    let entries = optional(parent.list(name))?.unwrap_or_default();
    let has_frames = entries.iter().any(|entry| entry.name.ends_with(".png"));
    let is_other = |own: &str| !is_own(own) || (own == SOUND && !has_frames);
    let other = entries.into_iter().find(|entry| entry.kind != Kind::File || is_other(&entry.name));
    match other.or(parent.stat(name)?.filter(|own| own.kind != Kind::Folder)) {
        None => Ok(()),
        Some(other) => Err(Code::PathNotAllowed
            .with(format!("{} is in the way of the frames. Name a new or an empty folder for them.", other.name))),
    }
}

impl Sequence<'_> {
    fn each_file(&self, take: &mut dyn FnMut(&str, &mut dyn Read) -> Result<()>) -> Result<()> {
        let mut numbers = self.first..;
        let name = |number: Option<u32>| format!("frame-{:06}.png", number.unwrap_or_default());
        each_png(self.ffmpeg, &self.video, &mut |mut png| take(&name(numbers.next()), &mut png))?;
        if self.has_sound {
            let scratch = Scratch::new()?;
            write_wav(self.ffmpeg, &self.video, &scratch.path().join(SOUND))?;
            take(SOUND, &mut std::fs::File::open(scratch.path().join(SOUND))?)?;
        }
        Ok(())
    }

    pub fn save_zip(&self, folder: &Folder, name: &str) -> Result<()> {
        let mut failure = None;
        let written = folder.write_with(name, |file, target| {
            let mut zip = ZipWriter::new(file);
            let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
            let mut add = |name: &str, content: &mut dyn Read| {
                zip.start_file(name, stored).map_err(|error| unwritten(target, error.into()))?;
                std::io::copy(content, &mut zip).map(drop).map_err(|error| unwritten(target, error))
            };
            let added = self.each_file(&mut add);
            failure = added.and_then(|()| zip.finish().map_err(|error| unwritten(target, error.into()))).err();
            failure.as_ref().map_or(Ok(()), |error| Err(FileError::Other(error.message.clone())))
        });
        written.map_err(|error| failure.unwrap_or(error.into()))
    }

    /// The folder appears whole, in place of an earlier sequence.
    pub fn save_folder(&self, parent: &Folder, name: &str) -> Result<()> {
        let scratch = Scratch::within(parent.path()).map_err(|error| unwritten(parent.path(), error))?;
        let (holder, draft) = (Folder::at(scratch.path())?, scratch.path().join(name));
        holder.make_folder(name)?;
        self.each_file(&mut |file, content| {
            let path = draft.join(file);
            let copied = std::fs::File::create(&path).and_then(|mut own| std::io::copy(content, &mut own));
            copied.map(drop).map_err(|error| unwritten(&path, error))
        })?;
        check_sequence_folder(parent, name)?;
        let how = if parent.stat(name)?.is_some() { Rename::Swap } else { Rename::IfAbsent };
        Ok(holder.rename(name, parent, name, how)?)
    }
}

fn unwritten(path: &std::path::Path, error: std::io::Error) -> Error {
    let message = format!("cannot write {}: {error}", path.display());
    Error { message, ..error.into() }
}
