//! `media`: the engine, previews and exports, on handles.

use super::{Destination, Dir, File, Result, State, failed};
use crate::bindings::motionbox::host::media::{self as wit, Host};
use crate::bindings::motionbox::host::types::Error;
use motionbox_engine::{self as engine, Code, Expected, Film, MediaInfo, Run};
use motionbox_files::Lock;
use motionbox_film::{Finding, Severity};
use motionbox_registry::MediaOperation;
use wasmtime::component::Resource;

const MAX_STILLS: usize = 64;

impl State {
    fn allow(&self, operation: MediaOperation) -> Result<()> {
        if self.tool.grants.media.contains(&operation) {
            return Ok(self.check_running()?);
        }
        Err(self.denied(format_args!("the media operation {operation:?}")))
    }

    /// Runs work whose processes end when it does, or when the call does.
    fn with_engine<T>(&self, operation: MediaOperation, work: impl FnOnce(&Run) -> engine::Result<T>) -> Result<T> {
        self.allow(operation)?;
        let run = Run::new(&self.environment.engine)?;
        self.call.attach(Some(run.clone()));
        let result = work(&run);
        self.call.attach(None);
        Ok(result?)
    }
}

impl File {
    fn info(&self, run: &Run, name: &str) -> engine::Result<&MediaInfo> {
        match self.probed.get() {
            Some(info) => Ok(info),
            None => engine::probe(run, &self.open, name).map(|info| self.probed.get_or_init(|| info)),
        }
    }
}

impl From<Finding> for wit::Finding {
    fn from(Finding { severity, code, file, line, message, fix }: Finding) -> Self {
        Self { is_error: severity == Severity::Error, code: code.to_owned(), file, line, message, fix }
    }
}

impl Host for State {
    fn probe(&mut self, input: Resource<File>, name: String) -> Result<wit::MediaInfo> {
        let file = self.handles.get(&input)?;
        let MediaInfo { container, brand, duration, video, audio } =
            self.with_engine(MediaOperation::Probe, |run| file.info(run, &name))?.clone();
        let video =
            video.map(|v| wit::Video { codec: v.codec, width: v.width, height: v.height, frame_rate: v.frame_rate });
        let audio = audio.map(|a| wit::Audio { codec: a.codec, sample_rate: a.sample_rate, channels: a.channels });
        Ok(wit::MediaInfo { container, brand, duration, video, audio })
    }

    fn check_decoding(&mut self, input: Resource<File>, name: String) -> Result<()> {
        let file = self.handles.get(&input)?;
        self.with_engine(MediaOperation::CheckDecoding, |run| {
            engine::decode_first_frame(run, &file.open, &name, file.info(run, &name)?)
        })
    }

    fn measure_sound(&mut self, input: Resource<File>, name: String) -> Result<wit::Loudness> {
        let file = self.handles.get(&input)?;
        let engine::Loudness { lufs, peak, spans, .. } = self.with_engine(MediaOperation::MeasureSound, |run| {
            let audio = file.info(run, &name)?.audio.as_ref();
            let audio = audio.ok_or_else(|| Code::MediaUnreadable.with(format!("{name} has no sound")))?;
            engine::measure_sound(run, &file.open, &name, audio)
        })?;
        Ok(wit::Loudness { lufs, peak, spans })
    }

    fn lint(&mut self, film: Resource<Dir>, entry: String) -> Result<wit::LintReport> {
        self.allow(MediaOperation::Lint)?;
        let report = engine::lint(self.readable(&film)?, &entry);
        let format = report.composition.map(|composition| {
            let Expected { width, height, rate, frames } =
                Expected::new(&composition, composition.duration.unwrap_or(0.0));
            wit::Format { width, height, frame_rate: rate.per_second(), frames: composition.duration.map(|_| frames) }
        });
        Ok(wit::LintReport { format, findings: report.findings.into_iter().map(Into::into).collect() })
    }

    fn stills(
        &mut self,
        film: Resource<Dir>,
        entry: String,
        times: Vec<f64>,
        output: Resource<Dir>,
    ) -> Result<wit::StillsReport> {
        if !(1..=MAX_STILLS).contains(&times.len()) {
            return Err(Error::OverLimit(format!("stills takes 1 to {MAX_STILLS} times")).into());
        }
        let (film, output) = (self.readable(&film)?, self.writable(&output)?);
        let stills = self.with_engine(MediaOperation::Stills, |run| {
            engine::stills(run, &Film::read(film, &entry)?, &times, output)
        })?;
        let frames = stills.frames.into_iter().map(|(time, name)| wit::Still { time, name }).collect();
        Ok(wit::StillsReport { frames, contact_sheet: stills.sheet })
    }

    fn start_export(
        &mut self,
        job: Resource<Dir>,
        alive: Resource<Lock>,
        copy: Option<Resource<Destination>>,
    ) -> Result<()> {
        self.allow(MediaOperation::StartExport)?;
        let (alive, copy) = (self.handles.delete(alive)?, copy.map(|copy| self.handles.delete(copy)).transpose()?);
        let started =
            self.environment.services.start_export(self.writable(&job)?, alive, copy.as_ref().map(|copy| &*copy.0));
        started.map_err(|error| failed("WORKER_LOST", format!("cannot start the export's worker: {error}")))
    }

    fn preview_url(&mut self, film: Resource<Dir>, options: wit::PreviewOptions) -> Result<Option<String>> {
        self.allow(MediaOperation::Preview)?;
        Ok(self.environment.services.preview_url(self.readable(&film)?, options))
    }

    fn is_previewed(&mut self, film: Resource<Dir>) -> Result<bool> {
        self.allow(MediaOperation::Preview)?;
        Ok(self.environment.services.is_previewed(self.readable(&film)?))
    }

    fn download_url(&mut self, input: Resource<File>, name: String) -> Result<Option<String>> {
        self.allow(MediaOperation::Download)?;
        Ok(self.environment.services.download_url(&self.handles.get(&input)?.open, &name))
    }
}
