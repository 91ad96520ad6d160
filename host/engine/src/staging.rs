//! Putting a [`Page`] in a browser, and taking it out again.

use crate::browser::Browser;
use crate::browser_choice::{browser_for, forget};
use crate::display::Display;
use crate::page::Page;
use crate::program::is_headless_shell;
use crate::stamp::{STAMP_ROWS, Stamp};
use crate::warm::Spare;
use crate::{Capture, Code, Error, Film, Fonts, Program, Result, Run, runtime};
use motionbox_child::Scratch;
use motionbox_film::{Composition, ORIGIN};
use serde_json::json;
use std::time::{Duration, Instant};

const WINDOW_WAIT: Duration = Duration::from_secs(15);
const TRIAL_WAIT: Duration = Duration::from_secs(10);

impl<'a> Page<'a> {
    /// Opens an empty stage, in the run's spare browser or else a new one. `capture` is not `Auto`.
    pub fn start(run: &'a Run, film: &'a Film<'a>, fonts: &'a Fonts, capture: Capture) -> Result<Self> {
        let (width, height) = (film.composition.width, film.composition.height);
        let spare = run.spare().take_if(|_| capture == Capture::Screenshot);
        let mut page = match spare {
            Some(spare) => Self::new(run, film, fonts, spare, None),
            None => {
                let (program, home) = (browser_for(run)?, Scratch::new()?);
                let display = (capture == Capture::Framebuffer)
                    .then(|| Display::start(run, home.path(), width, height))
                    .transpose()?;
                let browser = Browser::start(run, &program, home.path(), display.as_ref())?;
                Self::new(run, film, fonts, Spare { browser, _home: home }, display)
            }
        };
        run.step("starting Chromium", || {
            page.hired.browser.attach().inspect_err(|_| forget(run.settings()))?;
            page.version = page.call("Browser.getVersion", json!({}))?;
            page.call("Inspector.enable", json!({}))?;
            page.call("Fetch.enable", json!({}))?;
            page.size_screenshots()?;
            if film.is_transparent {
                page.call(
                    "Emulation.setDefaultBackgroundColorOverride",
                    json!({ "color": { "r": 0, "g": 0, "b": 0, "a": 0 } }),
                )?;
            }
            let light = json!({ "name": "prefers-color-scheme", "value": "light" });
            let moving = json!({ "name": "prefers-reduced-motion", "value": "no-preference" });
            page.call("Emulation.setEmulatedMedia", json!({ "features": [light, moving] }))
        })?;
        page.restart().map(|()| page)
    }

    /// By the fastest capture path that works, with the reason if that is not the one that was tried first.
    pub fn start_fastest(run: &'a Run, film: &'a Film<'a>, fonts: &'a Fonts) -> Result<(Self, Option<Error>)> {
        let start = |capture, setback| Self::start(run, film, fonts, capture).map(|page| (page, setback));
        let has_window = !is_headless_shell(&browser_for(run)?);
        match run.settings().capture {
            // A screen has no alpha.
            _ if film.is_transparent => start(Capture::Screenshot, None),
            Capture::Auto if cfg!(target_os = "linux") && has_window && run.settings().find(Program::Xvfb).is_ok() => {
                start(Capture::Framebuffer, None).or_else(|error| start(Capture::Screenshot, Some(error)))
            }
            Capture::Framebuffer => start(Capture::Framebuffer, None),
            Capture::Auto | Capture::Screenshot => start(Capture::Screenshot, None),
        }
    }

    fn size_screenshots(&mut self) -> Result<()> {
        let Composition { width, height, .. } = self.film.composition;
        let height = height + if self.shoots_stamp { STAMP_ROWS } else { 0 };
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        if self.display.is_some() { Ok(()) } else { self.call("Emulation.setDeviceMetricsOverride", metrics).map(drop) }
    }

    /// For a page whose pictures are captured, and never saved as they are: has each screenshot prove its frame.
    pub fn with_stamps(mut self) -> Result<Self> {
        self.shoots_stamp = true;
        self.run.step("starting Chromium", || self.size_screenshots()).map(|()| self)
    }

    /// Goes to an empty stage.
    pub fn restart(&mut self) -> Result<()> {
        let url = format!("{ORIGIN}{}stage.html", runtime::PREFIX);
        self.run.step("starting Chromium", || self.call("Page.navigate", json!({ "url": url })))?;
        self.next = 0;
        let (height, is_transparent) = (self.film.composition.height, self.film.is_transparent);
        self.stage::<()>("starting Chromium", &format!("prepare({height}, {}, {is_transparent})", Stamp::TRIAL))?;
        if self.display.is_some() { self.check_window() } else { Ok(()) }
    }

    /// A browser that opens no window, or puts a bar above the page, would never show a frame's stamp.
    fn check_window(&mut self) -> Result<()> {
        let has_window = self.version["userAgent"].as_str().is_some_and(|agent| !agent.contains("Headless"));
        let deadline = Instant::now() + WINDOW_WAIT;
        if has_window && self.await_stamp(Stamp::TRIAL, || Instant::now() < deadline)? {
            return Ok(());
        }
        Err(Code::BrowserUnavailable.with("this Chromium does not fill Xvfb's screen with the page"))
    }

    /// Loads the film, and returns its length in seconds.
    pub fn load(&mut self) -> Result<f64> {
        let (tolerated, hasher) = (self.tolerated.clone(), self.origin.hasher);
        let length = self.open()?;
        if self.display.is_some() || self.hired.browser.has_shot || self.takes_screenshots()? {
            return Ok(length);
        }
        let fresh = Self::start(self.run, self.film, self.fonts, Capture::Screenshot)?;
        *self = if self.shoots_stamp { fresh.with_stamps()? } else { fresh };
        (self.tolerated, self.origin.hasher) = (tolerated, hasher);
        self.open()
    }

    /// Now and then a headless Chromium never answers its first screenshot. Such a browser is killed.
    fn takes_screenshots(&mut self) -> Result<bool> {
        let deadline =
            self.hired.browser.kill_after(TRIAL_WAIT.min(Duration::from_secs(self.run.settings().stall_seconds) / 2));
        let params = json!({ "format": "jpeg", "quality": 0 });
        let shot = self.run.step("trying a screenshot", || self.call("Page.captureScreenshot", params));
        self.hired.browser.has_shot = shot.is_ok();
        if deadline.has_killed() { self.run.check().map(|()| false) } else { shot.map(|_| true) }
    }

    /// Leaves a warm run's headless browser to its next page. The film's tab goes, and with it its process and all that it
    /// stored. If that fails, so does the browser.
    pub fn release(mut self) {
        if !self.run.is_warm() {
            return;
        }
        let cleared = self.run.step("closing the film", || {
            self.call("Storage.clearDataForOrigin", json!({ "origin": ORIGIN, "storageTypes": "all" }))?;
            self.hired.browser.devtools.session = None;
            let old = self.hired.browser.tabs()?;
            self.call("Target.createTarget", json!({ "url": "about:blank" }))?;
            for target in &old {
                self.call("Target.closeTarget", json!({ "targetId": target }))?;
            }
            while self.hired.browser.tabs()?.len() > 1 {
                std::thread::sleep(Duration::from_millis(2));
            }
            Ok(())
        });
        if cleared.is_ok() {
            *self.run.spare() = Some(self.hired);
        }
    }
}
