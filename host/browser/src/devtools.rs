//! [`Devtools`]: Chromium's DevTools protocol over a pair of pipes.

use crate::protocol::Message;
use serde_json::{Value, json};
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Write};

#[derive(Debug)]
pub(crate) struct Devtools {
    to_browser: PipeWriter,
    from_browser: BufReader<PipeReader>,
    last_id: u64,
    /// Commands go to this page once it is set, and before that to the browser.
    pub session: Option<String>,
}

impl Devtools {
    pub fn new(to_browser: PipeWriter, from_browser: PipeReader) -> Self {
        Self { to_browser, from_browser: BufReader::with_capacity(1 << 16, from_browser), last_id: 0, session: None }
    }

    /// Sends a command, and returns the id that its reply will have.
    pub fn send(&mut self, method: &str, params: Value) -> io::Result<u64> {
        self.last_id += 1;
        let mut command = json!({ "id": self.last_id, "method": method });
        command["params"] = params;
        if let Some(session) = &self.session {
            command["sessionId"] = json!(session);
        }
        let mut bytes = serde_json::to_vec(&command)?;
        bytes.push(0);
        self.to_browser.write_all(&bytes)?;
        Ok(self.last_id)
    }

    pub fn receive(&mut self) -> io::Result<Message> {
        let mut bytes = Vec::new();
        self.from_browser.read_until(0, &mut bytes)?;
        if bytes.pop() != Some(0) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(serde_json::from_slice(&bytes)?)
    }
}
