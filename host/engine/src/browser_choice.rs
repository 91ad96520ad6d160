//! Which of the machine's browsers to use: the first that starts and draws.

use crate::browser::Browser;
use crate::picture::Screenshot;
use crate::{Code, Program, Result, Run, Settings, toolchain};
use base64::prelude::{BASE64_STANDARD, Engine};
use motionbox_child::Scratch;
use motionbox_files::{Files, Folder};
use serde_json::json;
use std::path::{Path, PathBuf};

/// In the cache of browsers. It holds a hash of the candidates, and the number of the one that drew.
const CHOICE: &str = "choice";
const TRIAL_SECONDS: u64 = 20;
const TRIAL_PAGE: &str = "<body><script>document.body.style.background = 'rgb(10,200,90)'</script>";
const TRIAL_COLOUR: [u8; 4] = [10, 200, 90, 255];

/// The browser for all pages of a run. An only candidate needs no trial, since its failure would be the same.
pub(crate) fn browser_for(run: &Run) -> Result<PathBuf> {
    let choose = || match &run.settings().candidates(Program::Chromium)?[..] {
        [only] => Ok(only.clone()),
        several => remembered(run.settings(), several).map_or_else(
            || {
                let settings = run.settings().clone();
                run.wait_for(move || working_browser(&settings))?
            },
            Ok,
        ),
    };
    run.learnt().browser.get_or_init(choose).clone()
}

/// Tries each candidate, and remembers the first that draws until any of them changes.
pub fn working_browser(settings: &Settings) -> Result<PathBuf> {
    let (candidates, mut failures) = (settings.candidates(Program::Chromium)?, Vec::new());
    for (index, path) in candidates.iter().enumerate() {
        // A headless Chromium's first screenshot now and then never comes.
        let outcome = try_browser(settings, path)
            .or_else(|error| if error.code == Code::Stalled { try_browser(settings, path) } else { Err(error) });
        match outcome {
            Ok(()) => {
                let choice = format!("{} {index}", toolchain::fingerprint(&candidates));
                let _ = cache(settings).map(|folder| folder.write(CHOICE, choice.as_bytes()));
                return Ok(path.clone());
            }
            Err(error) if error.code == Code::Stalled => failures.push(format!("{}: it never drew", path.display())),
            Err(error) if [Code::NoSpace, Code::Io].contains(&error.code) => return Err(error),
            Err(error) => failures.push(format!("{}: {error}", path.display())),
        }
    }
    let remedy = Program::Chromium.remedy();
    Err(Code::BrowserUnavailable.with(format!("no browser on this machine draws. {remedy}\n{}", failures.join("\n"))))
}

/// Has the next run try the candidates again.
pub(crate) fn forget(settings: &Settings) {
    let _ = cache(settings).map(|folder| folder.remove(CHOICE));
}

/// A browser that was named is no choice.
fn cache(settings: &Settings) -> Option<Folder> {
    Folder::create(settings.browser_cache.as_ref().filter(|_| settings.chromium.is_none())?).ok()
}

fn remembered(settings: &Settings, candidates: &[PathBuf]) -> Option<PathBuf> {
    let choice = String::from_utf8(cache(settings)?.read(CHOICE).ok()?).ok()?;
    let index: usize = choice.strip_prefix(&toolchain::fingerprint(candidates))?.trim().parse().ok()?;
    candidates.get(index).cloned()
}

/// In a run of its own, so that a browser that hangs ends alone.
fn try_browser(settings: &Settings, path: &Path) -> Result<()> {
    let run = Run::new(&Settings { stall_seconds: settings.stall_seconds.min(TRIAL_SECONDS), ..settings.clone() })?;
    let home = Scratch::new()?;
    let mut browser = Browser::start(&run, path, home.path(), None)?;
    let shot = run.step("trying it", || {
        browser.attach()?;
        browser.call(
            "Runtime.evaluate",
            json!({ "expression": format!("document.write({TRIAL_PAGE:?}); document.close()") }),
        )?;
        browser.call("Page.captureScreenshot", json!({ "format": "png", "optimizeForSpeed": true }))
    })?;
    let file = shot["data"].as_str().and_then(|text| BASE64_STANDARD.decode(text).ok());
    match Screenshot::decode(&file.unwrap_or_default())?.pixels().at(0, 0) {
        TRIAL_COLOUR => Ok(()),
        _ => Err(Code::BrowserUnavailable.with("it starts, but its screenshot does not show the page")),
    }
}
