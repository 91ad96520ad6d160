//! [`Tab`]: a page of a given size in a browser, whose every request a [`Server`] answers.

use crate::browser::Browser;
use crate::protocol::{Evaluated, Fonts, Node, RemoteObject, Version};
use crate::stamp::{STAMP_ROWS, Stamp};
use crate::{Capture, Graphics, Launcher, Server, choice};
use motionbox_child::Run;
use motionbox_model::Result;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

pub struct Tab<'a, S> {
    pub server: S,
    /// The number of the frame last drawn, for messages.
    pub frame: u32,
    /// That of the picture last drawn.
    pub stamp: Stamp,
    launcher: &'a Launcher,
    pub(crate) run: &'a Run,
    pub(crate) browser: Browser,
    pub(crate) version: Version,
    /// In the picture's pixels, of which so many lie along one of the page's.
    pub(crate) size: (u32, u32),
    pub(crate) scale: u32,
    /// Whether screenshots have the stamp under them.
    pub(crate) shoots_stamp: bool,
}

impl<'a, S: Server> Tab<'a, S> {
    /// In the launcher's idle browser, or else a new one.
    pub fn open(
        launcher: &'a Launcher,
        server: S,
        (size, scale): ((u32, u32), u32),
        (capture, graphics): (Capture, Graphics),
        is_transparent: bool,
    ) -> Result<Self> {
        let (run, browser) =
            (&launcher.run, launcher.launch((capture != Capture::Screenshot).then_some(size), graphics)?);
        let (frame, stamp, version, shoots_stamp) = Default::default();
        let mut tab = Self { server, frame, stamp, launcher, run, browser, version, size, scale, shoots_stamp };
        run.step("starting Chromium", || {
            tab.browser.attach().inspect_err(|_| choice::forget(&launcher.settings))?;
            tab.version = tab.call("Browser.getVersion", json!({}))?;
            tab.command("Inspector.enable", json!({}))?;
            tab.command("Fetch.enable", json!({}))?;
            tab.size_screenshots()?;
            if is_transparent {
                let nothing = json!({ "color": { "r": 0, "g": 0, "b": 0, "a": 0 } });
                tab.command("Emulation.setDefaultBackgroundColorOverride", nothing)?;
            }
            let light = json!({ "name": "prefers-color-scheme", "value": "light" });
            let moving = json!({ "name": "prefers-reduced-motion", "value": "no-preference" });
            tab.command("Emulation.setEmulatedMedia", json!({ "features": [light, moving] }))
        })?;
        Ok(tab)
    }

    /// The browser's name and version.
    pub fn product(&self) -> &str {
        &self.version.product
    }

    pub(crate) fn call<T: DeserializeOwned>(&mut self, method: &str, params: Value) -> Result<T> {
        self.browser.call(method, params, Some(&mut self.server))
    }

    fn command(&mut self, method: &str, params: Value) -> Result<()> {
        self.call(method, params).map(|IgnoredAny| ())
    }

    fn size_screenshots(&mut self) -> Result<()> {
        let (has_window, scale) = (self.browser.display.is_some(), self.scale);
        let height = self.size.1 / scale + if self.shoots_stamp || has_window { STAMP_ROWS } else { 0 };
        // An emulated scale, unlike a real one, leaves the layout as it is.
        let mut metrics =
            json!({ "width": self.size.0 / scale, "height": height, "deviceScaleFactor": scale, "mobile": false });
        if has_window {
            (metrics["scale"], metrics["dontSetVisibleSize"]) = (scale.into(), true.into());
        }
        if has_window && scale == 1 { Ok(()) } else { self.command("Emulation.setDeviceMetricsOverride", metrics) }
    }

    /// For a page whose pictures are captured, and never saved as they are: has each screenshot prove its frame.
    pub fn require_stamps(&mut self) -> Result<()> {
        self.shoots_stamp = true;
        self.run.step("starting Chromium", || self.size_screenshots())
    }

    pub fn navigate(&mut self, url: &str) -> Result<()> {
        self.run.step("starting Chromium", || self.command("Page.navigate", json!({ "url": url })))
    }

    /// Waits for the value of an expression, or for what it throws, as one watched step.
    pub fn evaluate(&mut self, what: &str, expression: &str) -> Result<RemoteObject> {
        let params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        self.run.step(what, || self.call("Runtime.evaluate", params)).map(|Evaluated { result }| result)
    }

    /// The family that draws most of the text of the element that an expression gives.
    pub fn drawn_font(&mut self, expression: &str) -> Result<Option<String>> {
        for method in ["DOM.enable", "CSS.enable", "DOM.getDocument"] {
            self.command(method, json!({}))?;
        }
        let Evaluated { result } = self.call("Runtime.evaluate", json!({ "expression": expression }))?;
        let Node { node_id } = self.call("DOM.requestNode", json!({ "objectId": result.object_id }))?;
        let Fonts { fonts } = self.call("CSS.getPlatformFontsForNode", json!({ "nodeId": node_id }))?;
        for method in ["CSS.disable", "DOM.disable"] {
            self.command(method, json!({}))?;
        }
        Ok(fonts.into_iter().max_by(|a, b| a.glyph_count.total_cmp(&b.glyph_count)).map(|font| font.family_name))
    }

    /// Chromium keeps up to 512 MiB of decoded pictures. Critical pressure frees them. It would also turn that cache
    /// off, so moderate pressure follows.
    pub fn free_images(&mut self) -> Result<()> {
        let press = |level| self.command("Memory.simulatePressureNotification", json!({ "level": level }));
        ["critical", "moderate"].into_iter().try_for_each(press)
    }

    /// Hands a pool's browser over, and ends any other.
    pub fn release(self, origin: &str) {
        if self.launcher.is_pooled {
            self.hand_over(origin);
        }
    }

    /// Leaves its browser to the next page, which will find nothing of this one, whose origin is given.
    pub fn hand_over(mut self, origin: &str) {
        self.browser.left_origin = Some(origin.to_owned());
        self.launcher.idle.lock().push(self.browser);
    }
}
