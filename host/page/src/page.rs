//! [`Page`]: a film loaded in a browser, shown and captured frame by frame in ascending order.

use crate::origin::Origin;
use crate::prepared::Prepared;
use crate::runtime::PREFIX;
use motionbox_browser::{Capture, Stamp, Tab};
use motionbox_film::{MAX_SECONDS, ORIGIN, file_url};
use motionbox_model::{Code, Error, Result, VideoSpec, sha256};
use motionbox_sound::Score;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

/// How many frames are replayed in one watched step.
const REPLAY_BATCH: u32 = 30;
/// From a page's load until it is on the screen.
const FIRST_WINDOW_WAIT: Duration = Duration::from_secs(3);
const WINDOW_WAIT: Duration = Duration::from_secs(15);

pub struct Page<'a> {
    pub tab: Tab<'a, Origin<'a>>,
    pub film: &'a Prepared<'a>,
    /// The first frame that the page has not passed.
    pub next: u32,
    /// How many pictures the frame last reached is made of.
    pub(crate) samples: u32,
    /// Whether something shows only in those between the first and the last.
    pub(crate) is_brief: bool,
}

/// What a run of frames showed.
#[derive(Debug)]
pub struct Description {
    pub digest: String,
    /// Whether any was known only by its number.
    pub is_opaque: bool,
}

/// What each function of `stage.js` gives.
#[derive(Deserialize)]
struct Attempt {
    #[serde(default)]
    value: Value,
    problems: Vec<String>,
    failed: bool,
    samples: u32,
    #[serde(rename = "isBrief")]
    is_brief: bool,
}

impl<'a> Page<'a> {
    /// Opens an empty stage.
    pub fn start(film: &'a Prepared<'a>, capture: Capture) -> Result<Self> {
        let (size, how) = ((film.composition.pixels(), film.composition.scale), (capture, film.graphics()?));
        let open = || -> Result<Self> {
            let tab = Tab::open(&film.tools.launcher, Origin::new(film), size, how.clone(), film.is_transparent)?;
            let mut page = Self { tab, film, next: 0, samples: 1, is_brief: false };
            page.go_to_stage().map(|()| page)
        };
        // Now and then a new window stays empty for good.
        let mut first = open()?;
        if first.tab.check_window(FIRST_WINDOW_WAIT).is_ok() {
            return Ok(first);
        }
        drop(first);
        let mut second = open()?;
        second.tab.check_window(WINDOW_WAIT).map(|()| second)
    }

    /// By the fastest capture path that works, with the reason if that is not the one that was tried first.
    pub fn start_fastest(film: &'a Prepared<'a>) -> Result<(Self, Option<Error>)> {
        // A screen has no alpha.
        let capture = if film.is_transparent { Capture::Screenshot } else { film.tools.launcher.fastest_capture()? };
        match Self::start(film, capture) {
            Err(cause) if capture == Capture::Auto => Ok((Self::start(film, Capture::Screenshot)?, Some(cause))),
            other => Ok((other?, None)),
        }
    }

    /// Leaves its browser to the run's next page, if the run keeps browsers.
    pub fn release(self) {
        self.tab.release(ORIGIN);
    }

    /// Leaves its browser to a page that is about to start.
    pub fn hand_over(self) {
        self.tab.hand_over(ORIGIN);
    }

    /// Goes to an empty stage.
    pub fn restart(&mut self) -> Result<()> {
        self.go_to_stage().and_then(|()| self.tab.check_window(WINDOW_WAIT))
    }

    fn go_to_stage(&mut self) -> Result<()> {
        self.tab.navigate(&format!("{ORIGIN}{PREFIX}stage.html"))?;
        self.next = 0;
        let (height, is_transparent) = (self.film.composition.height, self.film.is_transparent);
        self.stage::<()>("starting Chromium", &format!("prepare({height}, {}, {is_transparent})", Stamp::TRIAL))
    }

    /// Loads the film, and gives the whole of its video.
    pub fn load(&mut self) -> Result<VideoSpec> {
        let tolerated = self.tab.server.tolerated.clone();
        let mut length = self.open()?;
        if !self.tab.can_capture()? {
            self.tab.replace_with(Self::start(self.film, Capture::Screenshot)?.tab)?;
            self.tab.server.tolerated = tolerated;
            length = self.open()?;
        }
        Ok(self.film.composition.video(length))
    }

    fn open(&mut self) -> Result<f64> {
        let (url, composition) = (json!(file_url(self.film.entry)), self.film.composition);
        let length =
            self.stage("loading the film", &format!("open({url}, {}, {})", composition.width, composition.height))?;
        if length > MAX_SECONDS {
            let message =
                format!("the film lasts {length} s, and the limit is {MAX_SECONDS} s. Set data-duration on its root.");
            return Err(Code::ProjectValidationFailed.with(message));
        }
        Ok(length)
    }

    /// Replays the frames before `frame`.
    pub fn pass_to(&mut self, frame: u32) -> Result<()> {
        assert!(frame >= self.next, "a page only moves forward");
        while self.next < frame {
            let end = frame.min(self.next + REPLAY_BATCH);
            self.stage::<()>(&format!("replaying frames {} to {}", self.next, end - 1), &format!("passTo({end})"))?;
            self.tab.server.footage.end_frame();
            self.next = end;
        }
        Ok(())
    }

    fn replay_before(&mut self, frame: u32) -> Result<()> {
        self.pass_to(frame).map(|()| self.next += 1)
    }

    /// Describes the frames of `span`, in which `visit` may stop.
    pub fn describe(&mut self, span: &Range<u32>, visit: impl FnOnce(&mut Self) -> Result<()>) -> Result<Description> {
        self.pass_to(span.start)?;
        self.stage::<()>("describing frames", "beginDescription()")?;
        visit(self)?;
        self.pass_to(span.end)?;
        let parts: Vec<Value> = self.stage("describing frames", "endDescription()")?;
        Ok(Description {
            digest: sha256(json!([span.len(), parts]).to_string()),
            is_opaque: parts.iter().any(Value::is_number),
        })
    }

    /// As [`Self::show`], but without footage, so the frame can be inspected and not captured.
    pub fn settle(&mut self, frame: u32) -> Result<()> {
        self.replay_before(frame)?;
        self.stage(&format!("inspecting frame {frame}"), "settleNext()")
    }

    /// Shows a later frame without replaying those in between, as a player's seek would.
    pub fn jump(&mut self, frame: u32) -> Result<()> {
        self.next = frame + 1;
        self.tab.stamp = self.tab.stamp.next();
        let call = format!("jumpTo({frame}, {})", self.tab.stamp.colour());
        self.stage::<bool>(&format!("jumping to frame {frame}"), &call).map(drop)
    }

    /// Puts the page in the state of a later frame, replaying those in between. While frames are described, it says
    /// whether that frame is the same as the one before. Such a frame never reaches the framebuffer.
    pub fn show(&mut self, frame: u32) -> Result<bool> {
        self.draw(frame, "showNext", |is_repeat| *is_repeat)
    }

    /// Has a function of `stage.js` show a frame under the next stamp, which a repeat does not take.
    pub(crate) fn draw<T: DeserializeOwned>(&mut self, frame: u32, name: &str, repeats: fn(&T) -> bool) -> Result<T> {
        self.replay_before(frame)?;
        let call = format!("{name}({})", self.tab.stamp.next().colour());
        let shown = self.stage(&format!("rendering frame {frame}"), &call)?;
        self.tab.stamp = if repeats(&shown) { self.tab.stamp } else { self.tab.stamp.next() };
        self.tab.server.footage.end_frame();
        Ok(shown)
    }

    /// Has the browser drop the stills of footage, which are never shown again.
    pub fn drop_stills(&mut self) -> Result<()> {
        if std::mem::take(&mut self.tab.server.footage.has_given_stills) { self.tab.free_images() } else { Ok(()) }
    }

    pub fn has_footage(&self) -> bool {
        self.tab.server.footage.has_video()
    }

    /// What was done to the footage that it has shown.
    pub fn notices(&self) -> BTreeSet<String> {
        self.tab.server.footage.notices.clone()
    }

    /// The language and the time zone in which its scripts write numbers and dates.
    pub fn locale(&mut self) -> Result<String> {
        let options = "(({ locale, timeZone }) => `${locale} in ${timeZone}`)(Intl.DateTimeFormat().resolvedOptions())";
        Ok(self.tab.evaluate("asking for the locale", options)?.value.as_str().unwrap_or_default().to_owned())
    }

    /// The times at which clips begin and end.
    pub fn clip_edges(&mut self) -> Result<Vec<f64>> {
        self.stage("listing the clips", "landmarks()")
    }

    /// Calls an export of `inspect.js`. `call` is its name and its arguments.
    pub fn inspect<T: DeserializeOwned>(&mut self, what: &str, call: Value) -> Result<T> {
        self.stage(what, &format!("inspect(...{call})"))
    }

    /// The film's sound up to the frame last shown. It has what Web Audio made only if no frame will follow.
    pub fn sound(&mut self, is_last: bool) -> Result<Score> {
        self.stage("listing the sound", &format!("sound({is_last})"))
    }

    /// Calls a function of `stage.js` as one watched step.
    pub(crate) fn stage<T: DeserializeOwned>(&mut self, what: &str, call: &str) -> Result<T> {
        let frame = self.next.saturating_sub(1);
        (self.tab.frame, self.tab.server.frame) = (frame, frame);
        let reply = self.tab.evaluate(what, &format!("import('{PREFIX}stage.js').then((stage) => stage.{call})"))?;
        let failure = |cause: &str| {
            let cause: String = cause.chars().take(4000).collect();
            Code::RenderFailed.with(format!("the page failed while {what}: {cause}"))
        };
        let Ok(Attempt { value, mut problems, failed, samples, is_brief }) = Attempt::deserialize(reply.value) else {
            return Err(failure(reply.description.as_deref().unwrap_or("it gave no answer")));
        };
        (self.samples, self.is_brief) = (samples, is_brief);
        if !problems.is_empty() {
            problems.append(&mut self.tab.server.font_failures);
        }
        match &mut self.tab.server.tolerated {
            Some(tolerated) if !failed => tolerated.extend(problems.into_iter().map(|problem| (frame, problem))),
            _ if problems.is_empty() => {}
            _ => return Err(failure(&problems.join("\n"))),
        }
        T::deserialize(value).map_err(|error| failure(&error.to_string()))
    }
}
