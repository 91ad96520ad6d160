//! [`FolderJob`]: the export of a film's folder to a file, while its command waits.

use crate::lifecycle::Job;
use motionbox_engine::{Progress, Rendered, Reporter};
use motionbox_files::{Files, Folder, Sharing};
use motionbox_model::{Code, Error, Result, VideoSpec};
use motionbox_project::{Host, Native, next_output, timestamp};
use serde_json::json;
use std::path::PathBuf;
use std::time::{Duration, Instant};

pub struct FolderJob<'a> {
    pub film: &'a Folder,
    /// Absolute. By default the video gets the next free name in the film's `out/`.
    pub out: Option<PathBuf>,
    pub began: Instant,
    pub progress: Reporter<'a>,
}

impl FolderJob<'_> {
    /// The folder and the name of `out`.
    fn named(&self) -> Result<Option<(Folder, &str)>> {
        let Some(out) = &self.out else { return Ok(None) };
        let parts = out.parent().zip(out.file_name().and_then(|name| name.to_str()));
        let (folder, name) = parts.ok_or_else(|| Code::InvalidArgument.with("--out is not Unicode"))?;
        Ok(Some((Folder::create(folder)?, name)))
    }

    /// Logs the video where om does.
    fn save_numbered(&self, video: &Rendered) -> Result<PathBuf> {
        let (film, VideoSpec { format, rate, .. }) = (self.film, video.report.expected);
        film.make_folder(".om")?;
        let _naming = film.lock(".om/renders.lock", Sharing::Exclusive, Duration::from_secs(600))?;
        let out = next_output(film, format.extension())?;
        film.make_folder("out")?;
        video.save(&film.folder("out")?, &out.file_name().unwrap_or_default().to_string_lossy())?;
        let line = json!({
            "at": timestamp(Native::now()), "out": out, "fps": rate.per_second(), "format": format.extension(),
            "engine": "motionbox", "seconds": self.began.elapsed().as_secs_f32(),
        });
        film.append(".om/renders.jsonl", format!("{line}\n").as_bytes())?;
        Ok(out)
    }
}

impl Job for FolderJob<'_> {
    type Files = Folder;
    type Saved = PathBuf;

    fn open(&self) -> Result<Folder> {
        Ok(self.film.clone())
    }

    fn check_destination(&self) -> Result<()> {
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

    fn save(&self, video: &Rendered) -> Result<PathBuf> {
        match self.named()?.zip(self.out.clone()) {
            Some(((folder, name), out)) => video.save(&folder, name).map(|()| out),
            None => self.save_numbered(video),
        }
    }
}
