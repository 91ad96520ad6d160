//! The person's changes to a film, each turned into a call of the tool that saves it.

mod disputes;
mod history;
mod save;
mod variables;

use crate::shared::Shared;
use axum::Router;
use axum::routing::{get, post};
use std::sync::Arc;

pub(crate) use save::{Quote, Seen, open, save};

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/edit", post(variables::edit))
        .route("/history", get(history::describe))
        .route("/restore", post(history::restore))
        .route("/settle", post(disputes::settle))
}
