//! [`Prepared`]: a film with its fonts and its media files, as all the pages of one run share it.

use crate::film::Film;
use crate::fonts::Fonts;
use crate::made::{MadeSounds, SOUND, made_by};
use crate::toolchain::Toolchain;
use crate::uploads::{Uploads, upload_name};
use motionbox_browser::Graphics;
use motionbox_files::{Folder, OpenFile};
use motionbox_film::{file_path, is_package_url};
use motionbox_media::{Audio, MediaInfo, Samples, Speed, probe};
use motionbox_model::{Code, Error, Result};
use motionbox_sound::Sources;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

pub struct Prepared<'a> {
    film: Film<'a>,
    pub tools: &'a Toolchain,
    pub fonts: Fonts,
    /// Whether its pages keep account of what they load.
    pub records_inputs: bool,
    /// What they draw with. Unless it is set before, the first to start chooses.
    pub graphics: OnceLock<Result<Graphics>>,
    pub(crate) uploads: Uploads,
    pub(crate) made: MadeSounds,
    pub(crate) hashes: Mutex<HashMap<String, String>>,
    /// By URL.
    probed: Mutex<HashMap<String, Arc<OnceLock<Result<MediaInfo>>>>>,
}

impl<'a> Deref for Prepared<'a> {
    type Target = Film<'a>;

    fn deref(&self) -> &Film<'a> {
        &self.film
    }
}

/// What errors call the file at a URL.
pub fn media_name(url: &str) -> String {
    if upload_name(url).is_some() {
        return "a file that a script made".to_owned();
    }
    if let Some(attribute) = made_by(url) {
        return format!("the sound of {attribute}");
    }
    file_path(url).unwrap_or_else(|| url.chars().take(200).collect())
}

pub(crate) fn unavailable(url: &str, cause: &motionbox_packages::Error) -> Error {
    let url: String = url.chars().take(200).collect();
    Code::RenderFailed.with(format!("the film loads {url}, but {cause}"))
}

impl<'a> Prepared<'a> {
    /// Fills the cache for the packages and fonts that the source names, so that no download counts as a stall.
    /// A failure shows when the page asks for that URL.
    pub fn new(tools: &'a Toolchain, film: Film<'a>) -> Result<Self> {
        const AT_ONCE: usize = 16;
        let (families, urls) = (film.outline.families.clone(), film.outline.remote.clone());
        let fonts = tools.fetch(move |packages| {
            std::thread::scope(|scope| {
                let known = urls.iter().filter(|url| url.parse().is_ok_and(|url| is_package_url(&url)));
                for url in known.take(AT_ONCE) {
                    scope.spawn(|| packages.answer(url));
                }
                Fonts::fetch(&families, packages)
            })
        })?;
        let (records_inputs, graphics, uploads, made, hashes, probed) = Default::default();
        Ok(Self { film, tools, fonts, records_inputs, graphics, uploads, made, hashes, probed })
    }

    pub fn graphics(&self) -> Result<Graphics> {
        self.graphics.get_or_init(|| self.tools.launcher.graphics(self.outline.has_webgl)).clone()
    }

    /// Copies the narration that its pages have asked for to a folder.
    pub fn carry_speech(&self, folder: &Folder) -> Result<()> {
        self.made.carry_speech(folder)
    }

    pub(crate) fn open_media(&self, url: &str) -> Result<OpenFile> {
        if let Some(name) = upload_name(url) {
            return Ok(OpenFile::at(&self.uploads.path(&name)?)?);
        }
        if let Some(folder) = self.made.folder(self.tools, url) {
            return Ok(OpenFile::at(&folder?.join(SOUND))?);
        }
        let Some(path) = file_path(url) else {
            let remote = url.to_owned();
            let found = self.tools.fetch(move |packages| packages.file(&remote))?;
            return Ok(OpenFile::at(&found.map_err(|cause| unavailable(url, &cause))?)?);
        };
        let missing =
            |error| Code::MediaUnreadable.with(format!("the film plays {path}, but has no such file ({error})"));
        self.files.find(&path).map_err(missing)
    }

    /// For a file that has changed.
    pub(crate) fn forget_media(&self, url: &str) {
        self.probed.lock().remove(url);
    }

    /// Probes each file once.
    pub(crate) fn media_info(&self, url: &str) -> Result<MediaInfo> {
        let cell = Arc::clone(self.probed.lock().entry(url.to_owned()).or_default());
        cell.get_or_init(|| probe(&self.tools.ffmpeg, &self.open_media(url)?, &media_name(url))).clone()
    }
}

impl Sources for Prepared<'_> {
    fn audio(&self, url: &str) -> Result<Option<Audio>> {
        Ok(self.media_info(url)?.audio)
    }

    fn decode(&self, url: &str, audio: &Audio, from: f64, speed: Speed) -> Result<Samples<'_>> {
        Samples::decode(&self.tools.ffmpeg, &self.open_media(url)?, &media_name(url), audio, from, speed)
    }
}
