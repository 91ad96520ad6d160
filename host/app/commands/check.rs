//! `motionbox check`.

use crate::args::FilmArgs;
use crate::output::{say, warn_of_missing_sandbox};
use anyhow::Result;
use clap::{Args, value_parser};

use motionbox_files::Folder;
use motionbox_model::{Code, Finding, Severity, Size};
use serde_json::json;
use std::process::ExitCode;

#[derive(Debug, Args)]
pub struct CheckArgs {
    /// Print the findings as JSON
    #[arg(long)]
    pub json: bool,
    /// Read the source only, and start no browser
    #[arg(long)]
    pub source: bool,
    /// How many frames to look at
    #[arg(long, value_name = "N", default_value_t = 24, value_parser = value_parser!(u16).range(2..=500))]
    pub samples: u16,
    /// As for render
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    #[command(flatten)]
    pub film: FilmArgs,
}

/// The lint codes for which om has a name, so that what reads its report can read this one.
const OM_CODES: [(&str, &str); 8] = [
    ("root_missing_composition_id", "no-root"),
    ("root_missing_dimensions", "root-size"),
    ("root_invalid_dimensions", "root-size"),
    ("invalid_variables", "variables"),
    ("missing_local_asset", "missing-file"),
    ("duplicate_om_id", "duplicate-id"),
    ("timeline_id_mismatch", "timeline-id"),
    ("endless_repeat", "infinite-repeat"),
];

fn code_of(finding: &Finding) -> String {
    OM_CODES.iter().find(|(own, _)| *own == finding.code).map_or(&*finding.code, |(_, code)| code).replace('_', "-")
}

pub fn check(args: &CheckArgs) -> Result<ExitCode> {
    let (film, samples) = (&args.film, if args.source { 0 } else { args.samples.into() });
    let (files, tools) = (Folder::at(&film.dir)?, film.engine.toolchain()?);
    if !args.source {
        warn_of_missing_sandbox();
    }
    let findings = match motionbox_engine::check(&tools, &files, &film.entry, (film.values(), args.size), samples) {
        Err(error) if error.code == Code::BrowserUnavailable => {
            let (file, fix) = (film.entry.clone(), "`motionbox check --source` needs no browser.".into());
            let page = Finding {
                severity: Severity::Error,
                code: "page".into(),
                file,
                line: 1,
                time: None,
                message: error.message,
                fix,
            };
            [vec![page], motionbox_engine::check(&tools, &files, &film.entry, (film.values(), args.size), 0)?].concat()
        }
        other => other?,
    };
    let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    if args.json {
        let entries = findings.iter().map(|finding| {
            let Finding { severity, file, line, time, message, fix, .. } = finding;
            let mut entry = json!({ "level": severity, "code": code_of(finding), "message": message, "file": file, "line": line, "fix": fix });
            time.inspect(|time| entry["t"] = json!(time));
            entry
        });
        say(serde_json::to_string_pretty(&entries.collect::<Vec<_>>())?)?;
    } else {
        for finding @ Finding { file, line, time, message, fix, .. } in &findings {
            let level = if finding.severity == Severity::Error { "✗ error  " } else { "! warning" };
            let when = time.map(|time| format!(" at {time:.2} s")).unwrap_or_default();
            say(format_args!(
                "{level} {}  {file}:{line}{when}: {}. {fix}",
                code_of(finding),
                message.trim_end_matches('.')
            ))?;
        }
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        say(format_args!(
            "{}, {}  ({})",
            count(errors, "error"),
            count(findings.len() - errors, "warning"),
            files.path().display()
        ))?;
    }
    Ok(if errors == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
