//! The routes of a film's comments.

use crate::opened::Opened;
use crate::rejection::{Answer, Body, parse};
use crate::shared::Shared;
use axum::Json;
use axum::Router;
use axum::extract::Path;
use axum::routing::{get, post};
use motionbox_model::{Code, Result};
use motionbox_project::{Act, Comment, Inbox, Native, Pointing};
use serde::Deserialize;
use std::sync::Arc;

const MAX_TEXT_CHARACTERS: usize = 8000;
const MAX_ELEMENT_CHARACTERS: usize = 600;
/// Of all that the page says of the place. It comes from the film, and goes to the agent.
const MAX_PLACE_BYTES: usize = 16 << 10;

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new().route("/comments", get(list).post(add)).route("/comments/{id}/{verb}", post(change))
}

#[derive(Deserialize)]
struct Posted {
    id: Option<String>,
    #[serde(flatten)]
    said: Pointing,
}

#[derive(Deserialize)]
struct Change {
    note: Option<String>,
    /// Makes a second delivery harmless.
    request: Option<String>,
}

fn check_length(text: &str) -> Result<()> {
    let fits = text.chars().count() <= MAX_TEXT_CHARACTERS;
    fits.then_some(())
        .ok_or_else(|| Code::LimitExceeded.with(format!("a comment has at most {MAX_TEXT_CHARACTERS} characters.")))
}

async fn list(opened: Opened) -> Answer<Vec<Comment>> {
    let list = |opened: &Opened| {
        let (project, film) = opened.project()?;
        let follow = |comment: Comment| comment.followed(&film, Some((&opened.shared.setup.store, project)));
        Ok(Inbox::read_live(&film)?.into_iter().map(follow).collect())
    };
    Ok(Json(opened.blocking(list).await?))
}

async fn record(opened: Opened, id: String, act: Act) -> Answer<Comment> {
    Ok(Json(opened.blocking(move |opened| Inbox::<Native>::open(&opened.project()?.1)?.record(&id, act)).await?))
}

async fn add(opened: Opened, body: Body) -> Answer<Comment> {
    let Posted { id, mut said } = parse(body)?;
    let id = id.unwrap_or_else(|| format!("c{}", &uuid::Uuid::new_v4().to_string()[..6]));
    if !id
        .strip_prefix('c')
        .is_some_and(|digits| digits.len() == 6 && digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
    {
        return Err(Code::InvalidArgument.with("id is a c and six hexadecimal digits.").into());
    }
    if said.text.trim().is_empty() || said.t.is_some_and(|time| time < 0.0) {
        return Err(Code::InvalidArgument.with("a comment needs text, and its time cannot be negative.").into());
    }
    check_length(&said.text)?;
    said.element = said.element.map(|html| html.chars().take(MAX_ELEMENT_CHARACTERS).collect());
    let place = Pointing { text: String::new(), ..said.clone() };
    if serde_json::json!(place).to_string().len() > MAX_PLACE_BYTES {
        let Pointing { text, t, frame, fps, x, y, element, .. } = said;
        said = Pointing { text, t, frame, fps, x, y, element, ..Pointing::default() };
    }
    record(opened, id, Act::Comment(Box::new(said))).await
}

async fn change(opened: Opened, Path((_, id, verb)): Path<(String, String, String)>, body: Body) -> Answer<Comment> {
    let Change { note, request } = parse(body)?;
    [&note, &request].into_iter().flatten().try_for_each(|text| check_length(text))?;
    match verb.as_str() {
        "cancel" => record(opened, id, Act::Cancel { note: None, request }).await,
        "reopen" => record(opened, id, Act::Reopen { note, request }).await,
        _ => Err(Code::NotFound.with("a comment can be cancelled or reopened.").into()),
    }
}
