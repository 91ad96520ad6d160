//! The routes of a film's pictures, video, sound and fonts.

mod facts;
mod list;
mod upload;

use crate::shared::Shared;
use axum::Router;
use axum::routing::get;
use std::sync::Arc;

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/assets", get(list::list).put(upload::upload))
        .route("/assets/facts", get(facts::facts))
        .route("/assets/font", get(facts::font))
}
