//! [`Media`]: a previewed film's video and sound, which FFmpeg reads as it does in an export.

use super::proxies::Proxies;
use motionbox_engine::Settings;
use motionbox_files::Folder;
use motionbox_film::{Composition, ORIGIN};
use motionbox_model::{Code, Result};
use motionbox_page::{Projector, runtime};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use url::Url;

/// A person's browser cannot be intercepted, so package URLs are pointed here, under the film's key.
pub(super) const PACKAGES: &str = ".motionbox/packages/";

#[derive(Default)]
pub(crate) struct Media {
    /// By a film's folder, and what of its root decides the stills.
    projectors: Mutex<HashMap<(PathBuf, String), Projector>>,
    proxies: Proxies,
}

/// One load of a film, as its requests show it.
pub(super) struct Load<'a> {
    pub settings: &'a Settings,
    pub folder: &'a Path,
    pub composition: Composition,
    /// Such as `http://a.localhost:1234`.
    pub origin: &'a str,
    pub key: &'a str,
}

impl Load<'_> {
    /// The URL that the same file has in a render.
    fn rendered(&self, url: &str) -> String {
        let Some(path) = url.strip_prefix(self.origin).and_then(|path| path.strip_prefix('/')) else {
            return url.into();
        };
        let path = path.strip_prefix(self.key).and_then(|path| path.strip_prefix('/')).unwrap_or(path);
        path.strip_prefix(PACKAGES).map_or_else(|| format!("{ORIGIN}/{path}"), |remote| format!("https://{remote}"))
    }
}

impl Media {
    fn with_projector<T>(&self, load: &Load<'_>, work: impl FnOnce(&Projector) -> Result<T>) -> Result<T> {
        let Composition { rate, dialect, .. } = load.composition;
        let key = (load.folder.to_owned(), format!("{rate} {dialect:?}"));
        let projector = {
            let mut all = self.projectors.lock();
            if !all.contains_key(&key) {
                let (tools, folder) = (load.settings.toolchain(None)?, Folder::at(load.folder)?);
                all.insert(key.clone(), Projector::start(tools, folder, load.composition));
            }
            all[&key].clone()
        };
        // A stall ends its run, so the next request starts another.
        work(&projector).inspect_err(|error| {
            if [Code::RenderStalled, Code::Cancelled].contains(&error.code) {
                self.projectors.lock().remove(&key);
            }
        })
    }

    /// The content type and the body for a request of `host.js`.
    pub(super) fn answer(&self, load: &Load<'_>, route: &str, query: &str, body: Vec<u8>) -> Result<(String, Vec<u8>)> {
        let fields = url::form_urlencoded::parse(query.as_bytes()).into_owned();
        let fields: Vec<_> = fields
            .map(|(name, text)| if name == "url" { (name, load.rendered(&text)) } else { (name, text) })
            .collect();
        let url = Url::parse_with_params(&format!("{ORIGIN}{}{route}", runtime::PREFIX), &fields);
        let url = url.map_err(std::io::Error::other)?;
        let answer = self.with_projector(load, |projector| projector.answer(url, body))?;
        // The proxy is begun with the load, so that it may be there when the person plays.
        if route == "length" && fields.contains(&("kind".into(), "video".into())) {
            let files = fields.iter().filter(|(name, url)| name == "url" && !url.contains(runtime::PREFIX));
            files.for_each(|(_, url)| _ = self.playable(load, url));
        }
        Ok(answer)
    }

    /// The file that a video element gets for its URL. Without one it shows stills.
    pub(super) fn playable(&self, load: &Load<'_>, url: &str) -> Option<PathBuf> {
        let (file, info) = self.with_projector(load, |projector| projector.open(load.rendered(url))).ok()?;
        self.proxies.playable(load.settings, file, info)
    }
}
