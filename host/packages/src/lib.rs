//! [`Packages`]: the answer to each remote URL of a film.
//!
//! npm packages on jsDelivr, unpkg and cdnjs, and Google Fonts, come from a cache that fills from the user's npm
//! registry. Any other URL, and a cdnjs library whose package is not known, is fetched only under [`Network::Open`].

mod archive;
mod cache;
mod carried;
mod cdn;
mod cdnjs;
mod client;
mod error;
mod fonts;
mod integrity;
mod modules;
mod npmrc;
mod packages;
mod registry;
mod retry;
mod routes;
mod urls;

pub use {
    error::{Error, Result},
    fonts::{UNFETCHED_FONT, unfetched_face},
    packages::{Answer, Packages},
};
