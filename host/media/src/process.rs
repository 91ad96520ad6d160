//! [`Process`]: a running FFmpeg or FFprobe.

use motionbox_child::{Run, Tail};
use motionbox_model::{Code, Error, Result};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::ChildStdout;

/// A sentence to add to a failure whose log shows a fault of the set-up, or nothing.
pub(crate) fn advice(is_confined: bool, log: &str) -> &'static str {
    let says = |phrases: &[&str]| phrases.iter().any(|words| log.contains(words));
    if says(&["Permission denied", "error while loading shared libraries"]) && is_confined {
        " FFmpeg sees only its inputs and outputs; if yours is a wrapper or a snap, pass --unconfined-ffmpeg."
    } else if says(&["libopenh264"]) && says(&["Unable to create"]) {
        " Its OpenH264 may be Fedora's placeholder: run `sudo dnf swap noopenh264 openh264`."
    } else if says(&["no decoder found", "Decoder (codec "]) {
        " This FFmpeg has no decoder for that codec; install a full build, or convert the file."
    } else {
        ""
    }
}

/// Each read and write is a watched step, so a slow process is fine for as long as it advances.
pub struct Process<'a> {
    run: &'a Run,
    process: motionbox_child::Process,
    is_confined: bool,
    output: BufReader<ChildStdout>,
    log: Tail,
    code: Code,
    /// What it is doing, such as "decoding shot.mp4".
    task: String,
}

impl<'a> Process<'a> {
    pub(crate) fn new(
        run: &'a Run,
        mut process: motionbox_child::Process,
        is_confined: bool,
        code: Code,
        task: String,
    ) -> Self {
        let output = BufReader::with_capacity(1 << 16, process.stdout.take().expect("stdout is piped"));
        let log = Tail::follow(process.stderr.take().expect("stderr is piped"), 1500);
        Self { run, process, is_confined, output, log, code, task }
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let input = self.process.stdin.as_mut().expect("stdin is piped");
        if self.run.step(&self.task, || Ok(input.write_all(bytes).is_ok()))? {
            return Ok(());
        }
        self.finish()?;
        Err(self.failure("it stopped reading"))
    }

    /// Reads `limit` bytes; fewer only at the end of the output.
    pub fn read(&mut self, limit: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.run.step(&self.task, || Ok(self.output.by_ref().take(limit as u64).read_to_end(&mut bytes)?))?;
        Ok(bytes)
    }

    /// Fills a buffer, unless the output ends first.
    pub fn fill(&mut self, buffer: &mut [u8]) -> Result<bool> {
        self.run.step(&self.task, || Ok(self.output.read_exact(buffer).is_ok()))
    }

    /// The next line, trimmed, or `None` at the end of the output.
    pub fn line(&mut self) -> Result<Option<String>> {
        let mut line = String::new();
        let count = self.run.step(&self.task, || Ok(self.output.read_line(&mut line)?))?;
        Ok((count > 0).then(|| line.trim().to_owned()))
    }

    /// Follows `-progress pipe:1` to the end, and returns the last value of one of its fields.
    pub fn follow_progress(&mut self, field: &str) -> Result<Option<u64>> {
        let mut last = None;
        self.report_progress(field, |value| last = Some(value)).map(|()| last)
    }

    /// The same, but `report` hears each value as it comes.
    pub fn report_progress(&mut self, field: &str, mut report: impl FnMut(u64)) -> Result<()> {
        while let Some(line) = self.line()? {
            let value = line.split_once('=').filter(|(name, _)| *name == field).and_then(|(_, n)| n.parse().ok());
            value.into_iter().for_each(&mut report);
        }
        self.finish()
    }

    /// Closes its input, and waits for a clean exit.
    pub fn finish(&mut self) -> Result<()> {
        drop(self.process.stdin.take());
        let status = self.run.step(&self.task, || Ok(self.process.wait()?))?;
        if status.success() { Ok(()) } else { Err(self.failure(&status.to_string())) }
    }

    /// Whether a process that has ended reported any error.
    pub fn has_logged(&self) -> bool {
        !self.log.final_text().trim().is_empty()
    }

    pub fn failure(&self, how: &str) -> Error {
        let log = self.log.final_text().replace("file:/dev/stdin: ", "");
        let code = if log.contains("No space left on device") { Code::DiskFull } else { self.code.clone() };
        let advice = advice(self.is_confined, &log);
        code.with(format!("FFmpeg failed while {} ({how}): {}{advice}", self.task, log.trim()))
    }
}
