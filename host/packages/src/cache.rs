//! The cache's folder: `NAME@VERSION.tar` for each release, and `NAME@RANGE.pin` for the version that a range first
//! gave, so that a film renders the same next time. An empty pin says that the registry had no such package.

use crate::archive::Package;
use crate::registry::Release;
use crate::{Error, Packages, Result};
use motionbox_film::Network;
use nodejs_semver::Version;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use tempfile::NamedTempFile;

/// How long a font that the registry lacked is not asked for again.
const ABSENCE: Duration = Duration::from_secs(24 * 3600);

fn file_name(name: &str, version: &str, extension: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'@');
    format!("{}.{extension}", utf8_percent_encode(&format!("{name}@{version}"), ESCAPED))
}

fn is_package_name(name: &str) -> bool {
    let is_plain = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
    };
    let scoped = name.strip_prefix('@').and_then(|rest| rest.split_once('/'));
    name.len() <= 214 && scoped.map_or_else(|| is_plain(name), |(scope, rest)| is_plain(scope) && is_plain(rest))
}

impl Packages {
    /// `wanted` is a version, a range or a tag.
    pub(crate) fn package(&self, name: &str, wanted: &str) -> Result<Arc<Package>> {
        if !is_package_name(name) {
            return Err(Error::Absent(format!("{name:?} is not the name of an npm package")));
        }
        self.packages.get(&format!("{name}@{wanted}"), || {
            let explain = |cause| format!("the npm package {name}@{wanted} is not in the cache, and {cause}");
            self.find(name, wanted).map(Arc::new).map_err(|error| match error {
                Error::Absent(cause) => Error::Absent(explain(cause)),
                Error::Failed(cause) => Error::Failed(explain(cause)),
            })
        })
    }

    fn find(&self, name: &str, wanted: &str) -> Result<Package> {
        let pin_name = file_name(name, wanted, "pin");
        self.used.lock().insert(pin_name.clone());
        let pin = self.places(&pin_name).find_map(|path| Some((std::fs::read_to_string(&path).ok()?, path)));
        let wanted = pin.as_ref().map(|(version, _)| version.as_str()).filter(|pin| !pin.is_empty()).unwrap_or(wanted);
        if let Some(package) = self.cached(name, wanted) {
            return Ok(package);
        }
        let absent_for = pin.as_ref().filter(|(version, _)| version.is_empty());
        let absent_for = absent_for.and_then(|(_, path)| path.metadata().ok()?.modified().ok()?.elapsed().ok());
        let absent = || Error::Absent("the npm registry does not have it".into());
        let release = match self.network {
            _ if absent_for.is_some_and(|age| age < ABSENCE) => return Err(absent()),
            Network::None => {
                Err(Error::Failed("--network is none. `motionbox packages fetch` fills the cache.".into()))
            }
            _ => Release::find(self.client()?, name, wanted),
        };
        let release = match release {
            Err(Error::Absent(_)) if name.starts_with("@fontsource") => {
                self.store(&pin_name, |_| Ok(()))?;
                return Err(absent());
            }
            Err(_) if absent_for.is_some() => return Err(absent()),
            other => other?,
        };
        let version = release.version.to_string();
        let package = match self.cached(name, &version) {
            Some(package) => package,
            None => {
                let tar =
                    self.store(&file_name(name, &version, "tar"), |file| release.download(self.client()?, file))?;
                Package::read(format!("{name}@{version}"), tar)?
            }
        };
        if version != wanted {
            self.store(&pin_name, |file| Ok(file.write_all(version.as_bytes())?))?;
        }
        Ok(package)
    }

    /// Where a file may be: in the cache, or in what stands in for one that cannot be written.
    pub(crate) fn places(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        let scratch = self.scratch.get().and_then(|scratch| Some(scratch.as_ref().ok()?.path()));
        self.folder.as_deref().into_iter().chain(scratch).map(move |folder| folder.join(name))
    }

    /// A damaged file counts as missing, and is fetched again.
    fn cached(&self, name: &str, version: &str) -> Option<Package> {
        Version::parse(version).ok()?;
        self.used.lock().insert(file_name(name, version, "tar"));
        let read = |path| Package::read(format!("{name}@{version}"), std::fs::File::open(path).ok()?).ok();
        self.places(&file_name(name, version, "tar")).find_map(read)
    }

    fn store(&self, name: &str, fill: impl FnOnce(&mut NamedTempFile) -> Result<()>) -> Result<std::fs::File> {
        let own = self.folder.as_ref().filter(|folder| std::fs::create_dir_all(folder).is_ok());
        let mut draft = match own.and_then(|folder| NamedTempFile::new_in(folder).ok()) {
            Some(draft) => draft,
            None => NamedTempFile::new_in(self.scratch()?)?,
        };
        fill(&mut draft)?;
        draft.as_file().sync_all()?;
        let path = draft.path().with_file_name(name);
        Ok(draft.persist(path).map_err(|error| error.error)?)
    }
}
