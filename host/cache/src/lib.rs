//! Files by key, checked on reading and bounded in size. It does not know what they are.

mod cache;
mod keys;
mod note;

pub use {
    cache::{Cache, Entry},
    keys::{fingerprint, key_of},
    note::Note,
};
