//! Reading a [`Tab`]'s pixels, from its framebuffer or by screenshots.

use crate::protocol::Screenshot;
use crate::{Server, Stamp, Tab};
use motionbox_model::{Code, Result};
use motionbox_picture::{Frame, Image, Pixels};
use serde_json::{Value, json};
use std::time::{Duration, Instant};

const DENSE_PNG_BYTES: usize = 1_000_000;
const TRIAL_WAIT: Duration = Duration::from_secs(10);

impl<S: Server> Tab<'_, S> {
    /// For a page that shows [`Stamp::TRIAL`]. A browser that opens no window, or puts a bar above the page, would never
    /// show a frame's stamp.
    pub fn check_window(&mut self, wait: Duration) -> Result<()> {
        let (has_window, deadline) = (!self.version.user_agent.contains("Headless"), Instant::now() + wait);
        if self.browser.display.is_none()
            || has_window && self.await_stamp(Stamp::TRIAL, || Instant::now() < deadline)?
        {
            return Ok(());
        }
        Err(Code::BrowserUnavailable.with("this Chromium does not fill Xvfb's screen with the page"))
    }

    /// A headless Chromium may never answer its first screenshot. Such a browser is killed, and this gives false.
    pub fn can_capture(&mut self) -> Result<bool> {
        if self.browser.display.is_some() || self.browser.has_shot {
            return Ok(true);
        }
        let deadline = self.browser.kill_after(TRIAL_WAIT.min(Duration::from_secs(self.run.stall_seconds()) / 2));
        let shot = self.shoot("trying a screenshot".into(), json!({ "format": "jpeg", "quality": 0 }));
        self.browser.has_shot = shot.is_ok();
        if deadline.has_killed() { self.run.check().map(|()| false) } else { shot.map(|_| true) }
    }

    /// Puts a new headless browser in place of one that was killed.
    pub fn replace_with(&mut self, fresh: Self) -> Result<()> {
        let old = std::mem::replace(self, fresh);
        if old.shoots_stamp { self.require_stamps() } else { Ok(()) }
    }

    /// Returns false if it gave up.
    fn await_stamp(&mut self, stamp: u32, keep_waiting: impl Fn() -> bool) -> Result<bool> {
        while self.browser.display.as_ref().is_some_and(|display| display.stamp() != stamp) {
            if self.browser.has_exited() {
                return Err(self.browser.lost());
            }
            if !keep_waiting() {
                return Ok(false);
            }
            std::thread::sleep(Duration::from_micros(500));
        }
        Ok(true)
    }

    /// The frame last shown, converted for the encoder.
    pub fn capture(&mut self, picture: &mut Frame) -> Result<()> {
        self.with_pixels(|pixels| picture.fill(pixels))?
    }

    /// As [`Self::capture`], but once a screenshot has been a large PNG, those after it are JPEGs of full quality. Such
    /// frames are gradients and photographs, on which PNG takes twice as long and JPEG loses least.
    pub fn capture_quickly(&mut self, picture: &mut Frame, is_dense: &mut bool) -> Result<()> {
        let shot = if self.browser.display.is_some() {
            return self.capture(picture);
        } else if *is_dense {
            let jpeg = json!({ "format": "jpeg", "quality": 100 });
            let mut shot = self.stamped(|tab| Image::decode_jpeg(&tab.take(jpeg.clone())?))?;
            shot.mend_last_row();
            shot
        } else {
            self.stamped(|tab| {
                let png = tab.screenshot()?;
                *is_dense = png.len() > DENSE_PNG_BYTES && tab.size.1.is_multiple_of(2);
                Image::decode(&png)
            })?
        };
        picture.fill(&shot.pixels())
    }

    /// A screenshot that has the stamp of the frame last shown, without that stamp.
    fn stamped(&mut self, mut take: impl FnMut(&mut Self) -> Result<Image>) -> Result<Image> {
        for _ in 0..3 {
            let mut shot = take(self)?;
            if !self.shoots_stamp || self.stamp.is_seen_in(shot.crop_to(self.size.1 as usize)) {
                return Ok(shot);
            }
        }
        Err(Code::RenderFailed.with(format!("Chromium's screenshots show another frame than {}", self.frame)))
    }

    pub fn with_pixels<T>(&mut self, read: impl FnOnce(&Pixels<'_>) -> T) -> Result<T> {
        let what = format!("waiting for frame {} on the screen", self.frame);
        self.run.step(what, || self.await_stamp(self.stamp.colour(), || true))?;
        Ok(match &self.browser.display {
            Some(display) => read(&display.pixels()),
            None => read(&self.stamped(|tab| Image::decode(&tab.screenshot()?))?.pixels()),
        })
    }

    /// A JPEG of the frame last shown as the browser itself has it, whatever lies over its window. None if it has no window.
    pub fn behind_screen(&mut self) -> Result<Option<Image>> {
        if self.browser.display.is_none() {
            return Ok(None);
        }
        let mut shot = Image::decode_jpeg(&self.take(json!({ "format": "jpeg", "quality": 95 }))?)?;
        shot.crop((self.size.0 as usize, self.size.1 as usize));
        Ok(Some(shot))
    }

    /// The frame last shown, as a PNG.
    pub fn screenshot(&mut self) -> Result<Vec<u8>> {
        self.take(json!({ "format": "png", "optimizeForSpeed": true }))
    }

    /// A quarter of its width and height around a point, drawn at twice the size.
    pub fn close_up(&mut self, (x, y): (f64, f64)) -> Result<Vec<u8>> {
        let span = |at: f64, side: u32| {
            ((at - f64::from(side / 8)).clamp(0.0, f64::from(side - side.div_ceil(4))).round(), side.div_ceil(4))
        };
        let ((x, width), (y, height)) = (span(x, self.size.0 / self.scale), span(y, self.size.1 / self.scale));
        self.take(json!({ "format": "png", "clip": { "x": x, "y": y, "width": width, "height": height, "scale": 2 } }))
    }

    fn take(&mut self, params: Value) -> Result<Vec<u8>> {
        self.shoot(format!("capturing frame {}", self.frame), params)
    }

    fn shoot(&mut self, what: String, params: Value) -> Result<Vec<u8>> {
        self.run.step(what, || self.call("Page.captureScreenshot", params)).map(|Screenshot { data }| data.0)
    }
}
