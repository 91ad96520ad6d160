//! [`draw_trial`]: a page that a browser, or its graphics driver, must draw before it is used.

use crate::browser::Browser;
use crate::graphics::Graphics;
use crate::protocol::{Evaluated, RemoteObject, Screenshot};
use motionbox_child::{Run, Scratch};
use motionbox_model::Result;
use motionbox_picture::Image;
use serde_json::json;
use std::path::Path;

/// What every trial paints.
pub(crate) const TRIAL_COLOUR: [u8; 4] = [10, 200, 90, 255];

/// Gives the value of a script, and a picture of the page after it. It has a run of its own, so that a browser that
/// hangs ends alone.
pub(crate) fn draw_trial(
    program: &Path,
    graphics: Graphics,
    stall_seconds: u64,
    what: &str,
    script: &str,
) -> Result<(RemoteObject, Image)> {
    let run = Run::new(stall_seconds)?;
    let mut browser = Browser::start(&run, program, Scratch::new()?, None, graphics)?;
    let (Evaluated { result }, Screenshot { data }) = run.step(what, || {
        browser.attach()?;
        let value = browser.call("Runtime.evaluate", json!({ "expression": script }), None)?;
        Ok((value, browser.call("Page.captureScreenshot", json!({ "format": "png", "optimizeForSpeed": true }), None)?))
    })?;
    Ok((result, Image::decode(&data.0)?))
}
