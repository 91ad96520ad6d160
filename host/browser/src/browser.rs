//! [`Browser`]: a Chromium of our own, with a new profile.

use crate::devtools::Devtools;
use crate::display::Display;
use crate::flags::{FILM_FLAGS, FLAGS, PREFERENCES};
use crate::graphics::Graphics;
use crate::protocol::{Attached, RequestPaused, Targets};
use crate::server::{Request, Server};
use crate::settings::{CHROMIUM, is_snap};
use base64::prelude::{BASE64_STANDARD, Engine};
use command_fds::{CommandFdExt, FdMapping};
use motionbox_child::{Process, Run, Scratch, Tail, command_line};
use motionbox_model::{Code, Error, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

/// Chromium makes a socket under its `TMPDIR`, and aborts if that path is over 107 bytes. It adds up to 55.
const MAX_TMPDIR_BYTES: usize = 48;
const CLEANING_WAIT: Duration = Duration::from_secs(10);

/// What a person who runs as root should know.
pub fn sandbox_warning() -> Option<&'static str> {
    rustix::process::geteuid().is_root().then_some(
        "As root, Chromium runs without its sandbox, so a hostile film could take over this machine. Run motionbox as another user.",
    )
}

#[derive(Debug)]
pub(crate) struct Browser {
    pub devtools: Devtools,
    /// Whether it has ever answered a screenshot.
    pub has_shot: bool,
    /// The origin of a page that is no longer wanted, and is still in its tab.
    pub left_origin: Option<String>,
    process: Process,
    log: Tail,
    program: PathBuf,
    command_line: String,
    /// Holds a short link to its folder, where that has a long path.
    _link: Option<Scratch>,
    pub display: Option<Display>,
    pub graphics: Graphics,
    _home: Scratch,
}

/// Kills a browser unless it is called off in time.
pub(crate) struct Deadline {
    armed: mpsc::Sender<()>,
    killer: JoinHandle<bool>,
}

impl Deadline {
    /// Calls it off, and says whether that came too late.
    pub fn has_killed(self) -> bool {
        drop(self.armed);
        self.killer.join().expect("it only waits and signals")
    }
}

impl Browser {
    /// Starts a window that fills `display`, or a headless browser without one. It has no network, and all its files go
    /// in `home`.
    pub fn start(
        run: &Run,
        program: &Path,
        home: Scratch,
        display: Option<Display>,
        graphics: Graphics,
    ) -> Result<Self> {
        Self::start_with(FILM_FLAGS, run, program, home, display, graphics)
    }

    /// A headless browser that has the network.
    pub fn start_online(run: &Run, program: &Path) -> Result<Self> {
        Self::start_with(&[], run, program, Scratch::new()?, None, Graphics::Software)
    }

    fn start_with(
        flags: &[&str],
        run: &Run,
        program: &Path,
        home: Scratch,
        display: Option<Display>,
        graphics: Graphics,
    ) -> Result<Self> {
        let (mut command, folder) = (Command::new(program), home.path());
        let mut profile = OsString::from("--user-data-dir=");
        profile.push(folder.join("profile"));
        std::fs::create_dir_all(folder.join("profile/Default"))?;
        std::fs::write(folder.join("profile/Default/Preferences"), PREFERENCES)?;
        // Mesa would otherwise ask Xvfb for a device, and it has none.
        command.args(FLAGS).args(flags).args(graphics.flags()).arg(profile).env("EGL_PLATFORM", "surfaceless");
        let (temporary, _link) = short_path(folder)?;
        command.env("TMPDIR", &temporary).env("MAC_CHROMIUM_TMPDIR", &temporary);
        command.env("XDG_CONFIG_HOME", folder).env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        // Chromium refuses to start its own sandbox as root.
        if sandbox_warning().is_some() {
            command.arg("--no-sandbox");
        }
        match &display {
            Some(Display { name, authority, screen: (width, height), .. }) => {
                command.env("DISPLAY", name).env("XAUTHORITY", authority);
                command.args(["--ozone-platform=x11", "--kiosk", "--test-type", "--window-position=0,0"]);
                command.arg(format!("--window-size={width},{height}"))
            }
            None => command.arg("--headless"),
        };
        let ((commands, to_browser), (from_browser, replies)) = (std::io::pipe()?, std::io::pipe()?);
        let pipes =
            [(commands.into(), 3), (replies.into(), 4)].map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
        command.fd_mappings(pipes.into()).expect("the two descriptors differ");
        command.arg("about:blank").stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let command_line = command_line(&command);
        let mut process = run.spawn(&CHROMIUM, command, None)?;
        let log = Tail::follow(process.stderr.take().expect("stderr is piped"), 64 << 10);
        let (devtools, program) = (Devtools::new(to_browser, from_browser), program.to_owned());
        Ok(Self {
            devtools,
            has_shot: false,
            left_origin: None,
            process,
            log,
            program,
            command_line,
            _link,
            display,
            graphics,
            _home: home,
        })
    }

    /// Sends a command and waits for its reply. Until then `server` answers the page's requests; without one, no film is loaded.
    pub fn call<T: DeserializeOwned>(
        &mut self,
        method: &str,
        params: Value,
        mut server: Option<&mut dyn Server>,
    ) -> Result<T> {
        let id = self.devtools.send(method, params).map_err(|_| self.lost())?;
        loop {
            let message = self.devtools.receive().map_err(|_| self.lost())?;
            match (message.method.as_str(), &mut server) {
                _ if message.id == Some(id) => return message.content(method),
                // Of a tab that has been left.
                _ if message.session_id != self.devtools.session => {}
                (event @ "Fetch.requestPaused", Some(server)) => self.serve(message.content(event)?, *server)?,
                ("Inspector.targetCrashed" | "Inspector.detached", Some(_)) => {
                    return Err(Code::RenderFailed.with("the film's page crashed, perhaps for lack of memory"));
                }
                _ => {}
            }
        }
    }

    fn serve(
        &mut self,
        RequestPaused { request_id, request, resource_type: kind }: RequestPaused,
        server: &mut dyn Server,
    ) -> Result<()> {
        let body = request.post_data_entries.into_iter().map(|entry| entry.bytes.0).collect::<Vec<_>>().concat();
        let reply = server.answer(&Request { url: request.url, method: request.method, kind, body })?;
        let common = [("Cache-Control", "max-age=86400"), ("Access-Control-Allow-Origin", "*")];
        let headers = common.into_iter().chain([(reply.header.0, reply.header.1.as_str())]);
        let headers: Vec<_> = headers.map(|(name, value)| json!({ "name": name, "value": value })).collect();
        let mut params = json!({ "requestId": request_id, "responseCode": reply.status, "responseHeaders": headers });
        params["body"] = BASE64_STANDARD.encode(reply.body).into();
        self.devtools.send("Fetch.fulfillRequest", params).map(drop).map_err(|_| self.lost())
    }

    fn tabs(&mut self) -> Result<Vec<String>> {
        let Targets { target_infos } = self.call("Target.getTargets", json!({}), None)?;
        Ok(target_infos.into_iter().filter(|one| one.r#type == "page").map(|tab| tab.target_id).collect())
    }

    /// Waits for its tab, to which later commands then go.
    pub fn attach(&mut self) -> Result<()> {
        let target = loop {
            match self.tabs()?.pop() {
                Some(target) => break target,
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        };
        let attached: Attached =
            self.call("Target.attachToTarget", json!({ "targetId": target, "flatten": true }), None)?;
        self.devtools.session = attached.session_id;
        Ok(())
    }

    /// Gives it an empty tab in place of one that was left. With that go its process and all that its origin stored.
    pub fn clean(mut self) -> Option<Self> {
        let Some(origin) = self.left_origin.take() else { return (!self.has_exited()).then_some(self) };
        let deadline = self.kill_after(CLEANING_WAIT);
        let mut clean = || {
            self.call::<Value>("Storage.clearDataForOrigin", json!({ "origin": origin, "storageTypes": "all" }), None)?;
            self.devtools.session = None;
            let old = self.tabs()?;
            self.call::<Value>("Target.createTarget", json!({ "url": "about:blank" }), None)?;
            for target in &old {
                self.call::<Value>("Target.closeTarget", json!({ "targetId": target }), None)?;
            }
            while self.tabs()?.len() > 1 {
                std::thread::sleep(Duration::from_millis(2));
            }
            Ok::<_, Error>(())
        };
        (clean().is_ok() & !deadline.has_killed()).then_some(self)
    }

    pub fn kill_after(&self, wait: Duration) -> Deadline {
        let (group, (armed, called_off)) = (self.process.group.clone(), mpsc::channel());
        let killer = std::thread::spawn(move || {
            let is_late = called_off.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            group.filter(|_| is_late).inspect(|group| group.kill()).is_some()
        });
        Deadline { armed, killer }
    }

    pub fn has_exited(&mut self) -> bool {
        !matches!(self.process.try_wait(), Ok(None))
    }

    /// The error for a browser that stopped answering.
    pub fn lost(&self) -> Error {
        let whole = self.log.final_text();
        tracing::warn!("Chromium exited, having printed: {whole}");
        // A crash's cause comes before its stack trace.
        let fatal = whole.lines().find(|line| line.contains(":FATAL:"));
        let log = fatal.unwrap_or(&whole[whole.floor_char_boundary(whole.len().saturating_sub(1500))..]).trim();
        if self.devtools.session.is_some() {
            return Code::RenderFailed
                .with(format!("Chromium exited during the render, perhaps for lack of memory: {log}"));
        }
        let advice = if is_snap(&self.program) {
            format!("It is a snap, which cannot reach motionbox's files. {}", CHROMIUM.remedy())
        } else if whole.contains("No usable sandbox") {
            namespace_advice(&self.program)
        } else {
            "If motionbox runs inside an agent's sandbox, approve running it outside, or let the MCP server export. `motionbox doctor` checks the set-up.".to_owned()
        };
        Code::BrowserUnavailable
            .with(format!("Chromium exited as it started: {log}\n{advice}\nThe command was: {}", self.command_line))
    }
}

/// Ubuntu, from 23.10, lets a program make user namespaces only if an AppArmor profile says so.
fn namespace_advice(program: &Path) -> String {
    format!(
        "Its sandbox needs user namespaces, which this system denies it. On Ubuntu, install Google Chrome's .deb, which has that right. Or save this as /etc/apparmor.d/motionbox, and run `sudo service apparmor reload`:\n  abi <abi/4.0>,\n  profile motionbox-browser \"{}\" flags=(unconfined) {{ userns, }}",
        program.canonicalize().as_deref().unwrap_or(program).display()
    )
}

/// A path to `folder` that is short enough for Chromium, and the scratch folder that holds it if it is a link.
fn short_path(folder: &Path) -> Result<(PathBuf, Option<Scratch>)> {
    if folder.as_os_str().len() <= MAX_TMPDIR_BYTES {
        return Ok((folder.to_owned(), None));
    }
    let holder = Scratch::within("/tmp".as_ref()).map_err(|error| {
        Code::IoFailed
            .with(format!("TMPDIR is too long for Chromium, and /tmp cannot stand in: {error}. Set a shorter one."))
    })?;
    let link = holder.path().join("tmp");
    std::os::unix::fs::symlink(folder, &link)?;
    Ok((link, Some(holder)))
}
