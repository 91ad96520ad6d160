//! Action `open`: choose the project, lint it, and hand over its preview.

use crate::input::Input;
use crate::output::{Opened, Output, Preflight, SelectionSource, Still};
use motion_common::{Entry, Findings, Handoff, Project, Store, refuse_fields, store};
use motionbox_files::Files;
use motionbox_model::{Code, Error, Result};
use motionbox_project::STILLS;
use motionbox_sdk::{connection, ids, media};
use serde_json::Value;

const BOUND_PROJECT: &str = "bound-project";

pub fn open(input: &Input) -> Result<Output> {
    refuse_fields(&["display", "review"], "with action open")?;
    let (times, as_image) = (input.stills.as_deref().filter(|times| !times.is_empty()), input.image == Some(true));
    if as_image && times.is_none() {
        return Err(Error::invalid("image", "needs stills: the times to show."));
    }
    let (is_checked, variables) =
        (input.check == Some(true), Value::from(input.variables.clone().unwrap_or_default()).to_string());
    if input.variables.is_some() && times.is_none() && !is_checked {
        return Err(Error::invalid("variables", "needs stills or check. The live page shows the film's defaults."));
    }
    if input.size.is_some() && times.is_none() && !is_checked {
        return Err(Error::invalid("size", "needs stills or check. The live page has its own switch."));
    }
    let size = input.size.as_ref().map(|text| text.parse("size").map(Into::into)).transpose()?;
    let view = media::View { variables, size, scale: None };
    let (store, entry) = (store()?, Entry::path(input.entry.as_ref())?);
    let (project_id, selection_source) = select(&store, input)?;
    let mut project = store.open(&project_id)?;
    if input.session_id.as_deref().is_some_and(|session| session != project.about.session_id) {
        store.bound_project(input.session_id.as_deref().unwrap_or_default())?;
        return Err(Error::invalid("sessionId", "is not this project's session. Leave it out."));
    }
    let expect =
        |project: &Project| project.expect(input.expected_revision.as_deref(), input.expected_version_id.as_deref());
    expect(&project)?;
    let findings = Findings::of(&project, entry)?;
    project.refresh()?;
    expect(&project)?;
    let findings = findings.passed()?;

    let (mut stills, mut contact_sheet, mut page) = (None, None, None);
    if let Some(times) = times {
        let (frames, sheet, seen);
        (project, (frames, sheet, seen)) = render_stills(&store, project, (entry, &view), times, as_image)?;
        (stills, contact_sheet, page) = (Some(frames), Some(sheet), Some(seen));
    }
    if is_checked {
        let (film, revision) = (project.film.folder("")?, project.current.revision.clone());
        drop(project);
        let found = media::check_in(&film.0, entry, &view);
        project = store.open(&project_id)?;
        project.expect(Some(&revision), None)?;
        page = Some(Findings::among(found?));
    }
    let preview_handoff = Handoff::with_page(&project, input.presentation, entry, input.embedded.unwrap_or(false))?;
    if selection_source == SelectionSource::Explicit {
        store.bind(&project.about)?;
        connection::set(BOUND_PROJECT, &project_id)?;
    }
    let opened = Opened {
        session_id: project.about.session_id.clone(),
        revision: project.current.revision.clone(),
        current_version_id: project.current.id.clone(),
        current_version_number: project.current.number,
        preview_url: preview_handoff.preview_url.clone(),
        preflight: Preflight { passed: true, findings },
        selection_source,
        opened_by_host: false,
        preview_handoff,
        stills,
        contact_sheet,
        page,
    };
    Ok(Output { project_id, opened: Some(opened), ..Output::default() })
}

fn select(store: &Store, input: &Input) -> Result<(String, SelectionSource)> {
    let (found, source, whose) = match (input.project_id.as_deref(), input.session_id.as_deref()) {
        (Some(id), _) => return Ok((id.to_owned(), SelectionSource::Explicit)),
        (None, Some(session)) => (store.bound_project(session)?, SelectionSource::Session, "that session"),
        (None, None) => (connection::get(BOUND_PROJECT)?, SelectionSource::Connection, "this connection"),
    };
    let message =
        || format!("no project has been opened in {whose}. Pass projectId; motion_get_project lists the projects.");
    Ok((found.ok_or_else(|| Code::ProjectNotBound.with(message()))?, source))
}

/// The stills, their contact sheet, and their findings.
type Seen = (Vec<Still>, String, Findings);

/// Lets go of the project while the browser runs. If it has changed by then, the frames may mix two versions.
fn render_stills(
    store: &Store,
    project: Project,
    (entry, view): (&str, &media::View),
    times: &[f64],
    as_image: bool,
) -> Result<(Project, Seen)> {
    let (id, revision) = (project.about.id.clone(), project.current.revision.clone());
    let name = format!("{STILLS}/v{}-{}", project.current.number, &ids::random_uuid()[..8]);
    project.dir.make_folder(&name)?;
    let (film, output) = (project.film.folder("")?, project.dir.folder(&name)?);
    drop(project);
    let report = media::stills_in(&film.0, entry, view, times, &output.0).map_err(Error::from);
    let project = store.open(&id)?;
    match project.expect(Some(&revision), None).and(report) {
        Ok(media::StillsReport { frames, contact_sheet, findings }) => {
            if as_image {
                media::attach_image(&output.0.open(&contact_sheet)?)?;
            }
            let path = |file: &str| format!("{}/{file}", output.location());
            let frames = frames.into_iter().map(|still| Still { time: still.time, path: path(&still.name) });
            Ok((project, (frames.collect(), path(&contact_sheet), Findings::among(findings))))
        }
        Err(failure) => {
            project.dir.remove(&name)?;
            Err(if failure.code == Code::InvalidArgument {
                Error::invalid("stills", &format!("is out of range: {}.", failure.message))
            } else {
                failure
            })
        }
    }
}
