//! Components in OCI registries, in the CNCF's Wasm artifact layout, and their cosign signatures.

mod artifact;
mod client;
mod cosign;
mod manifest;
mod reference;

pub use {
    artifact::{Found, publish},
    cosign::Key,
    reference::Reference,
};
