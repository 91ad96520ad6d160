//! [`FolderJob`]: the export of a film's folder to a file, while its command waits.

use crate::lifecycle::Job;
use crate::sides::Sides;
use crate::source::Source;
use motionbox_engine::{Options, Progress, Rendered, Reporter, check_sequence_folder};
use motionbox_files::{Files, Folder, Sharing};
use motionbox_media::Ffmpeg;
use motionbox_model::{Code, Error, Format, Result, VideoSpec};
use motionbox_project::{Host, Native, next_output, timestamp};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub struct FolderJob<'a> {
    pub film: &'a Folder,
    /// Absolute. By default the video gets the next free name in the film's `out/`.
    pub out: Option<PathBuf>,
    pub options: &'a Options,
    pub sides: Sides,
    /// The absolute path of each of those. One that has none goes beside the video.
    pub side_paths: Vec<Option<PathBuf>>,
    pub began: Instant,
    pub progress: Reporter<'a>,
}

/// The folder of a file, which is made if need be, and its name.
fn place_of(path: &Path) -> Result<(Folder, &str)> {
    let parts = path.parent().zip(path.file_name().and_then(|name| name.to_str()));
    let (folder, name) =
        parts.ok_or_else(|| Code::InvalidArgument.with(format!("{path:?} is no file's name in Unicode")))?;
    Ok((Folder::create(folder)?, name))
}

impl FolderJob<'_> {
    fn named(&self) -> Result<Option<(Folder, &str)>> {
        self.out.as_deref().map(place_of).transpose()
    }

    /// Logs the video where om does.
    fn save_numbered(&self, ffmpeg: &Ffmpeg, video: &Rendered) -> Result<PathBuf> {
        let (film, VideoSpec { format, rate, .. }) = (self.film, video.report.expected);
        film.make_folder(".om")?;
        let _naming = film.lock(".om/renders.lock", Sharing::Exclusive, Duration::from_secs(600))?;
        let out = next_output(film, format.extension(), &[])?;
        film.make_folder("out")?;
        video.save(ffmpeg, &film.folder("out")?, &out.file_name().unwrap_or_default().to_string_lossy())?;
        let line = json!({
            "at": timestamp(Native::now()), "out": out, "fps": rate.per_second(), "format": format.extension(),
            "engine": "motionbox", "seconds": self.began.elapsed().as_secs_f32(),
        });
        film.append(".om/renders.jsonl", format!("{line}\n").as_bytes())?;
        Ok(out)
    }
}

impl Job for FolderJob<'_> {
    type Saved = PathBuf;

    fn open(&self) -> Result<Source> {
        Ok(Source::Folder(self.film.clone()))
    }

    fn check_destination(&self) -> Result<()> {
        self.side_paths.iter().flatten().try_for_each(|path| place_of(path).map(drop))?;
        let is_sequence = |name: &str| self.options.format == Format::Png && Format::of_name(name) != Some(Format::Png);
        if let Some((folder, name)) = self.named()?.filter(|(_, name)| is_sequence(name)) {
            check_sequence_folder(&folder, name)?;
        }
        let trial = format!(".{}.partial", Native::new_id());
        let try_in = |folder: &Folder| folder.write(&trial, b"\n").and_then(|()| folder.remove(&trial));
        let tried = match self.named()? {
            Some((folder, name)) => folder.stat(name).and_then(|_| try_in(&folder)),
            None => {
                [".om", "out"].iter().try_for_each(|name| try_in(&self.film.folder(name).unwrap_or(self.film.clone())))
            }
        };
        tried.map_err(|cause| Error {
            message: format!("the video cannot be saved there; give --out another place: {cause}"),
            ..cause.into()
        })
    }

    fn heartbeat(&self, progress: Progress) -> bool {
        (self.progress)(progress);
        true
    }

    fn save(&self, ffmpeg: &Ffmpeg, video: &Rendered) -> Result<PathBuf> {
        let sides = self.sides.make(ffmpeg, video, self.options)?;
        let out = match self.named()?.zip(self.out.clone()) {
            Some(((folder, name), out)) => video.save(ffmpeg, &folder, name).map(|()| out),
            None => self.save_numbered(ffmpeg, video),
        }?;
        for ((extension, path), content) in self.sides.extensions().zip(&self.side_paths).zip(sides) {
            let path = path.clone().unwrap_or_else(|| out.with_extension(extension));
            place_of(&path).and_then(|(folder, name)| Ok(folder.write(name, &content)?))?;
        }
        Ok(out)
    }
}
