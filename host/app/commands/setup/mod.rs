//! `motionbox setup`.

use crate::args::EngineArgs;
use crate::output::{confirm, say};
use anyhow::{Context, Result};
use clap::Args;
use motionbox_browser::working_browser;
use motionbox_engine::Settings;
use motionbox_model::Code;
use shell::Archive;
use std::process::ExitCode;
use url::Url;

mod shell;
mod speech;

#[derive(Debug, Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct SetupArgs {
    #[command(subcommand)]
    speech: Option<speech::SpeechCommand>,
    /// Do not ask before downloading
    #[arg(long)]
    yes: bool,
    /// Fetch the headless shell's ZIP from here, such as a mirror [default: Google's Chrome for Testing]
    #[arg(long, value_name = "URL")]
    from: Option<Url>,
    /// The hash of that ZIP, if it is not the pinned one
    #[arg(long, value_name = "HEX", requires = "from")]
    sha256: Option<String>,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn setup(SetupArgs { speech, yes, from, sha256, engine }: &SetupArgs) -> Result<ExitCode> {
    let settings = engine.settings()?;
    if let Some(command) = speech {
        return speech::set_up_speech(&settings.speech, command).map(|()| ExitCode::SUCCESS);
    }
    let has_ffmpeg = check_ffmpeg(&settings)?;
    let browser = match working_browser(&settings.browser, settings.stall_seconds) {
        Err(error) if error.code == Code::BrowserUnavailable && settings.browser.chromium.is_none() => {
            let pinned = Archive::pinned()?;
            let sha256 = sha256.as_ref().map_or(pinned.sha256, |hash| hash.to_lowercase());
            fetch_browser(&settings, &Archive { url: from.clone().unwrap_or(pinned.url), sha256 }, *yes, error)?
        }
        other => other?,
    };
    say(format_args!("Browser: {}", browser.display()))?;
    Ok(if has_ffmpeg { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The end of `connect`. It says what an export would lack, and on a terminal offers the browser.
pub fn finish_connecting(settings: &Settings) -> Result<()> {
    check_ffmpeg(settings)?;
    let can_ask = std::io::IsTerminal::is_terminal(&std::io::stdin()) && settings.browser.chromium.is_none();
    let found = match working_browser(&settings.browser, settings.stall_seconds) {
        Err(error) if can_ask => Archive::pinned().and_then(|archive| fetch_browser(settings, &archive, false, error)),
        other => other.map_err(Into::into),
    };
    Ok(say(format_args!(
        "Browser: {}",
        found.map_or_else(|error| format!("{error:#}"), |path| path.display().to_string())
    ))?)
}

fn check_ffmpeg(settings: &Settings) -> Result<bool> {
    let described = describe_ffmpeg(settings);
    say(format_args!("FFmpeg: {}", described.as_ref().map_or_else(ToString::to_string, Clone::clone)))?;
    Ok(described.is_ok())
}

/// Its path, its version and its H.264 encoder.
pub fn describe_ffmpeg(settings: &Settings) -> Result<String> {
    let (tools, path) = (settings.toolchain(None)?, settings.media.find_ffmpeg()?);
    let build = tools.ffmpeg.build()?;
    Ok(format!("{}, version {}, H.264 by {}", path.display(), build.version, build.h264()?.encoder()))
}

/// `lack` says why no browser here will do.
fn fetch_browser(
    settings: &Settings,
    archive: &Archive,
    yes: bool,
    lack: motionbox_model::Error,
) -> Result<std::path::PathBuf> {
    let folder =
        settings.browser.fetched_browser().context("there is no cache folder to keep a browser in; set HOME")?;
    if archive.is_unpacked_in(&folder) {
        return Err(lack.into());
    }
    // Its first line is the advice to run this command.
    lack.message
        .lines()
        .skip(1)
        .filter(|line| !line.starts_with("The command was"))
        .for_each(|line| eprintln!("{line}"));
    if !yes {
        let (url, folder) = (&archive.url, folder.display());
        confirm(
            format_args!(
                "No usable browser was found. Download Chrome's headless shell (about 120 MB)\n  from {url}\n  into {folder}?"
            ),
            "downloaded",
        )?;
    }
    archive.install(&folder)?;
    Ok(working_browser(&settings.browser, settings.stall_seconds)?)
}
