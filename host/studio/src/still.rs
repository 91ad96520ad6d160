//! The route of a frame as an export draws it, for what a live page cannot show.

use crate::api::DEFAULT_ENTRY;
use crate::opened::{Opened, Wanted};
use crate::rejection::Rejection;
use crate::shared::Shared;
use axum::Router;
use axum::extract::Query;
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::get;
use motionbox_child::Scratch;
use motionbox_engine::stills;
use motionbox_files::{Files, Folder};
use motionbox_film::Variables;
use motionbox_model::Size;
use motionbox_page::Film;
use serde::Deserialize;
use std::sync::Arc;

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new().route("/still", get(draw))
}

#[derive(Deserialize)]
struct Choice {
    entry: Option<String>,
    size: Option<Size>,
    time: f64,
}

async fn draw(opened: Opened, Query(choice): Query<Choice>) -> Result<impl IntoResponse, Rejection> {
    let tools = opened.shared.setup.settings.toolchain(None)?;
    let _wanted = Wanted(tools.run.clone());
    let work = move |opened: &Opened| {
        let (folder, scratch) = (opened.folder()?, Scratch::new()?);
        let (entry, output) = (choice.entry.as_deref().unwrap_or(DEFAULT_ENTRY), Folder::at(scratch.path())?);
        let film = Film::read(&folder, entry, opened.shared.setup.settings.network, Variables::new())?;
        let drawn = stills(&tools, film.resized(choice.size, None)?, &[choice.time], None, &output)?;
        Ok(output.read(&drawn.frames[0].1)?)
    };
    Ok(([(header::CONTENT_TYPE, "image/png")], opened.blocking(work).await?))
}
