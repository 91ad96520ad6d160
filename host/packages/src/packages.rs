//! [`Packages`]: what has been fetched, and the client that fetches more.

use crate::archive::Package;
use crate::client::{self, Client};
use crate::{Error, Result};
use motionbox_child::Scratch;
use motionbox_film::Network;
use parking_lot::Mutex;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use url::Url;

/// The largest file that is fetched from the open network.
const MAX_DOWNLOAD_BYTES: u64 = 500_000_000;

#[derive(Debug, Clone)]
pub enum Answer {
    /// `name` has the extension that tells its type.
    Bytes {
        name: String,
        bytes: Vec<u8>,
    },
    /// It lasts as long as the [`Packages`].
    Download {
        path: PathBuf,
        content_type: Option<String>,
    },
    Redirect(String),
}

/// Works each thing out once, however many threads ask.
#[derive(Debug)]
pub(crate) struct Memo<T>(Mutex<HashMap<String, Arc<OnceLock<Result<T>>>>>);

impl<T: Clone> Memo<T> {
    pub(crate) fn get(&self, key: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let cell = Arc::clone(self.0.lock().entry(key.to_owned()).or_default());
        cell.get_or_init(work).clone()
    }

    /// All that was worked out without a failure, by key.
    pub(crate) fn found(&self) -> Vec<(String, T)> {
        self.0.lock().iter().filter_map(|(key, cell)| Some((key.clone(), cell.get()?.clone().ok()?))).collect()
    }
}

/// One value gives one URL the same answer each time, a failure included, so every browser of a render agrees.
#[derive(Debug)]
pub struct Packages {
    pub network: Network,
    pub(crate) folder: Option<PathBuf>,
    /// The names of the cache's files that were looked for.
    pub(crate) used: Mutex<BTreeSet<String>>,
    pub(crate) client: OnceLock<Result<Client>>,
    pub(crate) scratch: OnceLock<Result<Scratch>>,
    pub(crate) packages: Memo<Arc<Package>>,
    pub(crate) downloads: Memo<Answer>,
}

impl Packages {
    /// Where `folder` cannot be written, packages last as long as this value.
    pub fn new(network: Network, folder: Option<PathBuf>) -> Self {
        let (used, client, scratch) = Default::default();
        Self {
            network,
            folder,
            used,
            client,
            scratch,
            packages: Memo(Mutex::default()),
            downloads: Memo(Mutex::default()),
        }
    }

    pub(crate) fn keep(&self, content: &mut impl std::io::Read) -> Result<PathBuf> {
        let (mut file, path) = tempfile::NamedTempFile::new_in(self.scratch()?)?.keep().map_err(|error| error.error)?;
        std::io::copy(content, &mut file)?;
        Ok(path)
    }

    pub(crate) fn download(&self, url: &Url) -> Result<Answer> {
        if self.network != Network::Open || !["http", "https"].contains(&url.scheme()) {
            let remedy = "Copy the file into the film's folder, or run motionbox with --network open.";
            return Err(Error::Failed(format!("it is neither an npm package nor Google Fonts. {remedy}")));
        }
        self.downloads.get(url.as_str(), || {
            let mut response = self.client()?.get(url, &[])?;
            if let Some(place) = client::redirect(url, &response) {
                return Ok(Answer::Redirect(place.into()));
            }
            let content_type = client::header(&response, "content-type");
            Ok(Answer::Download {
                path: self.keep(&mut client::body(&mut response, MAX_DOWNLOAD_BYTES))?,
                content_type,
            })
        })
    }

    pub(crate) fn client(&self) -> Result<&Client> {
        self.client.get_or_init(Client::new).as_ref().map_err(Clone::clone)
    }

    pub(crate) fn scratch(&self) -> Result<&Path> {
        self.scratch.get_or_init(|| Ok(Scratch::new()?)).as_ref().map(Scratch::path).map_err(Clone::clone)
    }
}
