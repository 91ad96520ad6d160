//! The commands other than `serve`.

pub mod call;
pub mod check;
pub mod doctor;
pub mod inspect;
pub mod look;
pub mod packages;
pub mod qa;
pub mod render;
pub mod storage;

use std::io::Write;

/// Prints a line. Unlike `println!`, it returns an error if the reader has gone.
fn say(line: impl std::fmt::Display) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{line}")
}
