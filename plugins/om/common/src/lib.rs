//! What the `om_*` tools share. Each runs the program granted as `om`, and reads what it prints.

mod answer;
mod command;
mod film;
mod wait;

pub use {
    answer::{Ran, failure, json, own_error, own_lines, result_of, succeeded},
    command::{Om, PROGRAM, templates},
    film::{Film, FilmPath, OnlyPath, path_error},
    wait::allowed_wait,
};

pub type Result<T> = std::result::Result<T, motionbox_sdk::ToolError>;
