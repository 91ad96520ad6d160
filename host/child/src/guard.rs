//! The guard: a small shell that waits on a pipe whose other end only its owner holds. However the owner ends, the OS
//! closes that pipe and the guard cleans up. This works alike on Linux and macOS.

use std::ffi::OsStr;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// Starts a guard, as the leader of a new process group, that runs `script` with `$1` once its owner has gone.
pub(crate) fn guard(script: &str, argument: &OsStr) -> std::io::Result<Child> {
    Command::new("/bin/sh")
        .args(["-c", &format!("trap '' HUP INT TERM; read -r _; {script}"), "motionbox-guard"])
        .arg(argument)
        .env_clear()
        .env("PATH", "/usr/bin:/bin")
        .current_dir("/")
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .process_group(0)
        .spawn()
}
