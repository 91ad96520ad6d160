//! Actions `record_display` and `record_review`.

use crate::input::{Input, NAME};
use crate::output::Output;
use motion_common::{DisplayView, Project, preview_url, refuse_fields, required, store};
use motionbox_model::{Error, Result};
use motionbox_project::{Display, Request, ReviewRecord, timestamp};
use motionbox_sdk::clock;

fn begin(input: &Input, other: &str, when: &str) -> Result<(Project, Request)> {
    refuse_fields(&[other, "stills", "image", "entry", "embedded"], when)?;
    let id = required(input.project_id.as_deref(), "projectId", when)?;
    let request = required(input.request_id.as_ref(), "requestId", when)?.of(NAME);
    Ok((store()?.open(id)?, request))
}

pub fn display(mut input: Input) -> Result<Output> {
    const WHEN: &str = "with action record_display";
    let seen = required(input.display.take(), "display", WHEN)?;
    let (mut project, request) = begin(&input, "review", WHEN)?;
    let first = project.replay::<Display>(&request)?;
    // Checked on a retry too: an old confirmation must not pass for one of what shows now.
    project.expect(Some(&seen.revision), Some(&seen.version_id))?;
    if seen.preview_url.split(['?', '#']).next() != preview_url(&project)?.as_deref() {
        return Err(Error::invalid(
            "display.previewUrl",
            "is not this server's preview of the project. Open the preview again, and use that URL.",
        ));
    }
    let replayed = first.as_ref().map(|_| true);
    let display = first.unwrap_or_else(|| Display {
        recorded_at: timestamp(clock::now()),
        revision: seen.revision.to_string(),
        version_id: seen.version_id.to_string(),
        visibility: seen.visibility,
        content_verified: seen.content_verified,
        evidence: seen.evidence,
        host_status: seen.host_status,
        host_tab_id: seen.host_tab_id.or_else(|| project.display()?.host_tab_id.clone()),
    });
    if replayed.is_none() {
        project.set_display(&request, &display)?;
    }
    let preview_display = Some(DisplayView::of(&project, Some(display)));
    Ok(Output { project_id: project.about.id.clone(), preview_display, replayed, ..Output::default() })
}

pub fn review(mut input: Input) -> Result<Output> {
    const WHEN: &str = "with action record_review";
    let review = required(input.review.take(), "review", WHEN)?;
    let (mut project, request) = begin(&input, "display", WHEN)?;
    let (record, replayed) = match project.replay::<ReviewRecord>(&request)? {
        Some(record) => (record, Some(true)),
        None => {
            project.expect(input.expected_revision.as_deref(), input.expected_version_id.as_deref())?;
            (project.add_review(&request, review, None)?, None)
        }
    };
    Ok(Output { project_id: project.about.id.clone(), review: Some(record), replayed, ..Output::default() })
}
