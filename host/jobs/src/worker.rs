//! A project's job, from its claim to its outcome.

use crate::fraction::fraction;
use crate::lifecycle::{Exported, Job, Order, Task, export};
use crate::outcome::with_report;
use motionbox_engine::{Options, Progress, Rendered, Settings};
use motionbox_files::{Digest, Files, Folder, OpenFile};
use motionbox_model::{Code, Result};
use motionbox_page::FilmFiles;
use motionbox_project::{Ended, Expected, Frozen, Native, Outcome};
use std::path::Path;

type Record = motionbox_project::Job<Native>;

struct Version(Frozen);

impl FilmFiles for Version {
    fn open_exact(&self, path: &str) -> motionbox_files::Result<OpenFile> {
        self.0.open(path)
    }

    fn in_other_case(&self, path: &str) -> Option<String> {
        self.0.paths().find(|own| *own != path && own.to_lowercase() == path.to_lowercase()).cloned()
    }
}

struct ProjectJob<'a> {
    stored: Record,
    copy: Option<&'a Path>,
}

/// Does the job in `folder`. Whatever goes wrong with the export is the job's outcome, and no error here.
pub fn work(folder: &Path, settings: &Settings, copy: Option<&Path>) -> Result<()> {
    let job = ProjectJob { stored: Record::open(Folder::at(folder)?)?, copy };
    let result = job.run(settings);
    if result.as_ref().is_err_and(|error| error.code == Code::DiskFull) {
        job.stored.give_up_for_space()?;
    }
    result
}

impl ProjectJob<'_> {
    fn run(&self, settings: &Settings) -> Result<()> {
        let (stored, asked) = (&self.stored, &self.stored.record.order);
        if !stored.claim()? {
            return Ok(());
        }
        let options = Options {
            format: asked.format,
            quality: asked.quality,
            sound: asked.audio,
            loudness: asked.loudness,
            // The request was refused if its rate did not parse.
            rate: asked.fps.as_ref().and_then(|text| text.parse().ok()),
            transparent: asked.transparent,
            start: asked.range.start,
            end: asked.range.end,
            ..Options::default()
        };
        // The folder of the project's exports.
        let task = Task::Render(options, Some(motionbox_files::split(&stored.dir.location()).0.to_owned()));
        let order = Order { entry: &asked.entry, variables: asked.variables.clone(), task };
        let Exported { saved, report, progress } = export(settings, self, order);
        let ended =
            saved.unwrap_or_else(|error| if stored.should_stop() { Ended::Cancelled } else { Ended::Failed(error) });
        let outcome = Outcome { progress: Some(self.to_stored(progress)), ..Record::plain_outcome(ended) };
        if !matches!(stored.end(report.into_iter().fold(outcome, with_report))?.ended, Ended::Completed { .. }) {
            stored.dir.remove(&stored.video_name())?;
            stored.dir.remove(Record::SHEET)?;
            stored.captions_name().map(|name| stored.dir.remove(&name)).transpose()?;
        }
        Ok(())
    }

    fn to_stored(&self, progress: Progress) -> motionbox_project::Progress {
        let expected = progress.expected.map(|video| Expected {
            width: video.width,
            height: video.height,
            fps: video.rate.per_second(),
            duration: Some(video.seconds()),
            frames: Some(video.frames),
            audio: self.stored.record.order.audio,
        });
        motionbox_project::Progress { stage: progress.stage, fraction: fraction(progress), expected, reported_ms: 0 }
    }
}

impl Job for ProjectJob<'_> {
    type Files = Version;
    type Saved = Ended;

    fn open(&self) -> Result<Version> {
        Frozen::of(&self.stored).map(Version)
    }

    fn heartbeat(&self, progress: Progress) -> bool {
        // A report that cannot be written is made up for by the next.
        let _ = self.stored.report(&self.to_stored(progress));
        !self.stored.should_stop()
    }

    fn save(&self, video: &Rendered) -> Result<Ended> {
        let (folder, file, Digest { sha256, size }) = (&self.stored.dir, video.verified()?, video.digest()?);
        folder.clone_file(&video.contact_sheet()?, Record::SHEET)?;
        if let Some((format, name)) = self.stored.record.order.captions.zip(self.stored.captions_name()) {
            folder.write(&name, format.write(&video.report.subtitles).as_bytes())?;
        }
        video.save(folder, &self.stored.video_name())?;
        // The last chance to cancel. From here the job completes, whatever is asked.
        if self.stored.should_stop() {
            return Err(Code::Cancelled.with("the work was cancelled"));
        }
        let place = |path: &Path| Folder::place_new(path, |folder, draft| folder.clone_file(&file, draft));
        let copy = self.copy.map(|path| Ok(place(path).map(|()| path.display().to_string())?));
        Ok(Ended::Completed { bytes: size, sha256, copy })
    }
}
