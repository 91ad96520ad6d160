//! [`ProjectJob`]: the export of a project's version, which reports to its job's folder.

use crate::fraction::{Pace, fraction};
use crate::launch::Launching;
use crate::lifecycle::{Exported, Job, Order, export};
use crate::outcome::with_report;
use crate::sides::Sides;
use crate::source::Source;
use motionbox_engine::{Options, Progress, Rendered, Reporter};
use motionbox_files::{Digest, Files, Folder, OpenFile};
use motionbox_media::Ffmpeg;
use motionbox_model::{Code, Error, Result};
use motionbox_page::{Film, Toolchain};
use motionbox_project::{Ended, Expected, Frozen, Native, Outcome};
use parking_lot::Mutex;
use std::path::Path;

pub(crate) type Record = motionbox_project::Job<Native>;

pub(crate) struct ProjectJob<'a> {
    pub stored: Record,
    pub launching: &'a Launching,
    pub options: Options,
    pub sides: Sides,
    pub pace: Mutex<Pace>,
    copy: Option<&'a Path>,
}

/// Makes a new file, and gives its path.
pub(crate) fn place_copy(file: &OpenFile, path: &Path) -> Result<String> {
    Folder::place_new(path, |folder, draft| folder.clone_file(file, draft))?;
    Ok(path.display().to_string())
}

impl<'a> ProjectJob<'a> {
    pub fn new(stored: Record, launching: &'a Launching, copy: Option<&'a Path>) -> Self {
        let asked = &stored.record.order;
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
            size: asked.size,
            scale: asked.scale,
            blur: asked.blur,
            max_mb: asked.max_mb,
            poster_at: asked.poster,
            ..Options::default()
        };
        let sides = Sides { poster: asked.poster.map(|_| "jpg".into()), captions: asked.captions };
        Self { stored, launching, options, sides, pace: Mutex::default(), copy }
    }

    /// The folder of the project's exports, which is also its name in the render cache.
    pub fn exports(&self) -> String {
        motionbox_files::split(&self.stored.dir.location()).0.to_owned()
    }

    /// Where a copy goes, if one was asked for.
    pub fn copy(&self) -> Option<Result<&Path>> {
        let denied = || Code::PathNotAllowed.with("the server that took this job over has another workspace.");
        self.stored.record.order.output_path.as_ref().map(|_| self.copy.ok_or_else(denied))
    }

    /// How an error ends it.
    pub fn ended_by(&self, error: Error) -> Ended {
        if self.stored.should_stop() { Ended::Cancelled } else { Ended::Failed(error) }
    }

    pub fn run(&self) -> Result<()> {
        let (stored, asked, name) = (&self.stored, &self.stored.record.order, self.exports());
        let Launching { settings, backend } = self.launching;
        let make = |tools: &Toolchain, source: &Source, film: &Film<'_>, progress: Reporter<'_>| {
            backend.render((settings, tools), (source, film), (&self.options, Some(&name)), progress)
        };
        let order = Order { entry: &asked.entry, variables: asked.variables.clone(), make: &make };
        let Exported { saved, report, progress } = export(settings.toolchain(None), self, order);
        let ended = saved.unwrap_or_else(|error| self.ended_by(error));
        let outcome = Outcome { progress: Some(self.to_stored(progress)), ..Record::plain_outcome(ended) };
        if !matches!(stored.end(report.into_iter().fold(outcome, with_report))?.ended, Ended::Completed { .. }) {
            let names = [stored.video_name(), Record::SHEET.into()].into_iter().chain(self.side_names());
            names.into_iter().try_for_each(|name| stored.dir.remove(&name))?;
        }
        Ok(())
    }

    fn side_names(&self) -> impl Iterator<Item = String> {
        self.options.poster_at.map(|_| Record::POSTER.to_owned()).into_iter().chain(self.stored.captions_name())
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
        motionbox_project::Progress {
            stage: progress.stage,
            fraction: fraction(progress),
            expected,
            ..Default::default()
        }
    }
}

impl Job for ProjectJob<'_> {
    type Saved = Ended;

    fn open(&self) -> Result<Source> {
        Frozen::of(&self.stored).map(|version| Source::Version(version.into()))
    }

    fn heartbeat(&self, progress: Progress) -> bool {
        let mut progress = self.to_stored(progress);
        progress.seconds_left = self.pace.lock().seconds_left(progress.fraction);
        // A report that cannot be written is made up for by the next.
        let _ = self.stored.report(&progress);
        !self.stored.should_stop()
    }

    fn save(&self, ffmpeg: &Ffmpeg, video: &Rendered) -> Result<Ended> {
        let (folder, name) = (&self.stored.dir, self.stored.video_name());
        folder.clone_file(&video.contact_sheet()?, Record::SHEET)?;
        for (name, content) in self.side_names().zip(self.sides.make(ffmpeg, video, &self.options)?) {
            folder.write(&name, &content)?;
        }
        video.save(ffmpeg, folder, &name)?;
        let file = folder.open(&name)?;
        let Digest { sha256, size } = video.digest(&file)?;
        // The last chance to cancel. From here the job completes, whatever is asked.
        if self.stored.should_stop() {
            return Err(Code::Cancelled.with("the work was cancelled"));
        }
        Ok(Ended::Completed { bytes: size, sha256, copy: self.copy().map(|path| place_copy(&file, path?)) })
    }
}
