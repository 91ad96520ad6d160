//! [`Visit`]: a site's page, in a new browser that has the network and none of the person's cookies.

use crate::Launcher;
use crate::browser::Browser;
use crate::protocol::{Base64, Evaluated, Navigated, Resource, ResourceContent, ResourceTree, Screenshot, World};
use motionbox_child::Run;
use motionbox_model::{Code, Result};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

/// A dialog would wait for ever.
const NO_DIALOGS: &str = "alert = confirm = prompt = print = () => null";
/// A page may send its visitor on while a script looks at it.
const MAX_MOVES: usize = 5;

#[derive(Debug, Clone, Copy)]
pub struct Screen {
    /// In CSS pixels.
    pub size: (u32, u32),
    pub scale: u32,
    pub is_phone: bool,
}

#[derive(Debug)]
pub struct Visit<'a> {
    run: &'a Run,
    browser: Browser,
    screen: Screen,
    frame: String,
}

impl<'a> Visit<'a> {
    /// Returns once the server has answered. The page may still be loading.
    pub fn open(launcher: &'a Launcher, url: &str, screen: Screen) -> Result<Self> {
        let (run, Screen { size: (width, height), scale, is_phone }) = (&launcher.run, screen);
        let browser = Browser::start_online(run, &launcher.program()?)?;
        let mut visit = Self { run, browser, screen, frame: String::new() };
        run.step("starting Chromium", || visit.browser.attach())?;
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": scale, "mobile": is_phone });
        visit.call::<IgnoredAny>("Page.enable", json!({}))?;
        visit.call::<IgnoredAny>("Emulation.setDeviceMetricsOverride", metrics)?;
        visit.call::<IgnoredAny>("Page.addScriptToEvaluateOnNewDocument", json!({ "source": NO_DIALOGS }))?;
        let Navigated { frame_id, error_text } = visit.call("Page.navigate", json!({ "url": url }))?;
        match error_text {
            Some(cause) => Err(Code::HttpFailed.with(format!("the site cannot be opened: {cause}"))),
            None => Ok(Self { frame: frame_id, ..visit }),
        }
    }

    fn call<T: DeserializeOwned>(&mut self, method: &str, params: Value) -> Result<T> {
        self.run.step("reading the site", || self.browser.call(method, params, None))
    }

    /// The value of an expression, which sees the page's elements but not its scripts.
    pub fn evaluate(&mut self, expression: &str) -> Result<Value> {
        let mut once = || {
            let world: World = self.call("Page.createIsolatedWorld", json!({ "frameId": self.frame }))?;
            let mut params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
            params["contextId"] = world.execution_context_id.into();
            self.call::<Evaluated>("Runtime.evaluate", params)
        };
        let Evaluated { result } = (0..MAX_MOVES).fold(once(), |value, _| value.or_else(|_| once()))?;
        match result.description.filter(|_| result.object_id.is_some()) {
            Some(thrown) => Err(Code::RenderFailed.with(format!("the site cannot be read: {thrown:?}"))),
            None => Ok(result.value),
        }
    }

    pub fn resources(&mut self) -> Result<Vec<Resource>> {
        Ok(self.call::<ResourceTree>("Page.getResourceTree", json!({}))?.frame_tree.resources)
    }

    /// None if the browser no longer holds it.
    pub fn content(&mut self, resource: &Resource) -> Option<Vec<u8>> {
        let ResourceContent { content, base64_encoded } =
            self.call("Page.getResourceContent", json!({ "frameId": self.frame, "url": resource.url })).ok()?;
        if base64_encoded { Base64::try_from(content).ok().map(|bytes| bytes.0) } else { Some(content.into()) }
    }

    /// What the screen shows, as a PNG.
    pub fn screenshot(&mut self) -> Result<Vec<u8>> {
        self.call("Page.captureScreenshot", json!({ "format": "png" })).map(|Screenshot { data }| data.0)
    }

    /// The page from its top down to `height`, as a JPEG with one pixel for each of its own.
    pub fn long_screenshot(&mut self, height: u32) -> Result<Vec<u8>> {
        let Screen { size: (width, _), scale, .. } = self.screen;
        let clip = json!({ "x": 0, "y": 0, "width": width, "height": height, "scale": 1.0 / f64::from(scale) });
        let params = json!({ "format": "jpeg", "quality": 92, "clip": clip, "captureBeyondViewport": true });
        self.call("Page.captureScreenshot", params).map(|Screenshot { data }| data.0)
    }
}
