//! The commands other than `serve`.

pub mod call;
pub mod check;
mod comment_text;
pub mod doctor;
pub mod inbox;
pub mod inspect;
pub mod look;
pub mod packages;
pub mod qa;
pub mod render;
pub mod share;
pub mod storage;
pub mod studio;
pub mod templates;

use std::io::Write;

/// Prints a line. Unlike `println!`, it returns an error if the reader has gone.
fn say(line: impl std::fmt::Display) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{line}")
}
