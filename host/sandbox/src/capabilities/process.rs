//! `process`: granted programs, with arguments of the granted types.

use super::{Refusal, Result, State, failed};
use crate::bindings::motionbox::host::process::{self as wit, Host, Output, Value};
use crate::bindings::motionbox::host::types::Error;
use motionbox_child::{Group, Tail, command_line};
use motionbox_registry::{CommandGrant, ProgramGrant, ValueKind, is_listed};
use std::collections::HashMap;
use std::ffi::OsString;
use std::process::{Child, Command, Stdio};
use std::sync::{MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const KEPT_OUTPUT_BYTES: usize = 1 << 20;
const MAX_STARTED: usize = 16;
/// How long a child has to clean up.
const GRACE: Duration = Duration::from_secs(1);

/// A child, killed with all that it started when this is dropped.
#[derive(Debug)]
pub(super) struct Started {
    group: Group,
    child: Child,
    stdout: Tail,
    stderr: Tail,
}

impl Started {
    fn spawn(mut command: Command) -> Result<Self> {
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let started = Group::gentle().and_then(|group| Ok((group.spawn(&mut command)?, group)));
        let (mut child, group) = started.map_err(|error| launch_failure(&command, error))?;
        let stdout = Tail::follow(child.stdout.take().expect("stdout is piped"), KEPT_OUTPUT_BYTES);
        let stderr = Tail::follow(child.stderr.take().expect("stderr is piped"), KEPT_OUTPUT_BYTES);
        Ok(Self { group, child, stdout, stderr })
    }

    fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    fn output(&mut self) -> Output {
        let (running, pid) = (self.is_running(), self.child.id());
        if !running {
            self.group.kill();
        }
        let text = |tail: &Tail| if running { tail.text() } else { tail.final_text() };
        let (stdout, stderr) = (text(&self.stdout), text(&self.stderr));
        let exit_code = self.child.try_wait().ok().flatten().and_then(|status| status.code());
        Output { pid, running, exit_code, stdout, stderr, cut: self.stdout.is_cut() || self.stderr.is_cut() }
    }

    fn end(&mut self) {
        let start = Instant::now();
        self.group.terminate();
        while self.is_running() && start.elapsed() < GRACE {
            std::thread::sleep(Duration::from_millis(2));
        }
        self.group.kill();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        self.end();
    }
}

fn launch_failure(command: &Command, cause: impl std::fmt::Display) -> Refusal {
    failed("PROGRAM_UNAVAILABLE", format!("cannot start {}: {cause}", command_line(command)))
}

impl State {
    fn program(&self, label: &str) -> Result<&ProgramGrant> {
        self.tool.grants.programs.get(label).ok_or_else(|| self.denied(format_args!("the program {label:?}")))
    }

    fn command(&self, asked: wit::Command) -> Result<Command> {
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
        let mut command = Command::new(which::which(&program.path).unwrap_or_else(|_| program.path.clone()));
        let words = if program.takes_flags_last { [positionals, flags] } else { [flags, positionals] };
        command.args(&asked.subcommand).args(words.concat());
        let folder = asked.working_folder.as_ref().map(|folder| self.readable(folder)).transpose()?;
        command.current_dir(folder.map_or("/".as_ref(), |folder| folder.path()));
        let listed =
            std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(|name| is_listed(&grant.env, name)));
        command.env_clear().envs(listed.chain(program.environment.iter().cloned()));
        self.begin_effect()?;
        Ok(command)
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
        Ok(self.connection.processes.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

fn no_such(key: &str) -> Error {
    Error::NotFound(format!("no process was started under {key:?}"))
}

impl Host for State {
    fn run(&mut self, command: wit::Command, timeout_ms: u32) -> Result<Output> {
        let (mut started, start) = (Started::spawn(self.command(command)?)?, Instant::now());
        while started.is_running() {
            self.check_running()?;
            if start.elapsed().as_millis() >= timeout_ms.into() {
                started.end();
            }
            std::thread::sleep(Duration::from_millis(2));
        }
        Ok(started.output())
    }

    fn start(&mut self, key: String, command: wit::Command) -> Result<u32> {
        let key = (command.program.clone(), key);
        let command = self.command(command)?;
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
        Ok(processes.entry(key).insert_entry(Started::spawn(command)?).get().child.id())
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
