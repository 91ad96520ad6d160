//! [`Catalog`]: what `--catalog` names, and how a command reads its blocks.

use anyhow::{Context, ensure};
use motionbox_blocks::{Catalogue, base_url, in_url, without_login};
use motionbox_files::{Files, Folder};
use motionbox_model::{Code, Result};
use motionbox_web::http::Request;
use std::fmt;
use std::path::PathBuf;
use url::Url;

#[derive(Debug, Clone)]
pub enum Catalog {
    /// One that ended with `/` has become that of its `catalog.json`.
    Url(Url),
    /// Canonical.
    Folder(PathBuf),
}

impl std::str::FromStr for Catalog {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        if !text.contains("://") {
            let folder = Folder::at(text.as_ref()).context("it must be a folder, or an HTTP or HTTPS URL")?;
            return Ok(Self::Folder(folder.path().to_owned()));
        }
        let url = Url::parse(text)?;
        ensure!(matches!(url.scheme(), "http" | "https"), "it must be a folder, or an HTTP or HTTPS URL");
        Ok(Self::Url(if url.path().ends_with('/') { url.join("catalog.json")? } else { url }))
    }
}

impl fmt::Display for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Url(url) => url.fmt(f),
            Self::Folder(path) => path.display().fmt(f),
        }
    }
}

fn get(url: &str, limit: u64) -> Result<Vec<u8>> {
    let fetch = || {
        let response = motionbox_web::get(&Url::parse(url)?, |_| Request::builder())?;
        ensure!(response.status() == 200, "the server answered {}", response.status().as_u16());
        Ok(motionbox_web::bytes(response, limit)?)
    };
    fetch().map_err(|error| Code::CatalogUnavailable.with(format!("cannot get {:?}: {error}", without_login(url))))
}

impl Catalogue for Catalog {
    fn location(&self) -> Option<String> {
        Some(if let Self::Url(url) = self { without_login(base_url(url.as_str())) } else { self.to_string() })
    }

    fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        let file = match self {
            Self::Url(url) => return get(&format!("{}/{}", base_url(url.as_str()), in_url(path)), limit),
            Self::Folder(folder) => Folder::at(folder)?.open(path)?,
        };
        if file.size()? > limit {
            return Err(Code::LimitExceeded.with(format!("{path} is larger than {limit} bytes")));
        }
        Ok(file.read_range(0, limit)?)
    }

    fn download(&self, url: &str, limit: u64) -> Result<Vec<u8>> {
        let is_own = |named: &Url| matches!(self, Self::Url(own) if own.origin() == named.origin());
        if !Url::parse(url).is_ok_and(|named| named.scheme() == "https" || is_own(&named)) {
            return Err(
                Code::CatalogUnavailable.with(format!("a block's file must be at an HTTPS URL, unlike {url:?}"))
            );
        }
        get(url, limit)
    }
}
