//! [`Page`]: a film loaded in a browser, shown and captured frame by frame in ascending order.

use crate::cache::sha256;
use crate::display::Display;
use crate::mix::Score;
use crate::origin::{Origin, Reply};
use crate::picture::{Picture, Pixels, Screenshot};
use crate::stamp::Stamp;
use crate::warm::Spare;
use crate::{Code, Film, Fonts, Result, Run, made, runtime};
use base64::prelude::{BASE64_STANDARD, Engine};
use motionbox_film::{MAX_SECONDS, file_url};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::ops::Range;
use std::time::Duration;

/// How many frames are replayed in one watched step.
const REPLAY_BATCH: u32 = 30;
const DENSE_PNG_BYTES: usize = 1_000_000;

pub(crate) struct Page<'a> {
    pub run: &'a Run,
    pub film: &'a Film<'a>,
    pub fonts: &'a Fonts,
    pub origin: Origin<'a>,
    /// Where a check collects what would fail a render, each with the frame that it came on.
    pub tolerated: Option<Vec<(u32, String)>>,
    pub display: Option<Display>,
    pub hired: Spare,
    /// The first frame that the page has not passed.
    pub next: u32,
    /// The browser's.
    pub version: Value,
    /// That of the picture last drawn, and whether screenshots have it.
    stamp: Stamp,
    pub shoots_stamp: bool,
}

/// What a run of frames showed.
#[derive(Debug)]
pub(crate) struct Notes {
    pub digest: String,
    /// Whether any was known only by its number.
    pub is_opaque: bool,
}

impl<'a> Page<'a> {
    pub fn new(run: &'a Run, film: &'a Film<'a>, fonts: &'a Fonts, hired: Spare, display: Option<Display>) -> Self {
        let origin = Origin::new(run, film, fonts);
        let (tolerated, next, version, stamp, shoots_stamp) = Default::default();
        Self { run, film, fonts, origin, tolerated, display, hired, next, version, stamp, shoots_stamp }
    }

    /// Returns false if it gave up.
    pub fn await_stamp(&mut self, stamp: u32, keep_waiting: impl Fn() -> bool) -> Result<bool> {
        while self.display.as_ref().is_some_and(|display| display.stamp() != stamp) {
            if self.hired.browser.has_exited() {
                return Err(self.hired.browser.lost());
            }
            if !keep_waiting() {
                return Ok(false);
            }
            std::thread::sleep(Duration::from_micros(500));
        }
        Ok(true)
    }

    pub fn open(&mut self) -> Result<f64> {
        let (url, composition) = (json!(file_url(self.film.entry)), self.film.composition);
        let length =
            self.stage("loading the film", &format!("open({url}, {}, {})", composition.width, composition.height))?;
        if length > MAX_SECONDS {
            let message =
                format!("the film lasts {length} s, and the limit is {MAX_SECONDS} s. Set data-duration on its root.");
            return Err(Code::InvalidFilm.with(message));
        }
        Ok(length)
    }

    /// Replays the frames before `frame`.
    pub fn pass_to(&mut self, frame: u32) -> Result<()> {
        assert!(frame >= self.next, "a page only moves forward");
        while self.next < frame {
            let end = frame.min(self.next + REPLAY_BATCH);
            self.stage::<()>(&format!("replaying frames {} to {}", self.next, end - 1), &format!("passTo({end})"))?;
            self.origin.footage.end_frame();
            self.next = end;
        }
        Ok(())
    }

    fn replay_before(&mut self, frame: u32) -> Result<()> {
        self.pass_to(frame).map(|()| self.next += 1)
    }

    /// Describes the frames of `span`, in which `visit` may stop.
    pub fn with_notes(&mut self, span: &Range<u32>, visit: impl FnOnce(&mut Self) -> Result<()>) -> Result<Notes> {
        self.pass_to(span.start)?;
        self.stage::<()>("describing frames", "beginNotes()")?;
        visit(self)?;
        self.pass_to(span.end)?;
        let notes: Vec<Value> = self.stage("describing frames", "endNotes()")?;
        let digest = sha256(json!([self.version["product"], span.len(), notes]).to_string());
        Ok(Notes { digest, is_opaque: notes.iter().any(Value::is_number) })
    }

    /// As [`Self::show`], but without footage, so the frame can be inspected and not captured.
    pub fn settle(&mut self, frame: u32) -> Result<()> {
        self.replay_before(frame)?;
        self.stage(&format!("inspecting frame {frame}"), "settleNext()")
    }

    /// Shows a later frame without replaying those in between, as a player's seek would.
    pub fn jump(&mut self, frame: u32) -> Result<()> {
        self.next = frame + 1;
        self.stamp = self.stamp.next();
        let call = format!("jumpTo({frame}, {})", self.stamp.colour());
        self.stage::<bool>(&format!("jumping to frame {frame}"), &call).map(drop)
    }

    /// Puts the page in the state of a later frame, replaying those in between. While notes are taken, it says
    /// whether that frame is the same as the one before. Such a frame never reaches the framebuffer.
    pub fn show(&mut self, frame: u32) -> Result<bool> {
        self.replay_before(frame)?;
        let call = format!("showNext({})", self.stamp.next().colour());
        let is_repeat: bool = self.stage(&format!("rendering frame {frame}"), &call)?;
        self.stamp = if is_repeat { self.stamp } else { self.stamp.next() };
        self.origin.footage.end_frame();
        Ok(is_repeat)
    }

    /// Chromium keeps up to 512 MiB of decoded stills, which are never shown again. Critical pressure frees them.
    /// It would also turn that cache off for the film's own pictures, so moderate pressure follows.
    pub fn drop_stills(&mut self) -> Result<()> {
        if std::mem::take(&mut self.origin.footage.has_given_stills) {
            for level in ["critical", "moderate"] {
                self.call("Memory.simulatePressureNotification", json!({ "level": level }))?;
            }
        }
        Ok(())
    }

    /// The frame last shown, converted for the encoder.
    pub fn capture(&mut self, picture: &mut Picture) -> Result<()> {
        self.with_pixels(|pixels| picture.fill(pixels))?
    }

    /// As [`Self::capture`], but once a screenshot has been a large PNG, those after it are JPEGs of full quality. Such
    /// frames are gradients and photographs, on which PNG takes twice as long and JPEG loses least.
    pub fn capture_quickly(&mut self, picture: &mut Picture, is_dense: &mut bool) -> Result<()> {
        let shot = if self.display.is_some() {
            return self.capture(picture);
        } else if *is_dense {
            let jpeg = json!({ "format": "jpeg", "quality": 100 });
            let mut shot = self.stamped(|page| Screenshot::decode_jpeg(&page.shoot(jpeg.clone())?))?;
            shot.mend_last_row();
            shot
        } else {
            self.stamped(|page| {
                let png = page.screenshot()?;
                *is_dense = png.len() > DENSE_PNG_BYTES && page.film.composition.height.is_multiple_of(2);
                Screenshot::decode(&png)
            })?
        };
        picture.fill(&shot.pixels())
    }

    /// A screenshot that has the stamp of the frame last shown, without that stamp.
    fn stamped(&mut self, mut take: impl FnMut(&mut Self) -> Result<Screenshot>) -> Result<Screenshot> {
        for _ in 0..3 {
            let mut shot = take(self)?;
            if !self.shoots_stamp || self.stamp.is_seen_in(shot.take_stamp(self.film.composition.height as usize)) {
                return Ok(shot);
            }
        }
        Err(Code::RenderFailed.with(format!("Chromium's screenshots show another frame than {}", self.next - 1)))
    }

    pub fn with_pixels<T>(&mut self, read: impl FnOnce(&Pixels<'_>) -> T) -> Result<T> {
        let what = format!("waiting for frame {} on the screen", self.next - 1);
        self.run.step(what, || self.await_stamp(self.stamp.colour(), || true))?;
        Ok(match &self.display {
            Some(display) => read(&display.pixels()),
            None => read(&self.stamped(|page| Screenshot::decode(&page.screenshot()?))?.pixels()),
        })
    }

    /// The frame last shown, as a PNG.
    pub fn screenshot(&mut self) -> Result<Vec<u8>> {
        self.shoot(json!({ "format": "png", "optimizeForSpeed": true }))
    }

    /// A quarter of its width and height around a point, drawn at twice the size.
    pub fn close_up(&mut self, (x, y): (f64, f64)) -> Result<Vec<u8>> {
        let span = |at: f64, side: u32| {
            ((at - f64::from(side / 8)).clamp(0.0, f64::from(side - side.div_ceil(4))).round(), side.div_ceil(4))
        };
        let ((x, width), (y, height)) = (span(x, self.film.composition.width), span(y, self.film.composition.height));
        self.shoot(json!({ "format": "png", "clip": { "x": x, "y": y, "width": width, "height": height, "scale": 2 } }))
    }

    fn shoot(&mut self, params: Value) -> Result<Vec<u8>> {
        let shot = self
            .run
            .step(format!("capturing frame {}", self.next - 1), || self.call("Page.captureScreenshot", params))?;
        let file = shot["data"].as_str().and_then(|text| BASE64_STANDARD.decode(text).ok());
        file.ok_or_else(|| Code::RenderFailed.with("Chromium returned no screenshot"))
    }

    /// The film's sound up to the frame last shown. It has what Web Audio made only if no frame will follow.
    pub fn sound(&mut self, is_last: bool) -> Result<Score> {
        self.stage("listing the sound", &format!("sound({is_last})"))
    }

    /// Calls a function of `stage.js` as one watched step.
    pub fn stage<T: DeserializeOwned>(&mut self, what: &str, call: &str) -> Result<T> {
        let expression = format!("import('{}stage.js').then((stage) => stage.{call})", runtime::PREFIX);
        let params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut reply = self.run.step(what, || self.call("Runtime.evaluate", params))?;
        let failed = |cause: &str| {
            let cause: String = cause.chars().take(4000).collect();
            Code::RenderFailed.with(format!("the page failed while {what}: {cause}"))
        };
        let outcome = &mut reply["result"]["value"];
        let Ok(mut problems) = Vec::<String>::deserialize(outcome["problems"].take()) else {
            return Err(failed(reply["result"]["description"].as_str().unwrap_or("it gave no answer")));
        };
        if !problems.is_empty() {
            problems.append(&mut self.origin.font_failures);
        }
        match &mut self.tolerated {
            Some(tolerated) if outcome["failed"] == false => {
                tolerated.extend(problems.into_iter().map(|problem| (self.next.saturating_sub(1), problem)));
            }
            _ if problems.is_empty() => {}
            _ => return Err(failed(&problems.join("\n"))),
        }
        T::deserialize(outcome["value"].take()).map_err(|e| failed(&e.to_string()))
    }

    /// Sends a command, and serves the page's requests until the reply comes.
    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        let id = self.send(method, params)?;
        loop {
            let message = self.hired.browser.devtools.receive().map_err(|_| self.hired.browser.lost())?;
            match message.method.as_str() {
                // Of a tab that has been left.
                _ if message.id.is_none() && message.session_id != self.hired.browser.devtools.session => {}
                "Fetch.requestPaused" => self.serve(&message.params)?,
                "Inspector.targetCrashed" | "Inspector.detached" => {
                    return Err(Code::RenderFailed.with("the film's page crashed, perhaps for lack of memory"));
                }
                _ if message.id == Some(id) => return message.outcome(method),
                _ => {}
            }
        }
    }

    fn send(&mut self, method: &str, params: Value) -> Result<u64> {
        self.hired.browser.devtools.send(method, params).map_err(|_| self.hired.browser.lost())
    }

    fn serve(&mut self, request: &Value) -> Result<()> {
        let [url, method] = ["url", "method"].map(|field| request["request"][field].as_str().unwrap_or_default());
        let answer = match request["request"]["postDataEntries"].as_array().filter(|_| made::is_upload(url)) {
            Some(entries) => made::keep(self.run, url, entries).map(|()| Reply::ok("text/plain", "")),
            None => self.origin.answer(url, method, request["resourceType"].as_str().unwrap_or_default()),
        };
        let reply = match (answer, &mut self.tolerated) {
            (Err(error), Some(tolerated)) if error.code == Code::RenderFailed => {
                tolerated.push((self.next.saturating_sub(1), error.message));
                Reply::missing("")
            }
            (reply, _) => reply?,
        };
        let common = [("Cache-Control", "max-age=86400"), ("Access-Control-Allow-Origin", "*")];
        let headers = common.into_iter().chain([(reply.header.0, reply.header.1.as_str())]);
        let headers: Vec<_> = headers.map(|(name, value)| json!({ "name": name, "value": value })).collect();
        let mut params =
            json!({ "requestId": request["requestId"], "responseCode": reply.status, "responseHeaders": headers });
        params["body"] = BASE64_STANDARD.encode(reply.body).into();
        self.send("Fetch.fulfillRequest", params).map(drop)
    }
}
