//! `om_qa`.

mod report;

use motionbox_sdk::files::Kind;
use motionbox_sdk::process::Value as Argument;
use motionbox_sdk::{Annotations, Tool, ToolError, export_tool};
use om_common::{Film, Om, OnlyPath, Ran, Result, failure, json, succeeded};
use report::{Finding, Report};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

const SHOWN: usize = 100;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    /// The first 100, faults first.
    findings: Vec<Finding>,
    findings_total: usize,
    /// Has perSecond, mean and contrast.
    motion: Map<String, Value>,
    /// Whether none is a fault.
    passed: bool,
    /// What was analysed. Null for a draft.
    video: Option<String>,
    #[serde(flatten)]
    ran: Ran,
}

pub struct Qa;
export_tool!(Qa);

impl Tool for Qa {
    const NAME: &str = "om_qa";
    const DESCRIPTION: &str = "Looks for flashes, dead gaps and hard cuts in the film's current render, or else in a quick draft, and gives its motion curve. Findings are a result, not an error. The order is om_check, om_qa, then om_render only if both pass or the user accepts the findings.";
    const ANNOTATIONS: Annotations = Annotations::READS;
    type Input = OnlyPath;
    type Output = Output;
    type Error = ToolError;

    fn run(input: OnlyPath) -> Result<Output> {
        let film = input.path.open()?;
        let video = current_render(&film)?;
        let output = match &video {
            Some(path) => {
                Om::new("qa").within(&film).argument(Argument::File(&film.open(path)?)).switch("--json").run(1800)?
            }
            // huashu-motion ignores this flag, and reads whatever is newest in out/.
            None => Om::new("qa").on(&film).switch("--json").switch("--draft").run(3500)?,
        };
        let is_own = om_common::own_error(&output).is_some();
        let report = succeeded(output.clone()).and_then(|output| json::<Report>(&output));
        if video.is_none() && !is_own && !report.as_ref().is_ok_and(|report| report.draft) {
            let message = "there is no render of the film as it is now, and this om cannot analyse a draft. Render first, with om_render.";
            return Err(failure("NO_RENDER", message, &output));
        }
        let report = report?;
        let mut findings = report.findings();
        let (passed, findings_total) = (findings.iter().all(|finding| !finding.fault), findings.len());
        findings.truncate(SHOWN);
        Ok(Output { findings, findings_total, motion: report.motion, passed, video, ran: Ran::of(&output) })
    }
}

/// The newest video in out/, if no source is newer. A render that was killed leaves an empty one.
fn current_render(film: &Film) -> Result<Option<String>> {
    let is_video = |name: &str| [".mp4", ".mov", ".webm"].iter().any(|end| name.to_lowercase().ends_with(end));
    let videos = film.dir.entries("out").unwrap_or_default().into_iter();
    let newest = videos
        .filter(|entry| entry.kind == Kind::File && entry.size > 0 && is_video(&entry.name))
        .max_by_key(|entry| entry.changed);
    let changed = film.changed()?;
    Ok(newest.filter(|entry| entry.changed >= changed).map(|entry| format!("{}/out/{}", film.location, entry.name)))
}
