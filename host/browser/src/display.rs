//! [`Display`]: a private X server whose screen is a file that this process maps.

#![allow(unsafe_code, reason = "another process writes the mapped screen")]

use crate::settings::XVFB;
use crate::stamp::STAMP_ROWS;
use memmap2::{MmapOptions, MmapRaw};
use motionbox_child::{Process, Run, Tail, command_line};
use motionbox_model::{Code, Result};
use motionbox_picture::{Layout, Pixels};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{Ordering, fence};

#[derive(Debug)]
pub(crate) struct Display {
    pub name: String,
    pub authority: PathBuf,
    pub screen: (u32, u32),
    pub film: (usize, usize),
    memory: MmapRaw,
    first_pixel: usize,
    stride: usize,
    _server: Process,
}

impl Display {
    pub fn start(run: &Run, xvfb: &Path, folder: &Path, (width, height): (u32, u32)) -> Result<Self> {
        // Chromium makes a window that would fill the screen one pixel smaller, and has a least window size.
        let screen = ((width + 1).max(640), (height + STAMP_ROWS + 1).max(480));
        // Far from the low numbers of real displays. With no socket file, a killed server leaves nothing behind.
        let name = format!(":{}", 100_000 + uuid::Uuid::new_v4().as_fields().0 % 900_000_000);
        let authority = folder.join("Xauthority");
        let any_host_and_display = b"\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x10";
        std::fs::write(&authority, [&any_host_and_display[..], uuid::Uuid::new_v4().as_bytes()].concat())?;

        let mut command = Command::new(xvfb);
        command.args([&name, "-displayfd", "1", "-nocursor", "-nolisten", "tcp", "-nolisten", "unix", "-s", "0"]);
        command.args(["-extension", "GLX", "-screen", "0", &format!("{}x{}x24", screen.0, screen.1)]);
        command.arg("-auth").arg(&authority).arg("-fbdir").arg(folder);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let line = command_line(&command);
        let mut server = run.spawn(&XVFB, command, None)?;
        let log = Tail::follow(server.stderr.take().expect("stderr is piped"), 2000);
        let mut ready = BufReader::new(server.stdout.take().expect("stdout is piped"));
        if run.step("starting Xvfb", || Ok(ready.read_line(&mut String::new())?))? == 0 {
            let log = log.final_text();
            return Err(Code::BrowserUnavailable.with(format!("Xvfb exited: {}\nThe command was: {line}", log.trim())));
        }

        // The file is an XWD dump: a big-endian header, a colour map, then the pixels.
        let file = motionbox_files::OpenFile::at(&folder.join("Xvfb_screen0"))?;
        let header = file.read_range(0, 100)?;
        let fields: Vec<usize> = header.as_chunks().0.iter().map(|field| u32::from_be_bytes(*field) as usize).collect();
        let memory = MmapOptions::new().map_raw_read_only(&file.rewound()?)?;
        let is_bgra = fields.len() == 25 && fields[7] == 0 && fields[11] == 32 && fields[12] >= screen.0 as usize * 4;
        let layout = is_bgra.then(|| (fields[0] + fields[19] * 12, fields[12]));
        let Some((first_pixel, stride)) =
            layout.filter(|(first, stride)| first + stride * screen.1 as usize <= memory.len())
        else {
            return Err(Code::BrowserUnavailable.with("Xvfb's screen is not 32-bit BGRA of the size asked for"));
        };
        let film = (width as usize, height as usize);
        Ok(Self { name, authority, screen, film, memory, first_pixel, stride, _server: server })
    }

    /// The colour of the stamp's last row. The server copies from the top down, so this row changes last.
    pub fn stamp(&self) -> u32 {
        let offset = self.first_pixel + (self.film.1 + STAMP_ROWS as usize - 1) * self.stride + 4;
        // SAFETY: the stamp lies inside the screen, which `start` checked to lie inside the mapping.
        let pixel = unsafe { self.memory.as_ptr().add(offset).cast::<[u8; 4]>().read_volatile() };
        fence(Ordering::Acquire);
        u32::from_le_bytes(pixel) & 0xff_ffff
    }

    /// The film's part of the screen. It stands still from the stamp's arrival until the next frame is asked for.
    pub fn pixels(&self) -> Pixels<'_> {
        let (width, height) = self.film;
        // SAFETY: these rows lie inside the mapping, as `start` checked. They are only read, as plain bytes.
        let bytes =
            unsafe { std::slice::from_raw_parts(self.memory.as_ptr().add(self.first_pixel), self.stride * height) };
        Pixels { bytes, layout: Layout::Bgra, stride: self.stride, width, height }
    }
}
