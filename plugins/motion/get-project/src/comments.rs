//! The person's open comments, each with the frame that it points at.

use motion_common::{Dir, Entry, Guest, Project, Store, Truncated};
use motionbox_files::{Files, Rename};
use motionbox_model::{Code, Error, Result, sha256};
use motionbox_project::{Claim, Comment, CommentStatus, INBOX, Inbox, Reply, STILLS};
use motionbox_sdk::{ids, media};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

const SHOWN: usize = 20;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CommentView {
    id: String,
    text: String,
    /// If the person reopened it, the last entry is what they want now.
    thread: Vec<Reply>,
    status: CommentStatus,
    /// In seconds.
    time: Option<f64>,
    /// In the film's pixels.
    x: Option<f64>,
    y: Option<f64>,
    /// What the person had laid the film out at, if not its own size.
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<String>,
    scene: Option<String>,
    /// The start of its HTML.
    element: Option<String>,
    selector: Option<String>,
    /// The variables that the element shows.
    variables: Option<Map<String, Value>>,
    /// Where the element is written now.
    file: Option<String>,
    line: Option<u32>,
    /// The element is no longer in that file.
    #[serde(skip_serializing_if = "Option::is_none")]
    removed: Option<bool>,
    /// The version that the person saw.
    version_id: Option<String>,
    /// A PNG of the frame, as it was when this comment was first read.
    frame_path: Option<String>,
    /// Why there is no frame.
    #[serde(skip_serializing_if = "Option::is_none")]
    frame_error: Option<String>,
}

/// Waits until one is open, and lets the person see that the agent has it.
pub fn await_one(store: &Store, project: Project, seconds: f64) -> Result<Project> {
    let (film, seen) = (project.film.folder("")?, std::cell::RefCell::new(None));
    let project = crate::wait::wait(store, project, seconds, || {
        let stamp = film.stat(INBOX)?;
        let is_open = seen.replace(stamp.clone()) != stamp && Inbox::<Guest>::read(&film)?.iter().any(Comment::is_open);
        Ok((!is_open).then(|| "waiting for a comment".to_owned()))
    })?;
    if Inbox::<Guest>::read(&film)?.iter().any(|comment| comment.status == CommentStatus::Pending) {
        let mut inbox = Inbox::<Guest>::open(&film)?;
        while inbox.claim_next(&Claim { agent: Some("agent".into()), lease: None, owner: None })?.is_some() {}
    }
    Ok(project)
}

/// Lets go of the project before any browser runs.
pub fn open(store: &Store, project: Project) -> Result<(Vec<CommentView>, Option<Truncated>)> {
    let comments: Vec<Comment> = Inbox::<Guest>::read(&project.film)?.into_iter().filter(Comment::is_open).collect();
    if comments.is_empty() {
        return Ok((Vec::new(), None));
    }
    let path = format!("{}/{INBOX}", project.film.location());
    let truncated = (comments.len() > SHOWN).then_some(Truncated { total: comments.len(), path });
    let follow = |comment: Comment| comment.followed(&project.film, Some((store, &project.about.id)));
    let comments: Vec<Comment> = comments.into_iter().take(SHOWN).map(follow).collect();
    project.dir.make_folder(STILLS)?;
    let (film, stills) = (project.film.folder("")?, project.dir.folder(STILLS)?);
    drop(project);

    let has_frame = |comment: &Comment| stills.stat(&frame_name(comment)).is_ok_and(|found| found.is_some());
    let lacking: Vec<&Comment> =
        comments.iter().filter(|comment| comment.said.time().is_some() && !has_frame(comment)).collect();
    let mut failure = None;
    for group in lacking.chunk_by(|a, b| (&a.said.entry, a.said.size) == (&b.said.entry, b.said.size)) {
        match render(&film, &stills, group) {
            // One time past the end of a film that has been shortened must not cost the others their frames.
            Err(error) if error.code == Code::InvalidArgument && group.len() > 1 => {
                failure = group.chunks(1).filter_map(|one| render(&film, &stills, one).err()).last();
            }
            other => failure = other.err().or(failure),
        }
    }
    let view = |comment: Comment| {
        let frame_path = has_frame(&comment).then(|| format!("{}/{}", stills.location(), frame_name(&comment)));
        let Comment { id, said, thread, status, removed_from, .. } = comment;
        let (time, removed) = (said.time(), removed_from.as_ref().map(|_| true));
        let (file, line) = said.source.map(|source| (source.file, source.line)).unzip();
        let failed = failure.as_ref().filter(|_| frame_path.is_none() && time.is_some());
        CommentView {
            id,
            text: said.text,
            thread,
            status,
            time,
            x: said.x,
            y: said.y,
            size: said.size.map(Into::into),
            scene: said.scene,
            element: said.element,
            selector: said.selector,
            variables: said.variables,
            file: file.or(removed_from.map(|source| source.file)),
            line,
            removed,
            version_id: said.version_id,
            frame_path,
            frame_error: failed.map(|failure| failure.message.clone()),
        }
    };
    Ok((comments.into_iter().map(view).collect(), truncated))
}

/// A reopened comment gets a new frame.
fn frame_name(comment: &Comment) -> String {
    format!("comment-{}-{}.png", &sha256(&comment.id)[..12], comment.thread.len())
}

/// The comments have times, one entry file and one size.
fn render(film: &Dir, stills: &Dir, comments: &[&Comment]) -> Result<()> {
    let (draft, entry) = (ids::random_uuid(), comments[0].said.entry.as_deref().unwrap_or(Entry::DEFAULT));
    let times: Vec<f64> = comments.iter().filter_map(|comment| comment.said.time()).collect();
    let view = media::View { variables: "{}".into(), size: comments[0].said.size.map(Into::into), scale: None };
    stills.make_folder(&draft)?;
    let keep = || {
        let output = stills.folder(&draft)?;
        for (comment, still) in comments.iter().zip(media::stills_in(&film.0, entry, &view, &times, &output.0)?.frames)
        {
            output.copy(&output.open(&still.name)?, "kept", u64::MAX)?;
            output.rename("kept", stills, &frame_name(comment), Rename::Replace)?;
        }
        Ok::<_, Error>(())
    };
    let kept = keep();
    stills.remove(&draft)?;
    kept
}
