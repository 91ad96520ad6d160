//! [`DataFolder`]: where projects live, checked for its format and channel before anything is written.

use anyhow::{Context, Result, ensure};
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
use motionbox_files::{FileError, Files, Folder, Rename, optional};
use motionbox_project::{Host, Native, Store};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

/// The version of the storage format that `docs/storage.md` describes.
const FORMAT: u32 = 1;
pub const MARKER: &str = "format.json";
pub const PROJECTS: &str = "projects";
pub const CATALOGUE: &str = "catalogue";

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Channel {
    Stable,
    Test,
    /// The history of a plain folder, which is of no use without that folder.
    #[value(skip)]
    Folder,
}

impl Channel {
    pub fn name(self) -> &'static str {
        match self {
            Self::Stable => "stable",
            Self::Test => "test",
            Self::Folder => "folder",
        }
    }
}

#[derive(Debug, clap::Args)]
pub struct DataArgs {
    /// Where projects are kept [default: the OS's usual place]
    #[arg(long, env = "MOTION_DATA_DIR", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// Each channel has its own data, and refuses the other's
    #[arg(long, value_enum, default_value = "stable")]
    pub channel: Channel,
}

#[derive(Debug, Serialize, Deserialize)]
struct Marker {
    format: u32,
    #[serde(default)]
    channel: String,
}

#[derive(Debug)]
pub struct DataFolder(pub Folder);

impl DataFolder {
    /// Where it is or would be.
    pub fn location(args: &DataArgs) -> Result<PathBuf> {
        Ok(match &args.data_dir {
            Some(path) => path.clone(),
            None => {
                let name = if args.channel == Channel::Test { "motionbox-test" } else { "motionbox" };
                choose_native_strategy().context("there is no home folder; pass --data-dir")?.data_dir().join(name)
            }
        })
    }

    pub fn open(args: &DataArgs) -> Result<Self> {
        let path = Self::location(args)?;
        Self::prepare(&path, args.channel)
            .with_context(|| format!("cannot use the data folder {} (--data-dir names another)", path.display()))
    }

    /// The data folder that has this as a project's film, with its channel.
    pub fn around(film: &Path) -> Option<(&Path, Channel)> {
        let is_named = |levels, name| film.ancestors().nth(levels).is_some_and(|part| part.ends_with(name));
        let top = film.ancestors().nth(3).filter(|_| is_named(0, "film") && is_named(2, PROJECTS))?;
        let marker: Marker = serde_json::from_slice(&std::fs::read(top.join(MARKER)).ok()?).ok()?;
        Some((top, if marker.channel == Channel::Test.name() { Channel::Test } else { Channel::Stable }))
    }

    pub fn prepare(path: &Path, channel: Channel) -> Result<Self> {
        let folder = Folder::create(path)?;
        let bytes = match optional(folder.read(MARKER))? {
            Some(bytes) => bytes,
            None => mark(&folder, channel)?,
        };
        let marker: Marker = serde_json::from_slice(&bytes).with_context(|| format!("its {MARKER} is damaged"))?;
        ensure!(
            marker.format == FORMAT,
            "it has format {}, and this release reads {FORMAT}; upgrade motionbox",
            marker.format
        );
        ensure!(
            marker.channel == channel.name(),
            "it belongs to the {} channel, and this is {}",
            marker.channel,
            channel.name()
        );
        folder.make_folder(PROJECTS)?;
        folder.make_folder(CATALOGUE)?;
        Ok(Self(folder))
    }

    pub fn store(&self) -> Result<Store<Native>> {
        Ok(Store::new(self.0.folder(PROJECTS)?, None))
    }
}

/// Of processes that start together, the first one's marker stands.
fn mark(folder: &Folder, channel: Channel) -> Result<Vec<u8>> {
    let draft = format!(".{}.partial", Native::new_id());
    folder.write(&draft, &serde_json::to_vec(&Marker { format: FORMAT, channel: channel.name().into() })?)?;
    folder.sync(&draft)?;
    match folder.rename(&draft, folder, MARKER, Rename::IfAbsent) {
        Err(FileError::Exists(_)) => folder.remove(&draft)?,
        other => other?,
    }
    Ok(folder.read(MARKER)?)
}

/// Where one of the caches is kept.
pub fn cache_folder(name: &str) -> Option<PathBuf> {
    resolved(&choose_native_strategy().ok()?.cache_dir().join("motionbox").join(name))
}

/// An absolute path with the links in its existing part resolved.
pub fn resolved(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.ancestors()
        .find_map(|part| Some(part.canonicalize().ok()?.join(path.strip_prefix(part).ok()?).components().collect()))
}
