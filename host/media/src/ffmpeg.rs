//! [`Ffmpeg`]: the FFmpeg and FFprobe of one run, and the one way that a user's file is given to them.

use crate::capabilities::FfmpegBuild;
use crate::process::{Process, advice};
use crate::settings::{FFMPEG, Settings};
use crate::tone_map::Colours;
use motionbox_child::{Confinement, Run, Scratch};
use motionbox_files::OpenFile;
use motionbox_model::{Code, Result};
use parking_lot::Mutex;
use std::collections::hash_map::{Entry, HashMap};
use std::io::Read;
use std::ops::{Deref, DerefMut};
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
}

impl Ffmpeg {
    pub fn new(run: &Run, settings: &Settings) -> Self {
        Self { run: run.clone(), settings: settings.clone(), build: OnceLock::new(), tone_tables: Mutex::default() }
    }

    fn line(&self, program: PathBuf, options: &[&str]) -> Line<'_> {
        let mut line =
            Line { ffmpeg: self, confinement: Confinement::sealed(&program), command: Command::new(program) };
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

impl<'a> Line<'a> {
    fn spawn(self) -> Result<motionbox_child::Process> {
        let Self { ffmpeg: Ffmpeg { run, settings, .. }, command, confinement } = self;
        run.spawn(&FFMPEG, command, (!settings.unconfined_ffmpeg).then_some(&confinement))
    }

    /// `code` is what a failure is reported as, and `task` completes "failed while".
    pub fn start(mut self, code: Code, task: impl Into<String>) -> Result<Process<'a>> {
        let Ffmpeg { run, settings, .. } = self.ffmpeg;
        self.confinement.writable.extend(self.command.get_current_dir().map(Into::into));
        self.stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(Process::new(run, self.spawn()?, !settings.unconfined_ffmpeg, code, task.into()))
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
