//! [`MadeSounds`]: narration, effects and music, which a page names by URLs and FFmpeg reads as files.

use crate::runtime::PREFIX;
use crate::toolchain::Toolchain;
use motionbox_child::Scratch;
use motionbox_files::{Files, Folder, OpenFile};
use motionbox_film::{MAX_SECONDS, SPEEDS, Sfx, TEMPOS, file_path, named};
use motionbox_model::{Code, Error, Result, sha256};
use motionbox_sound::{Bed, write_music, write_sfx};
use motionbox_speech::{DEFAULT_VOICE, Narration, SPEECH, WORDS, speak};
use parking_lot::Mutex;
use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};
use url::Url;

/// The file that holds each one's sound, in a folder of its own.
pub(crate) const SOUND: &str = SPEECH;

/// How long a sound is waited for once the deadline has passed, which is enough for one that is in the cache.
const GRACE: Duration = Duration::from_millis(500);

pub(crate) enum Made {
    Speech(Narration),
    Effect(Sfx),
    Music(Bed),
}

/// The attribute that asks for the sound at this URL, if it is a made one.
pub(crate) fn made_by(url: &str) -> Option<String> {
    let kind = file_path(url)?.strip_prefix(&PREFIX[1..])?.to_owned();
    ["say", "sfx", "music"].contains(&kind.as_str()).then(|| format!("data-{kind}"))
}

impl Made {
    /// Lint has read the source's attributes. This can fail for those that a script has set.
    fn at(url: &str, attribute: &str) -> Result<Self> {
        let wrong = |why: String| -> Error { Code::RenderFailed.with(format!("{attribute} is wrong: {why}")) };
        let fields: HashMap<String, String> =
            Url::parse(url).iter().flat_map(|url| url.query_pairs().into_owned()).collect();
        let text = |name: &str| fields.get(name).map_or("", String::as_str);
        let number = |name: &str, default: f64, range: RangeInclusive<f64>| {
            let value = fields
                .get(name)
                .map_or(Some(default), |text| text.trim().parse().ok())
                .filter(|value| range.contains(value));
            value.ok_or_else(|| wrong(format!("its {name} must be from {} to {}", range.start(), range.end())))
        };
        Ok(match attribute {
            "data-say" => {
                let voice = fields.get("voice").map_or(DEFAULT_VOICE, String::as_str).to_owned();
                Self::Speech(Narration { text: text("text").to_owned(), voice, speed: number("speed", 1.0, SPEEDS)? })
            }
            "data-sfx" => Self::Effect(named(text("name")).map_err(wrong)?),
            _ => Self::Music(Bed {
                mood: named(text("mood")).map_err(wrong)?,
                bpm: number("bpm", 0.0, TEMPOS)?,
                seconds: number("seconds", 0.0, 0.01..=MAX_SECONDS)?,
                seed: number("seed", 0.0, 0.0..=1e9)? as u64,
            }),
        })
    }
}

#[derive(Default)]
pub(crate) struct MadeSounds {
    scratch: OnceLock<Result<Arc<Scratch>>>,
    /// The URLs of all the narration that pages have announced.
    ordered: Mutex<BTreeSet<String>>,
    /// By URL.
    folders: Mutex<HashMap<String, Arc<OnceLock<Result<PathBuf>>>>>,
}

impl MadeSounds {
    pub fn order(&self, url: &str) {
        self.ordered.lock().insert(url.to_owned());
    }

    /// The folder that holds the sound of a URL, which is made once. None if the URL is no such sound's.
    pub fn folder(&self, tools: &Toolchain, url: &str) -> Option<Result<PathBuf>> {
        let attribute = made_by(url)?;
        let cell = Arc::clone(self.folders.lock().entry(url.to_owned()).or_default());
        let made = cell.get_or_init(|| self.make(tools, url, Made::at(url, &attribute)?)).clone();
        // A preview asks again once the voice has been installed.
        Some(made.inspect_err(|_| _ = self.folders.lock().remove(url)))
    }

    /// Copies the narration that has been spoken to a folder for other machines.
    pub fn carry_speech(&self, carried: &Folder) -> Result<()> {
        let all = self.folders.lock().clone();
        let spoken = all.iter().filter(|(url, _)| made_by(url).is_some_and(|attribute| attribute == "data-say"));
        let spoken: Vec<_> = spoken.filter_map(|(url, cell)| Some((sha256(url), cell.get()?.as_ref().ok()?))).collect();
        for (name, folder) in &spoken {
            carried.make_folder(name)?;
            for file in [SPEECH, WORDS] {
                carried.clone_file(&OpenFile::at(&folder.join(file))?, &format!("{name}/{file}"))?;
            }
        }
        Ok(())
    }

    fn make(&self, tools: &Toolchain, url: &str, made: Made) -> Result<PathBuf> {
        // A voice on another machine need not give the same samples.
        if let (Made::Speech(_), Some(carried)) = (&made, &tools.carried_speech) {
            let lacking = || Code::RenderFailed.with("the film says something that it did not say when it was planned");
            return Some(carried.join(sha256(url))).filter(|folder| folder.is_dir()).ok_or_else(lacking);
        }
        let scratch = self.scratch.get_or_init(|| Ok(Scratch::new()?.into())).clone()?;
        let folder = Folder::create(&scratch.path().join(sha256(url)))?;
        let (home, stall_seconds) = (tools.speech.clone(), tools.run.stall_seconds());
        let patience = match (&made, tools.speech_deadline) {
            (Made::Speech(_), Some(deadline)) => deadline.saturating_duration_since(Instant::now()).max(GRACE),
            _ => Duration::MAX,
        };
        let (sender, outcome) = mpsc::channel();
        std::thread::spawn(move || {
            let done = match &made {
                Made::Speech(narration) => speak(&home, narration, stall_seconds, &folder),
                Made::Effect(name) => write_sfx(*name, &folder.path().join(SOUND)),
                Made::Music(bed) => write_music(bed, &folder.path().join(SOUND)),
            };
            let _ = sender.send(done.map(|()| folder.path().to_owned()));
            drop(scratch);
        });
        tools.run.wait_for(move || outcome.recv_timeout(patience))?.unwrap_or_else(|_| Err(self.go_on_speaking(tools)))
    }

    /// Has the rest of the narration spoken into the cache after this run, and gives the error that says so.
    fn go_on_speaking(&self, tools: &Toolchain) -> Error {
        let (ordered, folders) = (self.ordered.lock().clone(), self.folders.lock().clone());
        let is_ready = |url: &String| folders.get(url).and_then(|cell| cell.get()).is_some_and(Result::is_ok);
        let left: Vec<String> = ordered.iter().filter(|url| !is_ready(url)).cloned().collect();
        let message = format!(
            "the narration is still being spoken: {} of {} clips are ready. It goes on, so make this call again.",
            ordered.len() - left.len(),
            ordered.len()
        );
        let (home, stall_seconds) = (tools.speech.clone(), tools.run.stall_seconds());
        // The next call meets any failure itself.
        std::thread::spawn(move || -> Result<()> {
            for url in left {
                if let (Made::Speech(narration), scratch) = (Made::at(&url, "data-say")?, Scratch::new()?) {
                    speak(&home, &narration, stall_seconds, &Folder::at(scratch.path())?)?;
                }
            }
            Ok(())
        });
        Code::NarrationPending.with(message)
    }
}
