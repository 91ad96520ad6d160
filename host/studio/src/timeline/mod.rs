//! The routes of the timeline.

mod peaks;
mod retime;

use crate::shared::Shared;
use axum::Router;
use axum::routing::{get, post};
use std::sync::Arc;

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/retime", post(retime::save))
        .route("/retime/plan", post(retime::plan))
        .route("/peaks", get(peaks::describe))
}
