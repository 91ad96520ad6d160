//! [`Ffmpeg`]: the FFmpeg and FFprobe of one run, and the one way that a user's file is given to them.

use crate::capabilities::FfmpegBuild;
use crate::process::{Process, advice};
use crate::settings::{FFMPEG, Settings};
use crate::tone_map::Colours;
use motionbox_child::{Confinement, Run, Scratch};
use motionbox_files::OpenFile;
use motionbox_model::{Code, Result};
use parking_lot::Mutex;
use socket2::SockRef;
use std::collections::hash_map::{Entry, HashMap};
use std::io::Read;
use std::ops::{Deref, DerefMut};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

/// Formats that hold their own data. A playlist or a concat script would make FFmpeg open further files.
const FORMATS: &str = "mov,matroska,avi,mpegts,mpeg,mxf,flv,asf,dv,caf,w64,ac3,wav,aiff,mp3,ogg,flac,aac,gif,apng,png_pipe,jpeg_pipe,bmp_pipe,tiff_pipe,webp_pipe,webp_anim";

/// glibc would otherwise give each frame's memory back to the system, and fault it in again for the next.
const KEEP_MEMORY: &str = "glibc.malloc.mmap_threshold=33554432:glibc.malloc.trim_threshold=67108864";

pub(crate) const TONE_TABLE: &str = "tones.cube";

#[derive(Debug)]
pub struct Ffmpeg {
    run: Run,
    pub settings: Settings,
    build: OnceLock<Result<FfmpegBuild>>,
    tone_tables: Mutex<HashMap<Colours, Scratch>>,
}

/// A command line. Its process sees the input that is added, its working folder if it is given one, and no other file.
pub(crate) struct Line<'a> {
    ffmpeg: &'a Ffmpeg,
    command: Command,
    confinement: Confinement,
    /// Our ends of its standard streams, where those are no pipes.
    input: Option<OwnedFd>,
    output: Option<OwnedFd>,
}

impl Ffmpeg {
    pub fn new(run: &Run, settings: &Settings) -> Self {
        Self { run: run.clone(), settings: settings.clone(), build: OnceLock::new(), tone_tables: Mutex::default() }
    }

    fn line(&self, program: PathBuf, options: &[&str]) -> Line<'_> {
        let (confinement, command) = (Confinement::sealed(&program), Command::new(program));
        let mut line = Line { ffmpeg: self, confinement, command, input: None, output: None };
        line.args(options).stdin(Stdio::null()).env("GLIBC_TUNABLES", KEEP_MEMORY);
        line
    }

    pub(crate) fn command(&self) -> Result<Line<'_>> {
        Ok(self.line(self.settings.find_ffmpeg()?, &["-v", "error", "-nostdin", "-xerror", "-y"]))
    }

    pub(crate) fn probe_command(&self) -> Result<Line<'_>> {
        Ok(self.line(self.settings.find_ffprobe()?, &["-v", "error"]))
    }

    /// What it can do. It is asked once.
    pub fn build(&self) -> Result<&FfmpegBuild> {
        let ask = || {
            let (mut line, (mut output, input)) =
                (self.line(self.settings.find_ffmpeg()?, &["-encoders"]), std::io::pipe()?);
            // Its version is in the banner, on stderr.
            line.stdout(input.try_clone()?).stderr(input);
            let (_process, mut printed) = (line.spawn()?, Vec::new());
            self.run.step("asking FFmpeg for its encoders", || Ok(output.read_to_end(&mut printed)?))?;
            let printed = String::from_utf8_lossy(&printed);
            let advice = advice(!self.settings.unconfined_ffmpeg, &printed);
            FfmpegBuild::parse(&printed).map_err(|error| error.code.with(error.message + advice))
        };
        self.build.get_or_init(ask).as_ref().map_err(Clone::clone)
    }

    /// A folder that holds the [`TONE_TABLE`] for such footage.
    pub(crate) fn tone_table(&self, colours: Colours) -> Result<PathBuf> {
        let mut tables = self.tone_tables.lock();
        if let Entry::Vacant(entry) = tables.entry(colours) {
            let folder = Scratch::new()?;
            std::fs::write(folder.path().join(TONE_TABLE), colours.table())?;
            entry.insert(folder);
        }
        Ok(tables[&colours].path().to_owned())
    }
}

/// The end to write and the end to read. For frames, a pipe takes over twice the processor's time of a socket.
fn channel() -> Result<(OwnedFd, OwnedFd)> {
    let (writer, reader) = UnixStream::pair()?;
    // The system may allow less, which only costs time.
    let _ = SockRef::from(&writer).set_send_buffer_size(1 << 20);
    let _ = SockRef::from(&reader).set_recv_buffer_size(1 << 20);
    Ok((writer.into(), reader.into()))
}

impl<'a> Line<'a> {
    fn spawn(self) -> Result<motionbox_child::Process> {
        let Self { ffmpeg: Ffmpeg { run, settings, .. }, command, confinement, .. } = self;
        run.spawn(&FFMPEG, command, (!settings.unconfined_ffmpeg).then_some(&confinement))
    }

    /// `code` is what a failure is reported as, and `task` completes "failed while".
    pub fn start(mut self, code: Code, task: impl Into<String>) -> Result<Process<'a>> {
        let Ffmpeg { run, settings, .. } = self.ffmpeg;
        self.confinement.writable.extend(self.command.get_current_dir().map(Into::into));
        let (input, output) = (self.input.take(), self.output.take());
        if output.is_none() {
            self.stdout(Stdio::piped());
        }
        self.stderr(Stdio::piped());
        let mut process = self.spawn()?;
        process.stdin = input.map(Into::into).or(process.stdin.take());
        process.stdout = output.map(Into::into).or(process.stdout.take());
        Ok(Process::new(run, process, !settings.unconfined_ffmpeg, code, task.into()))
    }

    /// Has its standard input take whole frames.
    pub fn take_frames(&mut self) -> Result<()> {
        let (own, theirs) = channel()?;
        self.stdin(theirs);
        self.input = Some(own);
        Ok(())
    }

    /// Adds an output of whole frames, on its standard output.
    pub fn give_frames(&mut self) -> Result<()> {
        let (theirs, own) = channel()?;
        self.args(["-avioflags", "direct", "-f", "rawvideo", "pipe:1"]).stdout(theirs);
        self.output = Some(own);
        Ok(())
    }

    /// For an output that is not in its working folder.
    pub fn allow_writing(&mut self, folder: &std::path::Path) {
        self.confinement.writable.push(folder.into());
    }

    /// Adds an input by descriptor, so that its name never reaches the command line and only its content counts.
    pub fn add_input(&mut self, file: &OpenFile) -> Result<()> {
        self.args(["-protocol_whitelist", "file", "-format_whitelist", FORMATS, "-i", "file:/dev/stdin"]);
        self.stdin(file.rewound()?);
        self.confinement.input = Some(file.rewound()?);
        Ok(())
    }
}

impl Deref for Line<'_> {
    type Target = Command;

    fn deref(&self) -> &Command {
        &self.command
    }
}

impl DerefMut for Line<'_> {
    fn deref_mut(&mut self) -> &mut Command {
        &mut self.command
    }
}
