//! `om_look`.

use motionbox_sdk::process::Value as Argument;
use motionbox_sdk::{Annotations, Tool, ToolError, export_tool, media};
use om_common::{Film, FilmPath, Om, Ran, Result, failure, json, result_of, succeeded};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    path: FilmPath,
    /// A comment's.
    #[schemars(pattern(r"^[A-Za-z0-9][A-Za-z0-9_-]{0,99}$"))]
    id: Option<String>,
    /// Seconds, in place of a comment.
    #[schemars(range(min = 0))]
    at: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    id: Option<String>,
    time: f64,
    scene: Option<String>,
    element: Option<String>,
    source: Option<Source>,
    /// Where the element was, if it has gone.
    #[serde(skip_serializing_if = "Option::is_none")]
    removed_from: Option<Source>,
    /// The frame, and perhaps a close-up.
    images: Vec<String>,
    #[serde(flatten)]
    ran: Ran,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Source {
    file: String,
    line: u32,
}

#[derive(Default, Deserialize)]
struct Comment {
    id: Option<String>,
    t: Option<f64>,
    scene: Option<String>,
    element: Option<String>,
    target: Option<String>,
    source: Option<Source>,
    #[serde(rename = "removedFrom")]
    removed_from: Option<Source>,
}

#[derive(Deserialize)]
struct Answer {
    time: Option<f64>,
    images: Vec<String>,
}

pub struct Look;
export_tool!(Look);

impl Tool for Look {
    const NAME: &str = "om_look";
    const DESCRIPTION: &str = "Shows the film's frame as it is now: at a comment, with its scene, element and source line, or at any time. By default, at the comment last handed out. The result has time, scene, element, source and images (paths). Look again after an edit, before om_done.";
    const ANNOTATIONS: Annotations = Annotations::READS;
    const HAS_OUTPUT_SCHEMA: bool = false;
    type Input = Input;
    type Output = Output;
    type Error = ToolError;

    fn run(Input { path, id, at }: Input) -> Result<Output> {
        let film = path.open()?;
        let (om, comment) = match at {
            Some(_) if id.is_some() => {
                let mut error = ToolError::new("INVALID_ARGUMENT", "at does not apply with id. Give one of them.");
                error.details.insert("field".into(), "at".into());
                return Err(error);
            }
            Some(time) => (Om::new("look").on(&film).flag("--at", Argument::Number(time)), Comment::default()),
            None => {
                let id = film.comment_id(id)?;
                (Om::new("look").argument(Argument::Text(id.clone())).on(&film), find(&film, &id)?)
            }
        };
        let output = succeeded(om.run(600)?)?;
        let answer = result_of(&output, |prose| {
            let paths = prose.lines().filter_map(|line| line.strip_prefix("  ").filter(|path| path.starts_with('/')));
            let images = paths.filter_map(|line| Some(line[..line.rfind(".png")? + 4].to_owned())).collect();
            Some(Answer {
                images,
                time: prose.split_once("frame at ").and_then(|(_, rest)| rest.split_once('s')?.0.parse().ok()),
            })
        });
        let (printed, images) = answer.map(|answer| (answer.time, answer.images)).unwrap_or_default();
        let found = images.first().zip(comment.t.or(printed));
        let (frame, time) = found.ok_or_else(|| failure("OM_FAILED", "om named no frame.", &output))?;
        media::attach_image(&film.open(frame)?)?;
        let Comment { id, scene, element, target, source, removed_from, .. } = comment;
        let source = source.or_else(|| scan(&film, &target.filter(|_| removed_from.is_none())?));
        Ok(Output { id, time, scene, element, source, removed_from, images, ran: Ran::of(&output) })
    }
}

/// The list of all comments is asked for last, since it grows without end.
fn find(film: &Film, id: &str) -> Result<Comment> {
    let list = || Om::new("inbox").on(film).switch("--json");
    for om in [list(), list().switch("--all")] {
        let comments: Vec<Comment> = json(&succeeded(om.run(60)?)?)?;
        if let Some(comment) = comments.into_iter().find(|comment| comment.id.as_deref() == Some(id)) {
            return Ok(comment);
        }
    }
    Err(ToolError::new("COMMENT_NOT_FOUND", format!("the film has no comment {id}. om_inbox_next gives one.")))
}

/// om's own comments have no line, but it can list its objects with theirs.
fn scan(film: &Film, target: &str) -> Option<Source> {
    let listed: serde_json::Value = json(&Om::new("scan").on(film).run(60).ok()?).ok()?;
    let object = listed["objects"].as_array()?.iter().find(|object| object["id"] == target)?;
    Some(Source { file: "index.html".into(), line: object["line"].as_u64()?.try_into().ok()? })
}
