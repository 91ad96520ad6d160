//! Which of the machine's browsers to use: the first that starts and draws.

use crate::graphics::Graphics;
use crate::settings::{CHROMIUM, Settings};
use crate::trial::{TRIAL_COLOUR, draw_trial};
use motionbox_cache::{Note, fingerprint};
use motionbox_child::Run;
use motionbox_model::{Code, Result};
use std::path::{Path, PathBuf};

const TRIAL_SECONDS: u64 = 20;
const TRIAL_PAGE: &str = "<body><script>document.body.style.background = 'rgb(10,200,90)'</script>";

/// The browser for all pages of a run. An only candidate needs no trial, since its failure would be the same.
pub(crate) fn choose(run: &Run, settings: &Settings) -> Result<PathBuf> {
    let (own, stall_seconds) = (settings.clone(), run.stall_seconds());
    match &settings.candidates()?[..] {
        [only] => Ok(only.clone()),
        several => remembered(settings, several)
            .map_or_else(|| run.wait_for(move || working_browser(&own, stall_seconds))?, Ok),
    }
}

/// Tries each candidate, and remembers the first that draws until any of them changes.
pub fn working_browser(settings: &Settings, stall_seconds: u64) -> Result<PathBuf> {
    let (candidates, mut failures) = (settings.candidates()?, Vec::new());
    for (index, path) in candidates.iter().enumerate() {
        // A headless Chromium's first screenshot may never come.
        let outcome = try_browser(path, stall_seconds).or_else(|error| {
            if error.code == Code::RenderStalled { try_browser(path, stall_seconds) } else { Err(error) }
        });
        match outcome {
            Ok(()) => {
                choice(settings, &candidates).write(&index.to_string());
                return Ok(path.clone());
            }
            Err(error) if error.code == Code::RenderStalled => {
                failures.push(format!("{}: it never drew", path.display()))
            }
            Err(error) if [Code::DiskFull, Code::IoFailed].contains(&error.code) => return Err(error),
            Err(error) => failures.push(format!("{}: {error}", path.display())),
        }
    }
    let remedy = CHROMIUM.remedy();
    Err(Code::BrowserUnavailable.with(format!("no browser on this machine draws. {remedy}\n{}", failures.join("\n"))))
}

/// Has the next run try the candidates again.
pub(crate) fn forget(settings: &Settings) {
    choice(settings, &[]).forget();
}

/// The number of the candidate that drew. A browser that was named is no choice.
fn choice(settings: &Settings, candidates: &[PathBuf]) -> Note {
    let folder = settings.browser_cache.as_deref().filter(|_| settings.chromium.is_none());
    Note::new(folder, "choice", fingerprint(candidates.to_vec(), 0))
}

fn remembered(settings: &Settings, candidates: &[PathBuf]) -> Option<PathBuf> {
    candidates.get(choice(settings, candidates).read()?.trim().parse::<usize>().ok()?).cloned()
}

fn try_browser(path: &Path, stall_seconds: u64) -> Result<()> {
    let script = format!("document.write({TRIAL_PAGE:?}); document.close()");
    let (_, shot) = draw_trial(path, Graphics::Software, stall_seconds.min(TRIAL_SECONDS), "trying it", &script)?;
    match shot.pixels().at(0, 0) {
        TRIAL_COLOUR => Ok(()),
        _ => Err(Code::BrowserUnavailable.with("it starts, but its screenshot does not show the page")),
    }
}
