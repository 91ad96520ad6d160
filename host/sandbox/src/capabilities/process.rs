//! `process`: granted programs, with arguments of the granted types.

use super::{Refusal, Result, State, failed};
use crate::bindings::motionbox::host::process::{self as wit, Host, Output, Value};
use crate::bindings::motionbox::host::types::Error;
use motionbox_child::{Group, Tail, command_line};
use motionbox_registry::{ProgramGrant, ValueKind};
use std::collections::HashMap;
use std::ffi::OsString;
use std::process::{Child, Command, Stdio};
use std::sync::{MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const KEPT_OUTPUT_BYTES: usize = 1 << 20;
const MAX_STARTED: usize = 16;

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
        let started = Group::new().and_then(|group| Ok((group.spawn(&mut command)?, group)));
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
        let wit::Command { program, subcommand, options, positionals, working_folder } = asked;
        let grant = self.program(&program)?;
        let shape = grant.commands.iter().find(|shape| shape.subcommand == subcommand);
        let shape = shape.ok_or_else(|| self.denied(format_args!("the subcommand {subcommand:?} of {program}")))?;
        let path = self
            .tool
            .labels
            .programs
            .get(&program)
            .ok_or_else(|| self.denied(format_args!("the program {program:?}")))?;
        // The server's PATH finds the program. The child's own is empty unless it is granted.
        let mut command = Command::new(which::which(path).unwrap_or_else(|_| path.clone()));
        command.args(&subcommand).current_dir(self.readable(&working_folder)?.path());
        for wit::Flag { name, value } in options {
            let value =
                self.argument(shape.flags.get(&name).copied(), value, &format!("the flag {name:?} of {program}"))?;
            command.arg(name).args(value);
        }
        for (index, value) in positionals.into_iter().enumerate() {
            let place = format!("argument {} of {program}", index + 1);
            command.args(self.argument(shape.positionals.get(index).copied(), Some(value), &place)?);
        }
        command.env_clear().envs(grant.env.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        self.begin_effect()?;
        Ok(command)
    }

    fn argument(&self, granted: Option<ValueKind>, value: Option<Value>, place: &str) -> Result<Option<OsString>> {
        Ok(Some(match (granted, value) {
            (Some(ValueKind::Switch), None) => return Ok(None),
            (Some(ValueKind::Text), Some(Value::Text(text))) if !text.starts_with('-') => text.into(),
            (Some(ValueKind::Number), Some(Value::Number(number))) if number.is_finite() => number.to_string().into(),
            (Some(ValueKind::Folder), Some(Value::Folder(dir))) => self.readable(&dir)?.path().into(),
            (Some(ValueKind::File), Some(Value::File(file))) => self.handles.get(&file)?.open.location().into(),
            (None, _) => return Err(self.denied(place)),
            (Some(kind), _) => return Err(self.denied(format_args!("that value for {place}, which takes a {kind:?}"))),
        }))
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
        if processes.len() >= MAX_STARTED && !processes.contains_key(&key) {
            return Err(Error::OverLimit(format!("{MAX_STARTED} processes are started; stop one first")).into());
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
