//! The routes of the list of projects and the gallery of templates.

mod create;
mod follow;
mod projects;
mod templates;
mod thumbnails;

use crate::shared::Shared;
use axum::routing::{get, post};
use axum::{Extension, Router};
use std::sync::Arc;

pub(crate) fn routes() -> Router<Arc<Shared>> {
    Router::new()
        .route("/project/changes", get(projects::own_changes))
        .route("/projects", get(projects::list))
        .route("/projects/changes", get(projects::changes))
        .route("/projects/create", post(create::create))
        .route("/projects/cancel", post(create::cancel))
        .route("/projects/rename", post(projects::rename))
        .route("/projects/remove", post(projects::remove))
        .route("/projects/thumbnail", get(thumbnails::serve).post(thumbnails::make))
        .route("/templates", get(templates::list))
        .route("/templates/refresh", post(templates::refresh))
        .route("/templates/play", post(templates::play))
        .layer(Extension(Arc::<create::Attempts>::default()))
        .layer(Extension(Arc::<templates::Gallery>::default()))
        .layer(Extension(Arc::<thumbnails::Painter>::default()))
}
