//! `tools`: a call from one tool to another, through the same gate as a client's.

use crate::bindings::motionbox::host::{tools::Host, types};
use crate::call::shortened;
use crate::state::{Origin, State};
use motionbox_model::{Applied, Code, Error};
use motionbox_registry::Access;
use serde_json::{Map, Value};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

/// The first call counts.
const MAX_DEPTH: usize = 4;

pub fn parse_arguments(text: &str) -> Result<Map<String, Value>, Error> {
    serde_json::from_str(text)
        .map_err(|error| Code::InvalidArgument.with(format!("the arguments must be a JSON object: {error}")))
}

impl State {
    fn own_places(&self) -> Vec<(PathBuf, Access)> {
        let scratch = self.scratch.get().and_then(|own| own.path().canonicalize().ok());
        let granted = self.tool.folders().map(|(_, path, access)| (path.clone(), access));
        granted.chain(scratch.map(|path| (path, Access::Write))).chain(self.named_places("")).collect()
    }

    fn call_tool(&self, name: String, arguments: &str) -> wasmtime::Result<Result<String, Error>> {
        self.check_running()?;
        let own = &self.tool.descriptor.name;
        let deny = |what: String| {
            let message = self.not_granted(what);
            self.call.note_denial(&message);
            Ok(Err(Code::CapabilityDenied.with(message)))
        };
        let grants: Vec<_> = self.tool.grants.tools.iter().filter(|grant| grant.name == name).collect();
        if grants.is_empty() {
            return deny(format!("the tool {name:?}"));
        }
        if self.origin.depth + 1 == MAX_DEPTH {
            return Ok(Err(Code::LimitExceeded.with(format!("calls nest at most {MAX_DEPTH} deep."))));
        }
        let arguments = match parse_arguments(arguments) {
            Ok(arguments) => arguments,
            Err(failure) => return Ok(Err(failure)),
        };
        let Some(grant) = grants.iter().find(|grant| grant.refused_in(&arguments).is_none()) else {
            let argument = shortened(grants[0].refused_in(&arguments).unwrap_or_default(), 100);
            return deny(format!("this use of the argument {argument:?} of {name}"));
        };
        // It can lend no more of others' paths than it was lent.
        let more = if grant.any_path { self.origin.lent.clone() } else { Some(Vec::new()) };
        let lent = more.map(|more| [more, self.own_places()].concat());
        let origin = Origin { caller: Some(own.clone()), depth: self.origin.depth + 1, lent, ..self.origin.clone() };
        let is_reader = self.toolbox.is_read_only(&name);
        let had_effect = self.call.set_effect(true);
        let (toolbox, (done, outcome)) = (Arc::clone(&self.toolbox), channel());
        let task = tokio::spawn(async move { drop(done.send(toolbox.call_nested(origin, name, arguments).await)) });
        let outcome = loop {
            match outcome.recv_timeout(Duration::from_millis(20)) {
                Err(RecvTimeoutError::Timeout) => self.check_running().inspect_err(|_| task.abort())?,
                other => break other?,
            }
        };
        if is_reader || outcome.as_ref().is_err_and(|failure| failure.applied == Applied::No) {
            self.call.set_effect(had_effect);
        }
        Ok(outcome.map(|value| value.to_string()))
    }
}

impl Host for State {
    fn call(&mut self, name: String, arguments: String) -> wasmtime::Result<Result<String, types::Failure>> {
        Ok(self.call_tool(name, &arguments)?.map_err(Into::into))
    }
}
