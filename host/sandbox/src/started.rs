//! [`Started`]: a granted program while it runs.

use crate::Tool;
use crate::bindings::motionbox::host::process::Output;
use motionbox_child::{Confinement, Group, Scratch, Tail, Usage, command_line};
use motionbox_model::{Code, Result};
use motionbox_registry::Limits;
use rustix::process::{Resource, Rlimit, setrlimit};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

const KEPT_OUTPUT_BYTES: usize = 1 << 20;
/// How long a child has to clean up.
const GRACE: Duration = Duration::from_secs(1);

/// How often its use of the machine is read.
const WATCH: Duration = Duration::from_millis(100);

/// What a program may touch, and how much it may write to one file.
pub(crate) struct Bounds {
    pub confinement: Confinement,
    pub scratch: Arc<Scratch>,
    pub file_bytes: u64,
}

impl Bounds {
    #[allow(unsafe_code, reason = "only pre_exec can set a limit before the program runs")]
    fn spawn(&self, group: &Group, command: &mut Command) -> std::io::Result<Child> {
        let own = rustix::process::getrlimit(Resource::Fsize).current;
        let most = Some(self.file_bytes.min(own.unwrap_or(i64::MAX.cast_unsigned())));
        // SAFETY: setrlimit is one system call, and the closure touches no shared memory.
        unsafe { command.pre_exec(move || Ok(setrlimit(Resource::Fsize, Rlimit { current: most, maximum: most })?)) };
        command.env("TMPDIR", self.scratch.path());
        self.confinement.apply(|| group.spawn(command))
    }
}

/// Why a program of an operator's tool must end, if it must.
fn excess(used: std::io::Result<Usage>, tool: &Tool) -> Option<String> {
    let Limits { program_memory_bytes: bytes, program_cpu_ms: ms, program_processes: count, .. } = tool.limits;
    let passed = match used {
        _ if tool.is_withdrawn.load(Ordering::SeqCst) => {
            return Some("the operator has removed or changed its tool".into());
        }
        Ok(used) if used.memory_bytes > bytes => format!("{bytes} bytes of memory"),
        Ok(used) if used.cpu.as_millis() > ms.into() => format!("{ms} ms of CPU time"),
        Ok(used) if used.processes > count => format!("{count} processes"),
        Ok(_) => return None,
        Err(error) => return Some(format!("its use of the machine cannot be read: {error}")),
    };
    Some(format!("it passed its limit of {passed}"))
}

fn watch(group: Weak<Group>, tool: Arc<Tool>, ended_for: Arc<OnceLock<String>>) {
    loop {
        std::thread::sleep(WATCH);
        let Some(group) = group.upgrade() else { return };
        let used = group.usage();
        if used.as_ref().is_ok_and(|used| used.processes == 0) {
            return group.kill();
        } else if let Some(cause) = excess(used, &tool) {
            ended_for.get_or_init(|| format!("the program was ended, as {cause}"));
            return group.kill();
        }
    }
}

/// A child, killed with all that it started when this is dropped.
#[derive(Debug)]
pub(crate) struct Started {
    group: Arc<Group>,
    /// Set if the host ended it.
    pub ended_for: Arc<OnceLock<String>>,
    child: Child,
    stdout: Tail,
    stderr: Tail,
    _scratch: Option<Arc<Scratch>>,
}

impl Started {
    pub fn spawn(mut command: Command, bounds: Option<Bounds>, tool: &Arc<Tool>) -> Result<Self> {
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let started = Group::gentle().and_then(|group| {
            let child = match &bounds {
                Some(bounds) => bounds.spawn(&group, &mut command),
                None => group.spawn(&mut command),
            };
            Ok((child?, group))
        });
        let (mut child, group) = started.map_err(|cause| {
            Code::ProgramUnavailable.with(format!("cannot start {}: {cause}", command_line(&command)))
        })?;
        let stdout = Tail::follow(child.stdout.take().expect("stdout is piped"), KEPT_OUTPUT_BYTES);
        let stderr = Tail::follow(child.stderr.take().expect("stderr is piped"), KEPT_OUTPUT_BYTES);
        let (group, ended_for) = (Arc::new(group), Arc::default());
        if !tool.is_built_in {
            let (group, tool, ended_for) = (Arc::downgrade(&group), Arc::clone(tool), Arc::clone(&ended_for));
            std::thread::spawn(move || watch(group, tool, ended_for));
        }
        Ok(Self { group, ended_for, child, stdout, stderr, _scratch: bounds.map(|bounds| bounds.scratch) })
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    pub fn output(&mut self) -> Output {
        let (running, pid) = (self.is_running(), self.pid());
        if !running {
            self.group.kill();
        }
        let text = |tail: &Tail| if running { tail.text() } else { tail.final_text() };
        let (stdout, mut stderr) = (text(&self.stdout), text(&self.stderr));
        stderr.extend(self.ended_for.get().map(|cause| format!("\nmotionbox: {cause}\n")));
        let exit_code = self.child.try_wait().ok().flatten().and_then(|status| status.code());
        Output { pid, running, exit_code, stdout, stderr, cut: self.stdout.is_cut() || self.stderr.is_cut() }
    }

    pub fn end(&mut self) {
        let start = Instant::now();
        self.group.terminate();
        while self.is_running() && start.elapsed() < GRACE {
            std::thread::sleep(Duration::from_millis(2));
        }
        self.group.kill();
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        self.end();
    }
}
