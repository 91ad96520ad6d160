//! Blocks: parts of films, in HyperFrames' registry format. This crate does no I/O. `docs/blocks.md` has the rules.

mod built_in;
mod catalogue;
mod install;
mod item;

pub use {
    built_in::BuiltIn,
    catalogue::{Catalogue, INDEX, Listed, base_url, in_url, without_login},
    install::{Added, Film, Installation, RECORD, install},
    item::Item,
};
