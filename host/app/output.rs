//! What commands print, for a person or as JSON for the `om_*` tools.

use serde_json::{Value, json};
use std::io::Write;

/// Asks on the terminal. `undone` completes "nothing was".
pub fn confirm(question: impl std::fmt::Display, undone: &str) -> anyhow::Result<()> {
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    let is_yes = matches!(answer.trim().to_lowercase().as_str(), "y" | "yes");
    anyhow::ensure!(is_yes, "nothing was {undone}; answer y, or pass --yes");
    Ok(())
}

/// For a command that is about to run a film in a browser, and has no notices to say this in.
pub fn warn_of_missing_sandbox() {
    motionbox_browser::sandbox_warning().inspect(|warning| eprintln!("note: {warning}"));
}

/// Prints a line. Unlike `println!`, it returns an error if the reader has gone.
pub fn say(line: impl std::fmt::Display) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{line}")
}

pub const JSON_VARIABLE: &str = "MOTIONBOX_JSON";

pub fn wants_json() -> bool {
    std::env::var_os(JSON_VARIABLE).is_some_and(|value| value == "1")
}

/// Prints a command's result in one of its two forms.
pub fn answer(json: Value, prose: impl std::fmt::Display) -> std::io::Result<()> {
    if wants_json() { say(json) } else { say(prose) }
}

pub fn fail(error: &anyhow::Error) {
    let (code, message) = (error.downcast_ref::<motionbox_model::Error>().map(|own| &own.code), format!("{error:#}"));
    match code {
        _ if wants_json() => eprintln!("{}", json!({ "error": { "code": code, "message": message } })),
        Some(code) => eprintln!("motionbox: {code}: {message}"),
        None => eprintln!("motionbox: {message}"),
    }
}
