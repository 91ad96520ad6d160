//! Starting a worker that outlives the server.

use crate::backend::Backend;
use motionbox_engine::Settings;
use motionbox_files::{Folder, Lock};
use motionbox_project::{Native, Store};
use serde::{Deserialize, Serialize};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Takes the job's folder, a [`Launching`] as JSON, and perhaps the path of a copy.
pub const SUBCOMMAND: &str = "export-worker";

/// What the operator has set for a server's workers.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Launching {
    pub settings: Settings,
    pub backend: Backend,
}

impl Launching {
    /// Gives a worker to each job that was waiting its turn when its own went, as in a restart of the machine.
    /// `allowed` gives the place of a copy, if this server may write there.
    pub fn resume(
        &self,
        store: &Store<Native>,
        allowed: impl Fn(&Path) -> Option<PathBuf>,
    ) -> motionbox_model::Result<()> {
        // All are alive again before any looks at those before it.
        let adopted: Vec<_> = store.queue()?.into_iter().filter_map(|job| Some((job.adopt().ok()??, job))).collect();
        for (alive, job) in adopted {
            let copy = job.record.order.output_path.as_ref().and_then(|path| allowed(path.as_ref()));
            self.launch(&job.dir, alive, copy.as_deref())?;
        }
        Ok(())
    }

    /// The worker gets `alive` as its stdin, so the job's lock is never free between the request and the worker's exit.
    #[allow(unsafe_code, reason = "only pre_exec can start a session before the program runs")]
    pub fn launch(&self, job: &Folder, alive: Lock, copy: Option<&Path>) -> io::Result<()> {
        // Once an upgrade has replaced the binary its path is gone, but Linux still has the running one.
        let program =
            std::env::current_exe().ok().filter(|path| path.exists()).unwrap_or_else(|| "/proc/self/exe".into());
        let mut command = Command::new(program);
        command.arg0("motionbox").arg(SUBCOMMAND).arg(job.path()).arg(serde_json::to_string(self)?).args(copy);
        let log = std::fs::File::create(job.path().join(motionbox_project::Job::<Native>::LOG))?;
        command.current_dir("/").stdin(alive.into_file()).stdout(Stdio::null()).stderr(log);
        // SAFETY: setsid is async-signal-safe, and the closure touches no memory.
        unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
        let mut worker = command.spawn()?;
        std::thread::spawn(move || worker.wait());
        Ok(())
    }
}
