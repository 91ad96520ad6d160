//! [`Browser`]: a Chromium of our own, with a new profile and no network.

use crate::devtools::Devtools;
use crate::display::Display;
use crate::run::Process;
use crate::{Code, Error, Program, Result, Run};
use command_fds::{CommandFdExt, FdMapping};
use motionbox_child::{Tail, command_line};
use std::ffi::OsString;
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Duration;

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    // Every request is answered or refused over the pipe. These close the routes that interception does not see.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    // The film's origin is HTTPS, and with an open network it may name HTTP URLs.
    "--allow-running-insecure-content",
    // Nothing but the film runs.
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-hang-monitor",
    // A prompt would be drawn over the film, and wait for ever.
    "--deny-permission-prompts",
    "--disable-dev-shm-usage",
    "--disable-features=AutoupgradeMixedContent,Translate,MediaRouter,OptimizationHints,PaintHolding,SpareRendererForSitePerProcess,InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "--password-store=basic",
    "--use-mock-keychain",
    "--mute-audio",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // The same pixels on every machine, and each frame whole when it is drawn.
    "--disable-gpu",
    "--enable-unsafe-swiftshader",
    "--enable-unsafe-webgpu",
    "--enable-features=CanvasDrawElement",
    "--force-color-profile=srgb",
    "--force-device-scale-factor=1",
    "--font-render-hinting=none",
    "--disable-lcd-text",
    "--hide-scrollbars",
    "--run-all-compositor-stages-before-draw",
    "--disable-new-content-rendering-timeout",
    "--disable-checker-imaging",
    "--disable-threaded-animation",
    "--disable-partial-raster",
];

/// A page could otherwise save files in the user's Downloads, and start their mail program with a `mailto:` URL.
const PREFERENCES: &str = r#"{
  "download_restrictions": 3,
  "policy": { "url_blocklist": ["*"], "url_allowlist": ["https://*", "http://*", "about:*", "blob:*", "data:*"] }
}"#;

#[derive(Debug)]
pub(crate) struct Browser {
    pub devtools: Devtools,
    /// Whether it has ever answered a screenshot.
    pub has_shot: bool,
    process: Process,
    log: Tail,
    command_line: String,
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
    /// Starts a window that fills `display`, or a headless browser without one. All its files go in `folder`.
    pub fn start(run: &Run, folder: &Path, display: Option<&Display>) -> Result<Self> {
        let mut command = run.command(Program::Chromium)?;
        let mut profile = OsString::from("--user-data-dir=");
        profile.push(folder.join("profile"));
        std::fs::create_dir_all(folder.join("profile/Default"))?;
        std::fs::write(folder.join("profile/Default/Preferences"), PREFERENCES)?;
        command.args(FLAGS).arg(profile);
        command.env("XDG_CONFIG_HOME", folder).env("TMPDIR", folder).env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        // Chromium refuses to start its own sandbox as root.
        if rustix::process::geteuid().is_root() {
            command.arg("--no-sandbox");
        }
        match display {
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
        let mut process = run.spawn(Program::Chromium, command, None)?;
        let log = Tail::follow(process.stderr.take().expect("stderr is piped"), 1500);
        Ok(Self { devtools: Devtools::new(to_browser, from_browser), has_shot: false, process, log, command_line })
    }

    pub fn kill_after(&self, wait: Duration) -> Deadline {
        let (pid, (armed, called_off)) = (rustix::process::Pid::from_child(&self.process), mpsc::channel());
        let killer = std::thread::spawn(move || {
            called_off.recv_timeout(wait) == Err(RecvTimeoutError::Timeout)
                && rustix::process::kill_process(pid, rustix::process::Signal::KILL).is_ok()
        });
        Deadline { armed, killer }
    }

    pub fn has_exited(&mut self) -> bool {
        !matches!(self.process.try_wait(), Ok(None))
    }

    /// The error for a browser that stopped answering.
    pub fn lost(&self) -> Error {
        let log = self.log.final_text();
        if self.devtools.session.is_some() {
            return Code::RenderFailed
                .with(format!("Chromium exited during the render, perhaps for lack of memory: {}", log.trim()));
        }
        Code::BrowserUnavailable.with(format!(
            "Chromium exited as it started: {}\nIf motionbox runs inside an agent's sandbox, approve running it outside, or let the MCP server export. `motionbox doctor` checks the set-up.\nThe command was: {}",
            log.trim(),
            self.command_line
        ))
    }
}
