//! [`Ffmpeg`]: a running FFmpeg or FFprobe, and the one way that a user's file is given to it.

use crate::run::Process;
use crate::{Code, Error, FfmpegBuild, Program, Result, Run};
use motionbox_child::{Confinement, Tail};
use motionbox_files::OpenFile;
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::{Deref, DerefMut};
use std::process::{ChildStdout, Command, Stdio};

/// Formats that hold their own data. A playlist or a concat script would make FFmpeg open further files.
const FORMATS: &str = "mov,matroska,avi,mpegts,mpeg,mxf,flv,asf,dv,caf,w64,ac3,wav,aiff,mp3,ogg,flac,aac,gif,apng,png_pipe,jpeg_pipe,bmp_pipe,tiff_pipe,webp_pipe,webp_anim";

/// A command line. Its process sees the input that is added, its working folder if it is given one, and no other file.
pub(crate) struct Line {
    command: Command,
    confinement: Confinement,
}

/// Has the options that every use shares.
pub(crate) fn command(run: &Run, program: Program) -> Result<Line> {
    let mut command = run.command(program)?;
    command.args(["-v", "error"]).stdin(Stdio::null());
    if program == Program::Ffmpeg {
        command.args(["-nostdin", "-xerror", "-y"]);
    }
    Ok(Line { confinement: Confinement::sealed(command.get_program().as_ref()), command })
}

/// What the run's FFmpeg can do. It is asked once.
pub fn ffmpeg_build(run: &Run) -> Result<&FfmpegBuild> {
    let ask = || {
        let (mut command, (mut output, input)) = (run.command(Program::Ffmpeg)?, std::io::pipe()?);
        let confinement = Confinement::sealed(command.get_program().as_ref());
        // Its version is in the banner, on stderr.
        command.arg("-encoders").stdin(Stdio::null()).stdout(input.try_clone()?).stderr(input);
        let _process =
            run.spawn(Program::Ffmpeg, command, (!run.settings().unconfined_ffmpeg).then_some(&confinement))?;
        let mut printed = Vec::new();
        run.step("asking FFmpeg for its encoders", || Ok(output.read_to_end(&mut printed)?))?;
        let printed = String::from_utf8_lossy(&printed);
        FfmpegBuild::parse(&printed).map_err(|error| error.code.with(error.message + advice(run, &printed)))
    };
    run.learnt().ffmpeg.get_or_init(ask).as_ref().map_err(Clone::clone)
}

/// A sentence to add to a failure whose log shows a fault of the set-up, or nothing.
fn advice(run: &Run, log: &str) -> &'static str {
    let says = |phrases: &[&str]| phrases.iter().any(|words| log.contains(words));
    if says(&["Permission denied", "error while loading shared libraries"]) && !run.settings().unconfined_ffmpeg {
        " FFmpeg sees only its inputs and outputs; if yours is a wrapper or a snap, pass --unconfined-ffmpeg."
    } else if says(&["libopenh264"]) && says(&["Unable to create"]) {
        " Its OpenH264 may be Fedora's placeholder: run `sudo dnf swap noopenh264 openh264`."
    } else if says(&["no decoder found", "Decoder (codec "]) {
        " This FFmpeg has no decoder for that codec; install a full build, or convert the file."
    } else {
        ""
    }
}

impl Line {
    /// Adds an input by descriptor, so that its name never reaches the command line and only its content counts.
    pub fn add_input(&mut self, file: &OpenFile) -> Result<()> {
        self.args(["-protocol_whitelist", "file", "-format_whitelist", FORMATS, "-i", "file:/dev/stdin"]);
        self.stdin(file.rewound()?);
        self.confinement.input = Some(file.rewound()?);
        Ok(())
    }
}

impl Deref for Line {
    type Target = Command;

    fn deref(&self) -> &Command {
        &self.command
    }
}

impl DerefMut for Line {
    fn deref_mut(&mut self) -> &mut Command {
        &mut self.command
    }
}

/// Each read and write is a watched step, so a slow process is fine for as long as it advances.
pub(crate) struct Ffmpeg<'a> {
    run: &'a Run,
    process: Process,
    output: BufReader<ChildStdout>,
    log: Tail,
    code: Code,
    /// What it is doing, such as "decoding shot.mp4".
    task: String,
}

impl<'a> Ffmpeg<'a> {
    /// `code` is what a failure of this process is reported as.
    pub fn start(run: &'a Run, line: Line, code: Code, task: impl Into<String>) -> Result<Self> {
        let Line { mut command, mut confinement } = line;
        confinement.writable.extend(command.get_current_dir().map(Into::into));
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process =
            run.spawn(Program::Ffmpeg, command, (!run.settings().unconfined_ffmpeg).then_some(&confinement))?;
        let output = BufReader::with_capacity(1 << 16, process.stdout.take().expect("stdout is piped"));
        let log = Tail::follow(process.stderr.take().expect("stderr is piped"), 1500);
        // Fewer, larger writes. The default of 64 KiB costs fifty wake-ups for each 1080p frame.
        #[cfg(target_os = "linux")]
        if let Some(input) = &process.stdin {
            let _ = rustix::pipe::fcntl_setpipe_size(input, 1 << 20);
        }
        Ok(Self { run, process, output, log, code, task: task.into() })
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
        while let Some(line) = self.line()? {
            last = line.split_once('=').filter(|(name, _)| *name == field).and_then(|(_, n)| n.parse().ok()).or(last);
        }
        self.finish().map(|()| last)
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
        let code = if log.contains("No space left on device") { Code::NoSpace } else { self.code };
        let advice = advice(self.run, &log);
        code.with(format!("FFmpeg failed while {} ({how}): {}{advice}", self.task, log.trim()))
    }
}
