//! `media`: the engine, previews and exports, on handles.

use super::{Destination, Dir, File, Result, State, failed};
use crate::bindings::motionbox::host::media::{self as wit, Host};
use crate::bindings::motionbox::host::types::Error;
use motionbox_engine::{self as engine, Code, Expected, Film, MediaInfo, Run};
use motionbox_files::{Files, Lock};
use motionbox_film::{Finding, MAX_SECONDS, Severity, Variables};
use motionbox_registry::MediaOperation;
use wasmtime::component::Resource;

const MAX_STILLS: usize = 64;
const CHECKED_FRAMES: usize = 24;
const MAX_IMAGES: usize = 4;
const MAX_NOTICE_BYTES: usize = 64 << 10;

impl State {
    fn allow(&self, operation: MediaOperation) -> Result<()> {
        if self.tool.grants.media.contains(&operation) {
            return Ok(self.check_running()?);
        }
        Err(self.denied(format_args!("the media operation {operation:?}")))
    }

    /// Runs work whose processes end when it does, or when the call does. Only an idle browser stays.
    fn with_engine<T>(&self, operation: MediaOperation, work: impl FnOnce(&Run) -> engine::Result<T>) -> Result<T> {
        self.allow(operation)?;
        let (settings, warm) = (&self.environment().engine, &self.toolbox.warm);
        let run = if operation == MediaOperation::Stills { warm.take(settings) } else { Run::new(settings) }?;
        self.call.attach(Some(run.clone()));
        let result = work(&run);
        self.call.attach(None);
        warm.keep(&run);
        Ok(result?)
    }
}

fn values(json: &str) -> engine::Result<Variables> {
    serde_json::from_str(json)
        .map_err(|error| Code::InvalidArgument.with(format!("the variables are no JSON object: {error}")))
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
    fn from(Finding { severity, code, file, line, time, message, fix }: Finding) -> Self {
        Self { is_error: severity == Severity::Error, code: code.to_owned(), file, line, time, message, fix }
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

    fn check_decoding(&mut self, input: Resource<File>, name: String) -> Result<Vec<String>> {
        let file = self.handles.get(&input)?;
        self.with_engine(MediaOperation::CheckDecoding, |run| {
            let info = file.info(run, &name)?;
            engine::decode_first_frame(run, &file.open, &name, info)?;
            info.video.as_ref().map_or(Ok(Vec::new()), |video| engine::surprises(run, &file.open, &name, video))
        })
    }

    fn write_png(&mut self, input: Resource<File>, name: String, output: Resource<Dir>, path: String) -> Result<()> {
        let (file, output) = (self.handles.get(&input)?, self.writable(&output)?);
        self.with_engine(MediaOperation::CheckDecoding, |run| {
            engine::write_png(run, &file.open, &name, (output, &path))
        })?;
        self.spend(output.stat(&path)?.map_or(0, |entry| entry.size))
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

    fn lint(&mut self, film: Resource<Dir>, entry: String) -> Result<Vec<wit::Finding>> {
        self.allow(MediaOperation::Lint)?;
        let report = engine::lint(self.readable(&film)?, &entry, self.environment().engine.network);
        Ok(report.findings.into_iter().map(Into::into).collect())
    }

    fn plan(&mut self, film: Resource<Dir>, entry: String, cut: wit::Cut) -> Result<Option<wit::Format>> {
        self.allow(MediaOperation::Lint)?;
        let asked =
            cut.fps.map(|text| text.parse()).transpose().map_err(|cause: String| Code::InvalidArgument.with(cause))?;
        let report = engine::lint(self.readable(&film)?, &entry, self.environment().engine.network);
        let Some(mut composition) = report.composition else { return Ok(None) };
        composition.rate = engine::rate_for(composition.rate, asked, cut.is_gif)?;
        let Expected { width, height, rate, frames, .. } =
            Expected::new(&composition, composition.duration.unwrap_or(MAX_SECONDS)).within(cut.start, cut.end)?;
        Ok(Some(wit::Format {
            width,
            height,
            frame_rate: rate.per_second(),
            frames: composition.duration.map(|_| frames),
        }))
    }

    fn stills(
        &mut self,
        film: Resource<Dir>,
        entry: String,
        times: Vec<f64>,
        output: Resource<Dir>,
    ) -> Result<wit::StillsReport> {
        self.stills_with(film, entry, "{}".into(), times, output)
    }

    fn check(&mut self, film: Resource<Dir>, entry: String, variables: String) -> Result<Vec<wit::Finding>> {
        let (film, values) = (self.readable(&film)?, values(&variables)?);
        let found =
            self.with_engine(MediaOperation::Stills, |run| engine::check(run, film, &entry, values, CHECKED_FRAMES))?;
        Ok(found.into_iter().map(Into::into).collect())
    }

    fn stills_with(
        &mut self,
        film: Resource<Dir>,
        entry: String,
        variables: String,
        times: Vec<f64>,
        output: Resource<Dir>,
    ) -> Result<wit::StillsReport> {
        if !(1..=MAX_STILLS).contains(&times.len()) {
            return Err(Error::OverLimit(format!("stills takes 1 to {MAX_STILLS} times")).into());
        }
        let (film, output) = (self.readable(&film)?, self.writable(&output)?);
        let stills = self.with_engine(MediaOperation::Stills, |run| {
            engine::stills(
                run,
                &Film::read(film, &entry, run.settings().network, values(&variables)?)?,
                &times,
                None,
                output,
            )
        })?;
        for name in stills.frames.iter().map(|(_, name)| name).chain([&stills.sheet]) {
            self.spend(output.stat(name)?.map_or(0, |entry| entry.size))?;
        }
        let frames = stills.frames.into_iter().map(|(time, name)| wit::Still { time, name }).collect();
        let findings = stills.findings.into_iter().map(Into::into).collect();
        Ok(wit::StillsReport { frames, contact_sheet: stills.sheet, findings })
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
            self.environment().services.start_export(self.writable(&job)?, alive, copy.as_ref().map(|copy| &*copy.0));
        started.map_err(|error| failed("WORKER_LOST", format!("cannot start the export's worker: {error}")))
    }

    fn preview_url(&mut self, film: Resource<Dir>, options: wit::PreviewOptions) -> Result<Option<String>> {
        self.allow(MediaOperation::Preview)?;
        Ok(self.environment().services.preview_url(self.readable(&film)?, options))
    }

    fn is_previewed(&mut self, film: Resource<Dir>) -> Result<bool> {
        self.allow(MediaOperation::Preview)?;
        Ok(self.environment().services.is_previewed(self.readable(&film)?))
    }

    fn tell_preview(&mut self, film: Resource<Dir>, notice: Option<String>) -> Result<()> {
        self.allow(MediaOperation::Preview)?;
        let parse = |text: String| {
            let object = serde_json::from_str(&text).ok().filter(|_| text.len() <= MAX_NOTICE_BYTES);
            object.map(serde_json::Value::Object).ok_or_else(|| {
                Error::OverLimit(format!("a notice is a JSON object of at most {MAX_NOTICE_BYTES} bytes"))
            })
        };
        self.environment().services.tell_preview(self.readable(&film)?, notice.map(parse).transpose()?);
        Ok(())
    }

    fn attach_image(&mut self, input: Resource<File>) -> Result<()> {
        let file = &self.handles.get(&input)?.open;
        let image = self.with_engine(MediaOperation::Attach, |run| engine::for_display(run, file))?;
        let mut images = self.call.images.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if images.len() == MAX_IMAGES {
            return Err(Error::OverLimit(format!("a result has at most {MAX_IMAGES} images")).into());
        }
        images.push(image);
        Ok(())
    }

    fn download_url(&mut self, input: Resource<File>, name: String) -> Result<Option<String>> {
        self.allow(MediaOperation::Download)?;
        Ok(self.environment().services.download_url(&self.handles.get(&input)?.open, &name))
    }
}
