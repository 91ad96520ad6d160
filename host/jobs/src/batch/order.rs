//! [`Batch`]: one film, and the videos that are wanted of it.

use crate::sides::Sides;
use crate::source::Source;
use motionbox_cache::key_of;
use motionbox_engine::{Options, VERSION};
use motionbox_film::{Network, Variables};
use motionbox_model::{Item, Result};
use motionbox_page::Film;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Batch {
    pub entry: String,
    /// For all rows. A row's own come first.
    pub variables: Variables,
    pub options: Options,
    pub sides: Sides,
    pub items: Vec<Item>,
}

impl Batch {
    pub(crate) fn values(&self, item: &Item) -> Variables {
        self.variables.clone().into_iter().chain(item.variables.clone()).collect()
    }

    pub(crate) fn options(&self, item: &Item) -> Options {
        Options { size: item.size.or(self.options.size), ..self.options }
    }

    pub(crate) fn film<'a>(&'a self, source: &'a Source, network: Network, item: &Item) -> Result<Film<'a>> {
        Film::read(source, &self.entry, network, self.values(item))
    }

    /// Of all that an item is made from, but for the film's files.
    pub(crate) fn key(&self, item: &Item) -> String {
        key_of(&(VERSION, &self.entry, self.values(item), Options { workers: None, ..self.options(item) }, &self.sides))
    }

    /// The video's, and then those of the files beside it.
    pub(crate) fn names(&self, item: &Item) -> Vec<String> {
        let stem = item.name.rsplit_once('.').map_or(&*item.name, |(stem, _)| stem);
        [item.name.clone()].into_iter().chain(self.sides.extensions().map(|end| format!("{stem}.{end}"))).collect()
    }
}
