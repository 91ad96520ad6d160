//! The guard: a small shell that waits on a pipe whose other end only its owner holds. However the owner ends, the OS
//! closes that pipe and the guard cleans up. This works alike on Linux and macOS.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// Starts a guard, as the leader of a new process group, that runs `script` with `$1` once its owner has gone.
pub(crate) fn guard(script: &str, argument: &OsStr) -> std::io::Result<Child> {
    shell(script).arg(argument).env_clear().env("PATH", "/usr/bin:/bin").spawn()
}

/// A script that runs when this is dropped or its owner dies, for what no signal reaches.
#[derive(Debug)]
pub struct Cleanup(Child);

impl Cleanup {
    /// The script has this process's environment.
    pub fn new(script: &str, arguments: &[&OsStr]) -> std::io::Result<Self> {
        shell(script).args(arguments).spawn().map(Self)
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        // Waiting closes its pipe.
        let _ = self.0.wait();
    }
}

fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", &format!("trap '' HUP INT TERM; read -r _; {script}"), "motionbox-guard"])
        .current_dir("/")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0);
    command
}
