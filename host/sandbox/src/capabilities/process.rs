//! `process`: granted programs, with arguments of the granted types.

use crate::Reach;
use crate::bindings::motionbox::host::process::{self as wit, Host, Output, Value};
use crate::bindings::motionbox::host::types::Error;
use crate::started::{Bounds, Started};
use crate::state::{Result, State};
use motionbox_child::Confinement;
use motionbox_files::{Files, Folder};
use motionbox_model::Code;
use motionbox_registry::{CommandGrant, ProgramGrant, ValueKind, is_listed};
use parking_lot::MutexGuard;
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

const MAX_STARTED: usize = 16;

/// A command that fits its grant.
struct Launch {
    command: Command,
    bounds: Option<Bounds>,
    /// Destinations that the program may not write, each with its stand-in's path in the scratch folder.
    staged: Vec<(PathBuf, String)>,
}

impl State {
    fn program(&self, label: &str) -> Result<&ProgramGrant> {
        self.tool.grants.programs.get(label).ok_or_else(|| self.denied(format_args!("the program {label:?}")))
    }

    fn launch(&self, asked: wit::Command) -> Result<Launch> {
        let label = &asked.program;
        let grant = self.program(label)?;
        let program =
            self.tool.labels.programs.get(label).ok_or_else(|| self.denied(format_args!("the program {label:?}")))?;
        let mut fitted = Err(self.denied(format_args!("the subcommand {:?} of {label}", asked.subcommand)));
        for shape in grant.commands.iter().filter(|shape| shape.subcommand == asked.subcommand) {
            fitted = fitted.or_else(|_| self.words(&asked, shape));
        }
        let (flags, positionals) = fitted?;
        // The server's PATH finds the program. The child's own is empty unless it is granted.
        let path = which::which(&program.path).unwrap_or_else(|_| program.path.clone());
        let mut command = Command::new(&path);
        let mut words = if program.takes_flags_last { [positionals, flags] } else { [flags, positionals] }.concat();
        let (mut bounds, mut staged) = (None, Vec::new());
        if program.reach != Reach::All {
            let granted = self.tool.writable_folders().chain(&program.writable);
            let writable: Vec<PathBuf> = granted.filter(|path| Folder::exactly_at(path).is_ok()).cloned().collect();
            for value in asked.options.iter().filter_map(|flag| flag.value.as_ref()).chain(&asked.positionals) {
                let Value::Destination(place) = value else { continue };
                let place = &self.handles.get(place)?.0;
                if !writable.iter().any(|folder| place.starts_with(folder)) {
                    staged.push((place.clone(), self.stage(place, &mut words)?));
                }
            }
            let scratch = self.scratch_folder()?.clone();
            let is_sealed = program.reach == Reach::Granted;
            let mut confinement =
                if is_sealed { Confinement::for_tool(&path, grant.network) } else { Confinement::default() };
            (confinement.writable, confinement.scratch) = (writable, Some(scratch.path().to_owned()));
            if is_sealed {
                confinement.handles = self.handles_in(&asked)?;
                command = confinement.command(&path).map_err(|cause| {
                    let remedy = "The operator can add the tool again with --unconfined";
                    Code::ProgramUnavailable.with(format!("{label} cannot be confined: {cause}. {remedy}."))
                })?;
            }
            bounds = Some(Bounds { confinement, scratch, file_bytes: self.tool.limits.disk_bytes });
        }
        command.args(&asked.subcommand).args(words);
        let folder = asked.working_folder.as_ref().map(|folder| self.readable(folder)).transpose()?;
        command.current_dir(folder.map_or("/".as_ref(), |folder| folder.path()));
        let listed =
            std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(|name| is_listed(&grant.env, name)));
        command.env_clear().envs(listed.chain(program.environment.iter().cloned()));
        self.begin_effect()?;
        Ok(Launch { command, bounds, staged })
    }

    /// The tool's folders, and the files and folders that a command names.
    fn handles_in(&self, asked: &wit::Command) -> Result<Vec<(File, PathBuf)>> {
        let mut folders: Vec<Folder> = self.tool.folders().flat_map(|(_, path, _)| Folder::exactly_at(path)).collect();
        folders.extend(asked.working_folder.as_ref().map(|folder| self.readable(folder)).transpose()?.cloned());
        let mut handles = Vec::new();
        for value in asked.options.iter().filter_map(|flag| flag.value.as_ref()).chain(&asked.positionals) {
            match value {
                Value::Folder(folder) => folders.push(self.readable(folder)?.clone()),
                Value::File(file) => {
                    let open = &self.handles.get(file)?.open;
                    handles.push((open.rewound()?, open.location().to_owned()));
                }
                _ => {}
            }
        }
        for folder in folders {
            handles.push((folder.descriptor()?, folder.path().to_owned()));
        }
        Ok(handles)
    }

    /// Has the words name a file in the scratch folder in place of `destination`, and returns its path there.
    fn stage(&self, destination: &Path, words: &mut [OsString]) -> Result<String> {
        let (scratch, folder) = (Folder::at(self.scratch_folder()?.path())?, uuid::Uuid::new_v4().to_string());
        scratch.make_folder(&folder)?;
        // Many programs choose a format by the name.
        let path = format!("{folder}/{}", destination.file_name().unwrap_or_default().display());
        if let Some(word) = words.iter_mut().find(|word| *word == destination) {
            *word = scratch.path().join(&path).into();
        }
        Ok(path)
    }

    /// The flags and the positionals of a command, if it has this shape.
    fn words(&self, asked: &wit::Command, shape: &CommandGrant) -> Result<(Vec<OsString>, Vec<OsString>)> {
        let (program, mut flags, mut positionals) = (&asked.program, Vec::new(), Vec::new());
        for wit::Flag { name, value } in &asked.options {
            match (shape.flags.get(name).copied(), value) {
                (Some(ValueKind::Switch), None) => flags.push(name.into()),
                (Some(ValueKind::AnyText), Some(Value::Text(text))) if text.starts_with("--") => {
                    flags.push(format!("{name}={text}").into())
                }
                (Some(ValueKind::AnyText), Some(Value::Text(text))) => flags.extend([name.into(), text.into()]),
                (kind, value) => flags.extend([
                    name.into(),
                    self.word(kind, value.as_ref(), &format!("the flag {name:?} of {program}"))?,
                ]),
            }
        }
        for (index, value) in asked.positionals.iter().enumerate() {
            let place = format!("argument {} of {program}", index + 1);
            positionals.push(self.word(shape.positionals.get(index).copied(), Some(value), &place)?);
        }
        Ok((flags, positionals))
    }

    fn word(&self, granted: Option<ValueKind>, value: Option<&Value>, place: &str) -> Result<OsString> {
        Ok(match (granted, value) {
            (Some(ValueKind::Text), Some(Value::Text(text))) if !text.starts_with('-') => text.into(),
            (Some(ValueKind::Number), Some(Value::Number(number))) if number.is_finite() => number.to_string().into(),
            (Some(ValueKind::Folder), Some(Value::Folder(dir))) => self.readable(dir)?.path().into(),
            (Some(ValueKind::File), Some(Value::File(file))) => self.handles.get(file)?.open.location().into(),
            (Some(ValueKind::Destination), Some(Value::Destination(place))) => {
                self.handles.get(place)?.0.clone().into()
            }
            (None, _) => return Err(self.denied(place)),
            (Some(kind), _) => return Err(self.denied(format_args!("that value for {place}, which takes a {kind:?}"))),
        })
    }

    fn processes(&self, program: &str) -> Result<MutexGuard<'_, HashMap<(String, String), Started>>> {
        self.program(program)?;
        Ok(self.connection().processes.lock())
    }
}

fn no_such(key: &str) -> Error {
    Error::NotFound(format!("no process was started under {key:?}"))
}

impl Host for State {
    fn run(&mut self, command: wit::Command, timeout_ms: u32) -> Result<Output> {
        let Launch { command, bounds, staged } = self.launch(command)?;
        let (mut started, start) = (Started::spawn(command, bounds, &self.tool)?, Instant::now());
        while started.is_running() {
            self.check_running()?;
            if start.elapsed().as_millis() >= timeout_ms.into() {
                started.end();
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        let output = started.output();
        if let Some(cause) = started.ended_for.get() {
            return Err(Error::OverLimit(cause.clone()).into());
        }
        for (destination, path) in staged.iter().filter(|_| output.exit_code == Some(0)) {
            self.place_copy(&Folder::at(self.scratch_folder()?.path())?.open(path)?, destination)?;
        }
        Ok(output)
    }

    fn start(&mut self, key: String, command: wit::Command) -> Result<u32> {
        let key = (command.program.clone(), key);
        let Launch { command, bounds, staged } = self.launch(command)?;
        if !staged.is_empty() {
            return Err(self.denied("a destination for a program that outlives the call"));
        }
        let mut processes = self.processes(&key.0)?;
        if processes.get_mut(&key).is_some_and(Started::is_running) {
            return Err(Error::Exists(format!("a process runs under {:?}", key.1)).into());
        }
        if processes.len() >= MAX_STARTED {
            processes.retain(|_, started| started.is_running());
        }
        if processes.len() >= MAX_STARTED {
            return Err(Error::OverLimit(format!("{MAX_STARTED} processes are running; stop one first")).into());
        }
        Ok(processes.entry(key).insert_entry(Started::spawn(command, bounds, &self.tool)?).get().pid())
    }

    fn poll(&mut self, program: String, key: String) -> Result<Output> {
        Ok(self.processes(&program)?.get_mut(&(program, key.clone())).ok_or_else(|| no_such(&key))?.output())
    }

    fn stop(&mut self, program: String, key: String) -> Result<Output> {
        let mut started = self.processes(&program)?.remove(&(program, key.clone())).ok_or_else(|| no_such(&key))?;
        self.call.note_effect();
        started.end();
        Ok(started.output())
    }
}
