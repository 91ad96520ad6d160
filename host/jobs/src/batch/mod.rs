//! A batch: a job whose children are the videos of rows and sizes. [`Delivering`] makes those that are missing.

mod child;
mod meter;
mod order;
mod results;
mod shelf;

pub(crate) use {meter::Meter, results::Failures};
pub use {meter::Watcher, order::Batch, results::Delivered, shelf::Shelf};

use crate::lifecycle::{Order, export};
use crate::source::Source;
use child::Child;
use motionbox_browser::Pool;
use motionbox_child::Scratch;
use motionbox_engine::{Options, RenderCache, Reporter, Settings, is_current, render, side_by_side};
use motionbox_model::{Code, Error, Result};
use motionbox_page::{Film, Toolchain};
use parking_lot::Mutex;

/// A browser grows a little with each page, so it is replaced after so many videos.
const VIDEOS_PER_BROWSER: usize = 40;

pub struct Delivering<'a> {
    pub settings: &'a Settings,
    pub source: &'a Source,
    pub batch: &'a Batch,
    pub shelf: &'a Shelf,
    /// Those of earlier batches, whose videos are taken if they are still right.
    pub earlier: &'a [&'a Shelf],
    /// The film's name in the render cache. Without one, nothing of earlier exports is reused.
    pub name: Option<&'a str>,
}

/// Whether every other video would fail for the same cause.
fn is_fatal(error: &Error) -> bool {
    [Code::Cancelled, Code::BrowserUnavailable, Code::FfmpegUnavailable, Code::DiskFull].contains(&error.code)
}

impl Delivering<'_> {
    /// Says whether an item is on the shelf now, which it may have come to from one of the `others`.
    pub(crate) fn find(&self, tools: &Toolchain, index: usize, others: &[&Shelf]) -> Result<bool> {
        let (Self { batch, shelf, .. }, item) = (self, &self.batch.items[index]);
        for other in others {
            let record = other.record(&item.name).filter(|record| record.key == batch.key(item) && other.has(record));
            let Some(record) = record else { continue };
            let film = batch.film(self.source, self.settings.network, item)?;
            if is_current(tools, &film, &batch.options(item), &record.inputs)? {
                return if std::ptr::eq(*other, *shelf) { Ok(true) } else { shelf.take(other, record).map(|()| true) };
            }
        }
        shelf.check_room(&batch.names(item)).map(|_| false)
    }

    /// Those of some items that have yet to be made, and those that cannot be.
    pub(crate) fn missing(&self, meter: &Meter, among: impl Iterator<Item = usize>) -> Result<(Vec<usize>, Failures)> {
        let (tools, mut missing, mut failures, mut kept) = (self.settings.toolchain(None)?, vec![], Failures::new(), 0);
        let shelves = self.name.map(|_| [&[self.shelf], self.earlier].concat()).unwrap_or_default();
        for index in among.filter(|index| self.batch.items[*index].refusal.is_none()) {
            match meter.check().and_then(|()| self.find(&tools, index, &shelves)) {
                Ok(true) => kept += 1,
                Ok(false) => missing.push(index),
                Err(error) if is_fatal(&error) => return Err(error),
                Err(error) => drop(failures.insert(index, error)),
            }
        }
        meter.begin(kept, missing.len());
        Ok((missing, failures))
    }

    /// Makes these items on this machine. The first of each size goes alone, so that the others find its segments.
    pub(crate) fn render(&self, meter: &Meter, mut items: Vec<usize>) -> Result<Failures> {
        // The rows share their segments even where nothing is to be kept.
        let (scratch, mut settings) = (Scratch::new()?, self.settings.clone());
        if self.name.and(settings.cache()).is_none() {
            (settings.render_cache, settings.render_cache_mb) =
                (Some(scratch.path().into()), Settings::RENDER_CACHE_MB);
        }
        let cache = RenderCache::open(&settings, self.name.unwrap_or_default());
        let lanes = Lanes { all: self, settings, cache, meter, failures: Mutex::default(), fatal: Mutex::default() };
        let size_of = |index: &usize| self.batch.items[*index].size.map(|size| (size.width, size.height));
        items.sort_by_key(size_of);
        for alike in items.chunk_by(|a, b| size_of(a) == size_of(b)) {
            let film = Film::read(self.source, &self.batch.entry, self.settings.network, self.batch.variables.clone())?;
            let options = self.batch.options(&self.batch.items[alike[0]]);
            let (count, workers) = side_by_side(&options.applied(&film)?.composition, alike.len() - 1);
            lanes.run(&alike[..1], 1, options.workers);
            lanes.run(
                &alike[1..],
                if options.workers.is_some() { 1 } else { count },
                options.workers.or(Some(workers)),
            );
        }
        lanes.fatal.into_inner().map_or_else(|| meter.check(), Err).map(|()| lanes.failures.into_inner())
    }

    /// Lists the videos, and makes their contact sheet.
    pub(crate) fn finish(&self, failures: Failures, others: &[&Shelf]) -> Result<Delivered> {
        let (tools, others) = (self.settings.toolchain(None)?, [others, self.earlier].concat());
        Delivered::gather(&tools.ffmpeg, self.batch, (self.shelf, &others), failures)
    }
}

/// Exports that run side by side, each with browsers that it hands on to the next.
struct Lanes<'a> {
    all: &'a Delivering<'a>,
    settings: Settings,
    cache: Option<RenderCache>,
    meter: &'a Meter,
    failures: Mutex<Failures>,
    fatal: Mutex<Option<Error>>,
}

impl Lanes<'_> {
    fn run(&self, items: &[usize], lanes: usize, workers: Option<u32>) {
        let waiting = Mutex::new(items.iter().copied());
        let next = || waiting.lock().next().filter(|_| self.meter.check().is_ok());
        let lane = || {
            let mut kept = None;
            for (count, index) in (1..).zip(std::iter::from_fn(next)) {
                let tools = kept.take().map_or_else(|| self.settings.toolchain(Some(&Pool::default())), Ok);
                let saved = self.export(tools.as_ref().map_err(Clone::clone), index, workers);
                kept = tools.ok().filter(|_| saved.is_ok() && count % VIDEOS_PER_BROWSER != 0);
                match saved {
                    Err(error) if is_fatal(&error) => {
                        self.fatal.lock().get_or_insert(error);
                        self.meter.stop();
                    }
                    other => self.failures.lock().extend(other.err().map(|error| (index, error))),
                }
                self.meter.end(index);
            }
        };
        std::thread::scope(|scope| (0..lanes).for_each(|_| drop(scope.spawn(lane))));
    }

    fn export(&self, tools: Result<&Toolchain>, index: usize, workers: Option<u32>) -> Result<()> {
        let (Delivering { source, batch, shelf, .. }, item) = (self.all, &self.all.batch.items[index]);
        let options = Options { workers, ..batch.options(item) };
        let make = |tools: &Toolchain, _: &Source, film: &Film<'_>, progress: Reporter<'_>| {
            render(tools, film, &options, self.cache.as_ref(), progress)
        };
        let order = Order { entry: &batch.entry, variables: batch.values(item), make: &make };
        export(tools, &Child { source, batch, shelf, meter: self.meter, index }, order).saved
    }
}
