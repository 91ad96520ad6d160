//! [`Om`]: one command line of om's.

use crate::{Film, Ran, Result, json, succeeded};
use motionbox_sdk::process::{self, Command, Flag, Output, Value};
use serde::Deserialize;

pub const PROGRAM: &str = "om";

pub struct Om<'a>(Command<'a>);

impl<'a> Om<'a> {
    pub fn new(subcommand: &str) -> Self {
        let (options, positionals) = Default::default();
        Self(Command {
            program: PROGRAM.into(),
            subcommand: vec![subcommand.into()],
            options,
            positionals,
            working_folder: None,
        })
    }

    pub fn argument(mut self, value: Value<'a>) -> Self {
        self.0.positionals.push(value);
        self
    }

    /// Runs it in a film's folder.
    pub fn within(mut self, film: &'a Film) -> Self {
        self.0.working_folder = Some(&film.dir);
        self
    }

    /// Names a film's folder, and runs it there.
    pub fn on(self, film: &'a Film) -> Self {
        self.within(film).argument(Value::Folder(&film.dir))
    }

    pub fn switch(mut self, name: &str) -> Self {
        self.0.options.push(Flag { name: name.into(), value: None });
        self
    }

    pub fn flag(mut self, name: &str, value: Value<'a>) -> Self {
        self.0.options.push(Flag { name: name.into(), value: Some(value) });
        self
    }

    pub fn run(self, seconds: u32) -> Result<Output> {
        Ok(process::run(&self.0, seconds * 1000)?)
    }

    /// Starts it under `key`, unless something already runs there.
    pub fn start(self, key: &str) -> Result<()> {
        match process::start(key, &self.0) {
            Ok(_) | Err(motionbox_sdk::HostError::Exists(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }
}

/// The ids of om's templates.
pub fn templates() -> Result<(Vec<String>, Ran)> {
    #[derive(Deserialize)]
    struct Template {
        id: String,
    }
    let output = succeeded(Om::new("templates").switch("--json").run(60)?)?;
    Ok((json::<Vec<Template>>(&output)?.into_iter().map(|template| template.id).collect(), Ran::of(&output)))
}
