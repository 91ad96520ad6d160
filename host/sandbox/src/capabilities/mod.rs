//! The host's side of `wit/`: one module for each interface, over the state of one call.

mod arguments;
mod files;
mod http;
mod log;
mod media;
mod process;
mod small;
pub mod tools;
