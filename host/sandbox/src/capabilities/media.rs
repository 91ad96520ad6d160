//! `media`: the engine, previews and exports, on handles.

use crate::bindings::motionbox::host::media::{self as wit, Host};
use crate::bindings::motionbox::host::types::Error;
use crate::handles::{Destination, Dir, File};
use crate::state::{Result, State};
use motionbox_files::{Files, Lock};
use motionbox_film::{MAX_SECONDS, Retime, Retimed, Variables, Wish};
use motionbox_media::{self as media, Ffmpeg, MediaInfo};
use motionbox_model::{Code, Finding, Format, Item, Severity, Size, Tally, VideoSpec};
use motionbox_page::{Film, Toolchain, lint, media_seconds, retime};
use motionbox_registry::MediaOperation;
use std::collections::HashMap;
use std::time::{Duration, Instant};
use wasmtime::component::Resource;

const MAX_STILLS: usize = 64;
const CHECKED_FRAMES: usize = 24;
/// How long a call waits for narration. It leaves time for the frames within a client's 60 s.
const SPEECH_SECONDS: u32 = 30;
const MAX_IMAGES: usize = 4;
/// They pass through the guest.
const MAX_ITEMS_BYTES: usize = 32 << 20;
const MAX_NOTICE_BYTES: usize = 64 << 10;

impl State {
    fn allow(&self, operation: MediaOperation) -> Result<()> {
        if self.tool.grants.media.contains(&operation) {
            return Ok(self.check_running()?);
        }
        Err(self.denied(format_args!("the media operation {operation:?}")))
    }

    /// Runs work whose processes end when it does, or when the call does. Only an idle browser stays.
    fn with_engine<T>(
        &self,
        operation: MediaOperation,
        work: impl FnOnce(&Toolchain) -> motionbox_model::Result<T>,
    ) -> Result<T> {
        self.allow(operation)?;
        let pool = &self.toolbox.shared().browsers;
        let mut tools = self.environment().engine.toolchain((operation == MediaOperation::Stills).then_some(pool))?;
        let seconds = self.environment().max_wait_seconds.map_or(SPEECH_SECONDS, |most| most.min(SPEECH_SECONDS));
        tools.speech_deadline = Some(Instant::now() + Duration::from_secs(seconds.into()));
        self.call.attach(Some(tools.run.clone()));
        let result = work(&tools);
        self.call.attach(None);
        pool.keep(&tools.launcher);
        Ok(result?)
    }
}

fn values(json: &str) -> motionbox_model::Result<Variables> {
    serde_json::from_str(json)
        .map_err(|error| Code::InvalidArgument.with(format!("the variables are no JSON object: {error}")))
}

fn size(text: &str) -> motionbox_model::Result<Size> {
    text.parse().map_err(|cause: String| Code::InvalidArgument.with(cause))
}

impl File {
    fn info(&self, ffmpeg: &Ffmpeg, name: &str) -> motionbox_model::Result<&MediaInfo> {
        match self.probed.get() {
            Some(info) => Ok(info),
            None => media::probe(ffmpeg, &self.open, name).map(|info| self.probed.get_or_init(|| info)),
        }
    }
}

impl From<Finding> for wit::Finding {
    fn from(Finding { severity, code, file, line, time, message, fix }: Finding) -> Self {
        Self { is_error: severity == Severity::Error, code, file, line, time, message, fix }
    }
}

impl Host for State {
    fn probe(&mut self, input: Resource<File>, name: String) -> Result<wit::MediaInfo> {
        let file = self.handles.get(&input)?;
        let MediaInfo { container, brand, duration, video, audio } =
            self.with_engine(MediaOperation::Probe, |tools| file.info(&tools.ffmpeg, &name))?.clone();
        let video =
            video.map(|v| wit::Video { codec: v.codec, width: v.width, height: v.height, frame_rate: v.frame_rate });
        let audio = audio.map(|a| wit::Audio { codec: a.codec, sample_rate: a.sample_rate, channels: a.channels });
        Ok(wit::MediaInfo { container, brand, duration, video, audio })
    }

    fn check_decoding(&mut self, input: Resource<File>, name: String) -> Result<Vec<String>> {
        let file = self.handles.get(&input)?;
        self.with_engine(MediaOperation::CheckDecoding, |tools| {
            let info = file.info(&tools.ffmpeg, &name)?;
            media::decode_first_frame(&tools.ffmpeg, &file.open, &name, info)?;
            info.video
                .as_ref()
                .map_or(Ok(Vec::new()), |video| media::surprises(&tools.ffmpeg, &file.open, &name, video))
        })
    }

    fn write_png(&mut self, input: Resource<File>, name: String, output: Resource<Dir>, path: String) -> Result<()> {
        let (file, output) = (self.handles.get(&input)?, self.writable(&output)?);
        self.with_engine(MediaOperation::CheckDecoding, |tools| {
            media::write_png(&tools.ffmpeg, &file.open, &name, (output, &path))
        })?;
        self.spend(output.stat(&path)?.map_or(0, |entry| entry.size))
    }

    fn measure_sound(&mut self, input: Resource<File>, name: String) -> Result<wit::Loudness> {
        let file = self.handles.get(&input)?;
        let motionbox_sound::Loudness { lufs, peak, spans, .. } =
            self.with_engine(MediaOperation::MeasureSound, |tools| {
                let audio = file.info(&tools.ffmpeg, &name)?.audio.as_ref();
                let audio = audio.ok_or_else(|| Code::MediaUnreadable.with(format!("{name} has no sound")))?;
                motionbox_sound::measure_sound(&tools.ffmpeg, &file.open, &name, audio)
            })?;
        Ok(wit::Loudness { lufs, peak, spans })
    }

    fn find_beats(&mut self, input: Resource<File>, name: String) -> Result<Option<wit::Beats>> {
        let file = self.handles.get(&input)?;
        let found =
            self.with_engine(MediaOperation::MeasureSound, |tools| match &file.info(&tools.ffmpeg, &name)?.audio {
                Some(audio) => motionbox_sound::find_beats(&tools.ffmpeg, &file.open, &name, audio),
                None => Ok(None),
            })?;
        Ok(found.map(|motionbox_sound::Beats { bpm, times }| wit::Beats { bpm, times }))
    }

    fn lint(&mut self, film: Resource<Dir>, entry: String) -> Result<Vec<wit::Finding>> {
        self.allow(MediaOperation::Lint)?;
        let report = lint(self.readable(&film)?, &entry, self.environment().engine.network, &Variables::new());
        Ok(report.findings.into_iter().map(Into::into).collect())
    }

    fn plan(&mut self, film: Resource<Dir>, entry: String, cut: wit::Cut) -> Result<Option<wit::Format>> {
        self.allow(MediaOperation::Lint)?;
        let asked =
            cut.fps.map(|text| text.parse()).transpose().map_err(|cause: String| Code::InvalidArgument.with(cause))?;
        let report = lint(self.readable(&film)?, &entry, self.environment().engine.network, &Variables::new());
        let Some(mut composition) = report.composition else { return Ok(None) };
        composition.rate = if cut.is_gif { Format::Gif } else { Format::Mp4 }.rate(composition.rate, asked)?;
        let VideoSpec { width, height, rate, frames, .. } =
            composition.video(composition.duration.unwrap_or(MAX_SECONDS)).within(cut.start, cut.end)?;
        Ok(Some(wit::Format {
            width,
            height,
            frame_rate: rate.per_second(),
            frames: composition.duration.map(|_| frames),
        }))
    }

    fn plan_batch(
        &mut self,
        film: Resource<Dir>,
        entry: String,
        variables: String,
        wish: wit::Wish,
    ) -> Result<wit::Batch> {
        self.allow(MediaOperation::Lint)?;
        let film = Film::read(self.readable(&film)?, &entry, self.environment().engine.network, values(&variables)?)?;
        let sizes = wish.sizes.iter().map(|text| size(text)).collect::<motionbox_model::Result<Vec<_>>>()?;
        let found = film.items(&Wish { rows: wish.rows.as_deref(), sizes: &sizes, names: &wish.names })?;
        let items = serde_json::to_vec(&found).expect("they have only string keys");
        if items.len() > MAX_ITEMS_BYTES {
            return Err(Error::OverLimit(format!(
                "a batch's rows, once for each size, have at most {MAX_ITEMS_BYTES} bytes"
            ))
            .into());
        }
        let tally = Tally::of(found.items.iter().map(Item::delivery).collect());
        Ok(wit::Batch { items, tally: serde_json::json!(tally).to_string() })
    }

    fn retime(
        &mut self,
        film: Resource<Dir>,
        pages: Vec<String>,
        unsaved: Vec<(String, String)>,
        items: Vec<wit::Retiming>,
    ) -> Result<wit::Retimed> {
        self.allow(MediaOperation::Lint)?;
        let (film, unsaved) = (self.readable(&film)?, HashMap::<_, _>::from_iter(unsaved));
        let item = |wit::Retiming { path, id, start, duration, ripple }| Retime {
            path,
            id,
            start,
            duration,
            ripple,
            closes_gap: false,
        };
        let items: Vec<Retime> = items.into_iter().map(item).collect();
        let seconds_of = |path: &str| {
            self.with_engine(MediaOperation::Probe, |tools| Ok(media_seconds(&tools.ffmpeg, film, path))).ok()?
        };
        let Retimed { texts, lengths, findings, .. } =
            retime(film, &|path| unsaved.get(path).cloned(), &pages, &seconds_of, &items)?;
        let findings = findings.into_iter().map(Into::into).collect();
        Ok(wit::Retimed { texts: Vec::from_iter(texts), lengths: Vec::from_iter(lengths), findings })
    }

    fn with_defaults(&mut self, html: String, given: String, paths: Vec<String>) -> Result<String> {
        self.allow(MediaOperation::Lint)?;
        let changed =
            motionbox_film::with_defaults(&html, &values(&given)?, |path| paths.iter().any(|own| own == path));
        Ok(changed.map_err(|cause| Code::InvalidArgument.with(format!("{cause}.")))?)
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
        self.check_in(film, entry, wit::View { variables, size: None, scale: None })
    }

    fn check_in(&mut self, film: Resource<Dir>, entry: String, view: wit::View) -> Result<Vec<wit::Finding>> {
        let (film, view) =
            (self.readable(&film)?, (values(&view.variables)?, view.size.as_deref().map(size).transpose()?));
        let found = self.with_engine(MediaOperation::Stills, |tools| {
            motionbox_engine::check(tools, film, &entry, view, CHECKED_FRAMES)
        })?;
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
        self.stills_in(film, entry, wit::View { variables, size: None, scale: None }, times, output)
    }

    fn stills_in(
        &mut self,
        film: Resource<Dir>,
        entry: String,
        view: wit::View,
        times: Vec<f64>,
        output: Resource<Dir>,
    ) -> Result<wit::StillsReport> {
        if !(1..=MAX_STILLS).contains(&times.len()) {
            return Err(Error::OverLimit(format!("stills takes 1 to {MAX_STILLS} times")).into());
        }
        let (film, output) = (self.readable(&film)?, self.writable(&output)?);
        let stills = self.with_engine(MediaOperation::Stills, |tools| {
            let film = Film::read(film, &entry, tools.packages.network, values(&view.variables)?)?;
            let film = film.resized(view.size.as_deref().map(size).transpose()?, view.scale)?;
            motionbox_engine::stills(tools, film, &times, None, output)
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
        started.map_err(|error| Code::WorkerLost.with(format!("cannot start the export's worker: {error}")).into())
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
        let image = self.with_engine(MediaOperation::Attach, |tools| media::for_display(&tools.ffmpeg, file))?;
        let mut images = self.call.images.lock();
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
