//! [`Audit`]: a line for each call, with no argument, result or file content in it.

use crate::call::{Call, shortened};
use rustix::fs::OFlags;
use serde_json::json;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

const MAX_BYTES: u64 = 10_000_000;

/// Several servers can append to one log.
#[derive(Debug)]
pub struct Audit {
    pub current: PathBuf,
    /// What the current file becomes when it is full.
    pub previous: PathBuf,
}

impl Audit {
    pub fn in_folder(folder: &Path) -> Self {
        Self { current: folder.join("audit.jsonl"), previous: folder.join("audit.1.jsonl") }
    }

    fn append(&self, line: &str) -> io::Result<()> {
        let plain = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
        let mut file = File::options().append(true).create(true).mode(0o600).custom_flags(plain).open(&self.current)?;
        file.write_all(line.as_bytes())?;
        let written = file.metadata()?;
        // Of the servers that find it full, one moves it.
        if written.len() >= MAX_BYTES && file.try_lock().is_ok() && self.current.metadata()?.ino() == written.ino() {
            std::fs::rename(&self.current, &self.previous)?;
        }
        Ok(())
    }
}

/// Written when it is dropped, so that a cancelled call has its line too.
pub(crate) struct Record<'a> {
    audit: Option<&'a Audit>,
    tool: String,
    caller: Option<&'a str>,
    start: Instant,
    pub call: Arc<Call>,
    pub outcome: String,
}

impl<'a> Record<'a> {
    pub fn begin(audit: Option<&'a Audit>, tool: &str, caller: Option<&'a str>) -> Self {
        let (tool, outcome) = (shortened(tool, 128), "CANCELLED".to_owned());
        Self { audit, tool, caller, start: Instant::now(), call: Arc::default(), outcome }
    }
}

impl Drop for Record<'_> {
    fn drop(&mut self) {
        let Some(audit) = self.audit else { return };
        let (denied, denied_total) = self.call.denials();
        let line = json!({
            "time": format!("{:.3}", jiff::Timestamp::now()),
            "tool": self.tool,
            "caller": self.caller,
            "outcome": shortened(&self.outcome, 64),
            "durationMs": self.start.elapsed().as_millis() as u64,
            "denied": denied,
            "deniedTotal": denied_total,
        });
        if let Err(error) = audit.append(&format!("{line}\n")) {
            let _ = writeln!(io::stderr(), "motionbox: cannot write {}: {error}", audit.current.display());
        }
    }
}
