//! The blocks of a [`Source`], and their lines in the index.

use crate::source::Source;
use crate::{Kind, Summary};
use motionbox_blocks::{BuiltIn, Catalogue, Film, INDEX, Installation, Listed, base_url};
use motionbox_files::Files;
use motionbox_model::{Code, Error, Result, sha256};
use motionbox_sdk::{HostError, http};

/// How many items may fail to be described before the rest are listed by name alone.
const MAX_FAILURES: usize = 3;

/// The format has no hashes, so an installation reads nothing from the cache.
struct Blocks<'a> {
    source: &'a Source,
    trusts_cache: bool,
}

fn cached(place: &str) -> String {
    format!("block-{}", sha256(place))
}

fn unavailable(error: HostError) -> Error {
    match error {
        HostError::Denied(cause) => {
            Code::CatalogUnavailable.with(format!("{cause}. A person can run `motionbox add`."))
        }
        HostError::Failed(fault) => Code::CatalogUnavailable.with(fault.message),
        other => other.into(),
    }
}

impl Catalogue for Blocks<'_> {
    fn location(&self) -> Option<String> {
        let Source { place, .. } = self.source;
        Some(motionbox_blocks::without_login(if self.source.is_folder() { place } else { base_url(place) }))
    }

    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        let name = cached(path);
        if !self.trusts_cache || self.source.cache.stat(&name)?.is_none() {
            self.source.get(Some(path), None, &name, limit).map_err(unavailable)?;
        }
        Ok(self.source.cache.read(&name)?)
    }

    fn download(&self, url: &str, limit: u64) -> Result<Vec<u8>> {
        http::get(url, None, &self.source.cache.0, &cached(url), limit).map_err(unavailable)?;
        Ok(self.source.cache.read(&cached(url))?)
    }
}

fn summaries(catalogue: &dyn Catalogue, list: Vec<Listed>) -> Vec<Summary> {
    let mut failures = 0;
    let summary = |listed: Listed| {
        let item =
            (failures < MAX_FAILURES).then(|| catalogue.item(&listed).inspect_err(|_| failures += 1).ok()).flatten();
        let (size, duration) = (item.as_ref().and_then(|it| it.dimensions), item.as_ref().and_then(|it| it.duration));
        let (title, summary, tags) = item.map(|item| (item.title, item.description, item.tags)).unwrap_or_default();
        let (width, height) = size.map(|size| (size.width, size.height)).unzip();
        let (title, translations) = (title.unwrap_or(listed.name.clone()), Default::default());
        Summary {
            template_id: listed.name,
            kind: Kind::Block,
            title,
            summary,
            tags,
            width,
            height,
            duration,
            translations,
        }
    };
    list.into_iter().map(summary).collect()
}

pub(crate) fn built_in() -> Result<Vec<Summary>> {
    Ok(summaries(&BuiltIn, BuiltIn.list()?))
}

/// Whether it has ever been seen to have blocks.
pub(crate) fn are_known(source: &Source) -> Result<bool> {
    Ok(source.cache.stat(&cached(INDEX))?.is_some())
}

/// The source's blocks, and why its index could not be refreshed.
pub(crate) fn listed(source: &Source) -> Result<(Vec<Summary>, Option<Error>)> {
    let (fresh, kept) = (Blocks { source, trusts_cache: false }, Blocks { source, trusts_cache: !source.is_folder() });
    Ok(match fresh.list() {
        Ok(list) => (summaries(&kept, list), None),
        Err(error) if are_known(source)? => (summaries(&kept, kept.list().unwrap_or_default()), Some(error)),
        Err(error) => (Vec::new(), Some(error)),
    })
}

/// The operator's catalogue comes first, unless it is one of templates alone.
pub fn install_blocks(names: &[String], film: &Film<'_>) -> Result<Installation> {
    let source = Source::configured()?;
    let Some(own) = source.as_ref().map(|source| Blocks { source, trusts_cache: false }) else {
        return motionbox_blocks::install(names, &[&BuiltIn], film);
    };
    match own.list() {
        Ok(_) => motionbox_blocks::install(names, &[&own, &BuiltIn], film),
        Err(failure) => motionbox_blocks::install(names, &[&BuiltIn], film).map_err(|error| match error.code {
            Code::TemplateNotFound => failure.code.with(format!("{} {}", error.message, failure.message)),
            _ => error,
        }),
    }
}
