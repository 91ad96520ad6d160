//! [`PlanFolder`]: an export as tasks, in a folder that machines share, with all that they need besides their programs.

use crate::batch::{Batch, Delivered, Delivering, Failures, Meter, Shelf, Watcher};
use crate::source::Source;
use motionbox_browser::Gpu;
use motionbox_cache::key_of;
use motionbox_engine::{Options, Plan, Reporter, Settings, VERSION};
use motionbox_files::{Files, Folder, optional};
use motionbox_film::Network;
use motionbox_model::{Code, Error, Result};
use motionbox_page::{Film, Toolchain};
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::path::{Path, PathBuf};

const PLAN: &str = "plan.json";
const FILM: &str = "film";
/// Where the videos of rows go.
const OUT: &str = "out";
/// Fewer do not pay for a task's first video, which finds no segment of another.
const LEAST_VIDEOS: usize = 10;

#[derive(Serialize, Deserialize)]
struct PlanFile {
    /// The film's folder, from this one, unless a task names another.
    film: PathBuf,
    network: Network,
    /// Of a batch, its first video's.
    #[serde(flatten)]
    plan: Plan,
    /// With how many of its videos a task makes.
    batch: Option<(Batch, usize)>,
}

/// How an export is cut into tasks.
#[derive(Clone, Copy)]
pub struct Planning {
    pub segment_seconds: u32,
    pub most_tasks: u32,
    /// If not, a film in a folder is read where it lies.
    pub copies_film: bool,
}

pub struct PlanFolder {
    pub folder: Folder,
    stored: PlanFile,
    film: Folder,
}

fn invalid(message: String) -> Error {
    Code::InvalidArgument.with(message)
}

impl PlanFolder {
    /// For one video.
    pub fn write(
        folder: &Folder,
        tools: &Toolchain,
        (source, film): (&Source, &Film<'_>),
        options: &Options,
        planning: Planning,
    ) -> Result<Self> {
        let cut = (planning.segment_seconds.into(), planning.most_tasks);
        let plan = Plan::new(tools, film, options, cut, &Self::speech(folder)?)?;
        Self::store(folder, tools, source, (plan, None), planning)
    }

    /// For a batch. A video that cannot be planned gets its refusal.
    pub fn write_batch(
        folder: &Folder,
        tools: &dyn Fn() -> Result<Toolchain>,
        source: &Source,
        mut batch: Batch,
        planning: Planning,
    ) -> Result<Self> {
        let (mut own, speech, mut first) = (tools()?, Self::speech(folder)?, None);
        for index in 0..batch.items.len() {
            let (item, options) = (&batch.items[index], batch.options(&batch.items[index]));
            let film = item.refusal.clone().map_or_else(|| batch.film(source, own.packages.network, item), Err);
            let planned = film.and_then(|film| match first {
                None => {
                    Plan::new(&own, &film, &options, (f64::from(u16::MAX), 2), &speech).map(|plan| first = Some(plan))
                }
                Some(_) => Plan::add_variant(&own, &film, &options, &speech),
            });
            if own.run.check().is_err() {
                own = Toolchain { packages: own.packages, ..tools()? };
            }
            batch.items[index].refusal = planned.err();
        }
        let none = || batch.items[0].refusal.clone().expect("it would have been planned");
        let each = batch.items.len().div_ceil(planning.most_tasks as usize).max(LEAST_VIDEOS);
        Self::store(folder, &own, source, (first.ok_or_else(none)?, Some((batch, each))), planning)
    }

    fn speech(folder: &Folder) -> Result<Folder> {
        folder.make_folder(Settings::CARRIED_SPEECH)?;
        Ok(folder.folder(Settings::CARRIED_SPEECH)?)
    }

    fn store(
        folder: &Folder,
        tools: &Toolchain,
        source: &Source,
        (plan, batch): (Plan, Option<(Batch, usize)>),
        planning: Planning,
    ) -> Result<Self> {
        let carried = tools.packages.carry(&folder.path().join(Settings::CARRIED_PACKAGES));
        carried.map_err(|cause| Code::IoFailed.with(format!("the plan's packages cannot be written: {cause}")))?;
        let film = match source {
            Source::Folder(own) if !planning.copies_film => own.path().to_owned(),
            _ => source.copy_to(folder, FILM).map(|()| FILM.into())?,
        };
        let stored = PlanFile { film, network: tools.packages.network, plan, batch };
        folder.write(PLAN, &serde_json::to_vec_pretty(&stored).map_err(std::io::Error::from)?)?;
        Ok(Self { film: Folder::at(&folder.path().join(&stored.film))?, folder: folder.clone(), stored })
    }

    /// `film` is where this machine has the film, if not where the plan says.
    pub fn open(path: &Path, film: Option<&Path>) -> Result<Self> {
        let folder = Folder::at(path)?;
        let stored: PlanFile = serde_json::from_slice(&folder.read(PLAN)?)
            .map_err(|cause| invalid(format!("{PLAN} is not a plan of this version of motionbox: {cause}")))?;
        if stored.plan.motionbox != VERSION {
            let message = format!("the plan is for motionbox {}; plan again", stored.plan.motionbox);
            return Err(Code::NodeMismatch.with(message));
        }
        Ok(Self { film: Folder::at(film.unwrap_or(&folder.path().join(&stored.film)))?, folder, stored })
    }

    pub fn plan(&self) -> &Plan {
        &self.stored.plan
    }

    pub fn film(&self) -> &Folder {
        &self.film
    }

    pub fn batch(&self) -> Option<&Batch> {
        self.stored.batch.as_ref().map(|(batch, _)| batch)
    }

    pub fn tasks(&self) -> usize {
        let of_batch = |(batch, each): &(Batch, usize)| batch.items.len().div_ceil(*each);
        self.stored.batch.as_ref().map_or(self.plan().segments.len(), of_batch)
    }

    /// What a machine with these settings does the plan's work with.
    pub fn settings(&self, own: &Settings) -> Settings {
        let mut settings =
            Settings { network: self.stored.network, carried: Some(self.folder.path().into()), ..own.clone() };
        // Machines differ in their drivers.
        settings.browser.gpu = Gpu::Off;
        settings
    }

    pub(crate) fn shelf(&self) -> Result<Shelf> {
        self.folder.make_folder(OUT)?;
        Shelf::open(self.folder.folder(OUT)?)
    }

    /// The plan's own film.
    pub(crate) fn read_film(&self) -> Result<Film<'_>> {
        Film::read(&self.film, &self.plan().entry, self.stored.network, self.plan().variables.clone())
    }

    pub fn render_segment(&self, settings: &Settings, index: usize, progress: Reporter<'_>) -> Result<()> {
        let tools = self.settings(settings).toolchain(None)?;
        self.plan().render_segment(&tools, &self.read_film()?, index, &self.folder, progress)
    }

    fn delivering<T>(&self, settings: &Settings, work: impl FnOnce(&Delivering<'_>) -> Result<T>) -> Result<T> {
        let (settings, source, shelf) = (&self.settings(settings), &Source::Folder(self.film.clone()), &self.shelf()?);
        let (batch, name) = (self.batch().expect("it is asked only of a batch"), self.film.location());
        work(&Delivering { settings, source, batch, shelf, earlier: &[], name: Some(&name) })
    }

    /// Another plan's tasks in the same folder are not taken for this one's.
    fn failures_name(&self) -> impl Fn(usize) -> String {
        let key = key_of(&self.stored);
        move |index| format!("rows-{index}-{}.json", &key[..16])
    }

    fn videos_of(&self, index: usize) -> Range<usize> {
        self.stored.batch.as_ref().map_or(0..0, |(batch, each)| index * each..batch.items.len().min((index + 1) * each))
    }

    /// Makes those of one task's videos that are missing. One that fails is no failure of the task.
    pub fn render_rows(&self, settings: &Settings, index: usize, watcher: Watcher<'_>) -> Result<()> {
        if index >= self.tasks() {
            return Err(invalid(format!("the plan has segments 0 to {}, and no {index}", self.tasks() - 1)));
        }
        self.delivering(settings, |all| {
            self.plan().check(&all.settings.toolchain(None)?, &self.read_film()?)?;
            let failures = Meter::watch(watcher, |meter| {
                let (missing, mut failures) = all.missing(meter, self.videos_of(index))?;
                failures.extend(all.render(meter, missing)?);
                Ok::<_, Error>(failures)
            })?;
            let bytes = serde_json::to_vec(&failures).map_err(std::io::Error::from)?;
            Ok(self.folder.write(&self.failures_name()(index), &bytes)?)
        })
    }

    /// Of all its videos, once every task has run.
    pub(crate) fn failures(&self) -> Result<Failures> {
        let (name, mut missing, mut all) = (self.failures_name(), Vec::new(), Failures::new());
        for index in 0..self.tasks() {
            match optional(self.folder.read(&name(index)))?
                .and_then(|bytes| serde_json::from_slice::<Failures>(&bytes).ok())
            {
                Some(own) => all.extend(own),
                None => missing.push(index.to_string()),
            }
        }
        let refusal =
            || format!("these segments are missing or damaged: {}. Render them, and join again.", missing.join(", "));
        if missing.is_empty() { Ok(all) } else { Err(invalid(refusal())) }
    }

    pub fn join_rows(&self, settings: &Settings) -> Result<Delivered> {
        self.delivering(settings, |all| all.finish(self.failures()?, &[]))
    }
}
