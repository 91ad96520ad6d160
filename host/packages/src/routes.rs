//! Which source answers a URL.

use crate::{Answer, Error, Packages, Result, cdn, fonts};
use motionbox_film::is_package_url;
use std::path::PathBuf;
use url::Url;

impl Packages {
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
}
