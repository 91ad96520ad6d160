//! [`Packages`]: the answer to each remote URL of a film.
//!
//! npm packages on jsDelivr, unpkg and cdnjs, and Google Fonts, come from a cache that fills from the user's npm
//! registry. Any other URL, and a cdnjs library whose package is not known, is fetched only under [`Network::Open`].

mod archive;
mod cache;
mod cdn;
mod cdnjs;
mod client;
mod fonts;
mod integrity;
mod modules;
mod npmrc;
mod registry;
mod retry;

pub use {
    client::tls,
    fonts::{UNFETCHED_FONT, unfetched_face},
};

use archive::Package;
use client::Client;
use motionbox_child::Scratch;
use motionbox_film::{Network, is_package_url};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use url::Url;

/// The largest file that is fetched from the open network.
const MAX_DOWNLOAD_BYTES: u64 = 500_000_000;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The registry or the package was read, and does not have it.
    #[error("{0}")]
    Absent(String),
    #[error("{0}")]
    Failed(String),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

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
struct Memo<T>(Mutex<HashMap<String, Arc<OnceLock<Result<T>>>>>);

impl<T: Clone> Memo<T> {
    fn get(&self, key: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let cell = Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key.to_owned()).or_default());
        cell.get_or_init(work).clone()
    }
}

/// One value gives one URL the same answer each time, a failure included, so every browser of a render agrees.
#[derive(Debug)]
pub struct Packages {
    network: Network,
    folder: Option<PathBuf>,
    client: OnceLock<Result<Client>>,
    scratch: OnceLock<Result<Scratch>>,
    packages: Memo<Arc<Package>>,
    downloads: Memo<Answer>,
}

impl Packages {
    /// Where `folder` cannot be written, packages last as long as this value.
    pub fn new(network: Network, folder: Option<PathBuf>) -> Self {
        let (client, scratch) = Default::default();
        Self { network, folder, client, scratch, packages: Memo(Mutex::default()), downloads: Memo(Mutex::default()) }
    }

    pub fn answer(&self, url: &str) -> Result<Answer> {
        let parsed = Url::parse(url).map_err(|error| Error::Failed(error.to_string()))?;
        match parsed.host_str() {
            _ if !is_package_url(&parsed) => self.download(&parsed),
            Some("fonts.googleapis.com") => fonts::google_sheet(self, &parsed),
            _ => cdn::answer(self, &parsed),
        }
    }

    /// The file that a URL ends at, for FFmpeg to read. It lasts as long as this value.
    pub fn file(&self, url: &str) -> Result<PathBuf> {
        let mut url = url.to_owned();
        for _ in 0..10 {
            match self.answer(&url)? {
                Answer::Redirect(next) => url = next,
                Answer::Download { path, .. } => return Ok(path),
                Answer::Bytes { bytes, .. } => return self.keep(&mut &*bytes),
            }
        }
        Err(Error::Failed("it redirects without end".into()))
    }

    fn keep(&self, content: &mut impl std::io::Read) -> Result<PathBuf> {
        let (mut file, path) = tempfile::NamedTempFile::new_in(self.scratch()?)?.keep().map_err(|error| error.error)?;
        std::io::copy(content, &mut file)?;
        Ok(path)
    }

    fn download(&self, url: &Url) -> Result<Answer> {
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

    fn client(&self) -> Result<&Client> {
        self.client.get_or_init(Client::new).as_ref().map_err(Clone::clone)
    }

    fn scratch(&self) -> Result<&Path> {
        self.scratch.get_or_init(|| Ok(Scratch::new()?)).as_ref().map(Scratch::path).map_err(Clone::clone)
    }
}
