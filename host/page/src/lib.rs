//! A film in a browser: the runtime in `runtime/`, the answers to its requests, and its calls from Rust.

mod film;
mod fonts;
mod footage;
mod inputs;
mod layers;
mod link;
mod made;
mod origin;
mod page;
mod prepared;
mod projector;
mod retime;
pub mod runtime;
mod shutter;
mod toolchain;
mod uploads;

pub use {
    film::{Film, FilmFiles, lint},
    fonts::Fonts,
    inputs::Inputs,
    layers::{Layer, Layered},
    page::{Description, Page},
    prepared::{Prepared, media_name},
    projector::Projector,
    retime::{media_seconds, retime},
    toolchain::Toolchain,
};
