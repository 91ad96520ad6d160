//! The commands other than `serve`.

pub mod call;
pub mod check;
mod comment_text;
pub mod connect;
pub mod doctor;
pub mod inbox;
pub mod look;
pub mod packages;
pub mod plugin;
pub mod qa;
pub mod render;
mod render_steps;
pub mod setup;
pub mod share;
pub mod storage;
pub mod studio;
pub mod templates;

use std::io::Write;

/// Asks on the terminal. `undone` completes "nothing was".
fn confirm(question: impl std::fmt::Display, undone: &str) -> anyhow::Result<()> {
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    let is_yes = matches!(answer.trim().to_lowercase().as_str(), "y" | "yes");
    anyhow::ensure!(is_yes, "nothing was {undone}; answer y, or pass --yes");
    Ok(())
}

/// For a command that is about to run a film in a browser, and has no notices to say this in.
pub fn warn_of_missing_sandbox() {
    motionbox_engine::sandbox_warning().inspect(|warning| eprintln!("note: {warning}"));
}

/// Prints a line. Unlike `println!`, it returns an error if the reader has gone.
fn say(line: impl std::fmt::Display) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{line}")
}
