//! `motionbox doctor`.

use super::setup::describe_ffmpeg;
use crate::data_folder::{DataArgs, DataFolder};
use crate::output::say;
use anyhow::Result;
use motionbox_browser::{sandbox_warning, working_browser};
use motionbox_child::{Confinement, Scratch};
use motionbox_engine::{Options, Settings};
use motionbox_files::{Files, Folder};
use motionbox_page::Film;
use std::process::{Command, ExitCode};

const TRIAL: &str = r#"<!doctype html><div data-composition-id="trial" data-no-timeline data-width="320" data-height="180" data-duration="0.1">motionbox</div>"#;

pub fn doctor(data: &DataArgs, settings: &Settings) -> Result<ExitCode> {
    let found = |path: motionbox_model::Result<std::path::PathBuf>| {
        path.map(|path| path.display().to_string()).map_err(Into::into)
    };
    let browser = found(working_browser(&settings.browser, settings.stall_seconds));
    let has_programs = report("Chromium", browser, "missing")?
        & report("FFmpeg", describe_ffmpeg(settings), "missing")?
        & report("FFprobe", found(settings.media.find_ffprobe()), "missing")?;
    let sandbox = sandbox_warning().map_or(Ok("on".to_owned()), |warning| Err(anyhow::anyhow!(warning)));
    report("Chromium's sandbox", sandbox, "warning")?;
    if cfg!(target_os = "linux") {
        let xvfb = found(settings.browser.find_xvfb())
            .map_err(|error| anyhow::anyhow!("{error} Without it, exports take screenshots, which is slower."));
        report("Xvfb", xvfb, "optional")?;
        report("Fonts", fonts(), "optional")?;
    }
    report("Confinement", confinement(settings), "optional")?;
    let has_data = report("Data folder", DataFolder::open(data).map(|folder| folder.0.location()), "failed")?;
    let renders = has_programs && report("Trial export", trial(settings), "failed")?;
    Ok(if has_data && renders { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints one check, and says whether it passed.
fn report(name: &str, result: Result<String>, verdict: &str) -> Result<bool> {
    match &result {
        Ok(detail) => say(format_args!("{:9}{name}: {detail}", "ok")),
        Err(error) => say(format_args!("{verdict:9}{name}: {error:#}")),
    }?;
    Ok(result.is_ok())
}

/// What holds for child processes here. Components are sandboxed everywhere.
fn confinement(settings: &Settings) -> Result<String> {
    let Some(version) = Confinement::landlock_version()? else {
        let trial = "/usr/bin/true".as_ref();
        let ran = Confinement::for_tool(trial, false).command(trial).and_then(|mut command| command.status());
        let programs = if ran.is_ok_and(|status| status.success()) { "confined by sandbox-exec" } else { "refused" };
        anyhow::bail!(
            "there is no Landlock (Linux 5.13), so FFmpeg runs with all your rights. Granted programs are {programs}."
        );
    };
    let ffmpeg = match (settings.media.unconfined_ffmpeg, version) {
        (true, _) => "are unconfined, as you asked",
        (_, ..4) => "see only their inputs and outputs",
        _ => "see only their inputs and outputs, and have no TCP",
    };
    let gap = if version < 3 { ", but can truncate any file" } else { "" };
    Ok(format!("Landlock {version}. FFmpeg and FFprobe {ffmpeg}. Granted programs reach only what is granted{gap}."))
}

fn fonts() -> Result<String> {
    let listed = Command::new("fc-list").args([":", "family"]).output().map(|output| output.stdout).unwrap_or_default();
    let families = String::from_utf8_lossy(&listed).lines().count();
    let remedy = "apt-get install fontconfig fonts-inter fonts-noto-color-emoji";
    anyhow::ensure!(families > 0, "none is installed, so only films that bring their own show text ({remedy})");
    Ok(format!("{families} families"))
}

/// Having the programs does not prove that they run here, or that FFmpeg has its encoders.
fn trial(settings: &Settings) -> Result<String> {
    let scratch = Scratch::new()?;
    let files = Folder::at(scratch.path())?;
    files.write("index.html", TRIAL.as_bytes())?;
    let film = Film::read(&files, "index.html", settings.network, Default::default())?;
    let rendered = motionbox_engine::render(&settings.toolchain(None)?, &film, &Options::default(), None, &drop)?;
    rendered.verified()?;
    Ok(format!(
        "{} frames rendered and verified. {}",
        rendered.report.expected.frames,
        rendered.report.notices.join(" ")
    )
    .trim_end()
    .to_owned())
}
