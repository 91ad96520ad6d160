//! Starting a worker that outlives the server.

use motionbox_engine::Settings;
use motionbox_files::{Folder, Lock};
use motionbox_project::Native;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

/// Takes the job's folder, the engine's settings as JSON, and perhaps the path of a copy.
pub const SUBCOMMAND: &str = "export-worker";

/// The worker gets `alive` as its stdin, so the job's lock is never free between the request and the worker's exit.
#[allow(unsafe_code, reason = "only pre_exec can start a session before the program runs")]
pub fn launch(settings: &Settings, job: &Folder, alive: Lock, copy: Option<&Path>) -> io::Result<()> {
    // Once an upgrade has replaced the binary its path is gone, but Linux still has the running one.
    let program = std::env::current_exe().ok().filter(|path| path.exists()).unwrap_or_else(|| "/proc/self/exe".into());
    let mut command = Command::new(program);
    command.arg0("motionbox").arg(SUBCOMMAND).arg(job.path()).arg(serde_json::to_string(settings)?).args(copy);
    let log = std::fs::File::create(job.path().join(motionbox_project::Job::<Native>::LOG))?;
    command.current_dir("/").stdin(alive.into_file()).stdout(Stdio::null()).stderr(log);
    // SAFETY: setsid is async-signal-safe, and the closure touches no memory.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    let mut worker = command.spawn()?;
    std::thread::spawn(move || worker.wait());
    Ok(())
}
