//! What the `om_*` tools share. Each runs the program granted as `om`, and reads what it prints.

mod answer;
mod command;
mod film;
mod wait;

pub use {
    answer::{Ran, failure, json, succeeded},
    command::{Om, PROGRAM},
    film::{Film, FilmPath, OnlyPath, path_error},
    wait::allowed_wait,
};

use serde::Deserialize;

pub type Result<T> = std::result::Result<T, motionbox_sdk::ToolError>;

/// The ids of om's templates.
pub fn templates() -> Result<(Vec<String>, Ran)> {
    #[derive(Deserialize)]
    struct Template {
        id: String,
    }
    let output = succeeded(Om::new("templates").switch("--json").run(60)?)?;
    Ok((json::<Vec<Template>>(&output)?.into_iter().map(|template| template.id).collect(), Ran::of(&output)))
}
