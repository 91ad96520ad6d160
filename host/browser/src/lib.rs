//! All that knows Chromium: finding it, starting it, its protocol, and reading its pixels. It knows nothing of films.

mod browser;
mod capture;
mod choice;
mod devtools;
mod display;
mod driver;
mod flags;
mod graphics;
mod launcher;
mod protocol;
mod server;
mod settings;
mod stamp;
mod tab;
mod trial;
mod visit;

pub use {
    browser::sandbox_warning,
    choice::working_browser,
    graphics::Graphics,
    launcher::{Launcher, Pool},
    protocol::{RemoteObject, Resource},
    server::{Reply, Request, Server},
    settings::{Capture, FETCHED_BROWSER, Gpu, Settings},
    stamp::Stamp,
    tab::Tab,
    visit::{Screen, Visit},
};
