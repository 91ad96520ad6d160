//! [`Group`]: processes that end together.

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process_group};
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::{Arc, Weak};

/// A process group. Its members, and all that they start, are killed when it is dropped or its owner dies.
#[derive(Debug)]
pub struct Group {
    /// Not reaped before the drop, so the group's id cannot pass to a stranger.
    guard: Child,
    /// The groups that end with this one. None once it has been killed.
    inner: Mutex<Option<Vec<Weak<Self>>>>,
}

impl Group {
    pub fn new() -> io::Result<Self> {
        Ok(Self { guard: crate::guard::guard("kill -s KILL 0", "".as_ref())?, inner: Mutex::new(Some(Vec::new())) })
    }

    /// A group whose members get a second to clean up if its owner dies.
    pub fn gentle() -> io::Result<Self> {
        Ok(Self {
            guard: crate::guard::guard("kill -s TERM 0; sleep 1; kill -s KILL 0", "".as_ref())?,
            inner: Mutex::new(Some(Vec::new())),
        })
    }

    /// A group that is killed with this one, and can also end alone.
    pub fn subgroup(&self) -> io::Result<Arc<Self>> {
        let mut inner = self.inner.lock();
        let (groups, new) = (inner.as_mut().ok_or(io::ErrorKind::Interrupted)?, Arc::new(Self::new()?));
        groups.retain(|group| group.strong_count() > 0);
        groups.push(Arc::downgrade(&new));
        Ok(new)
    }

    pub fn usage(&self) -> io::Result<crate::Usage> {
        crate::Usage::of_group(self.guard.id())
    }

    /// Asks the members to end.
    pub fn terminate(&self) {
        let _ = kill_process_group(Pid::from_child(&self.guard), Signal::TERM);
    }

    /// Starts a member. The caller reaps it. Fails once the group has been killed.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let inner = self.inner.lock();
        if inner.is_none() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        command.process_group(self.guard.id().cast_signed()).spawn()
    }

    pub fn kill(&self) {
        let inner = self.inner.lock().take();
        inner.iter().flatten().filter_map(Weak::upgrade).for_each(|group| group.kill());
        let _ = kill_process_group(Pid::from_child(&self.guard), Signal::KILL);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
        let _ = self.guard.wait();
    }
}

/// A command as a person would type it in a shell, for error messages.
pub fn command_line(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let quote = |word: &std::ffi::OsStr| {
        let word = word.to_string_lossy();
        let plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_=/.,:+".contains(c));
        if plain { word.into_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    words.map(quote).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Read;
    use std::process::Stdio;

    #[test]
    fn grandchildren_end_when_the_owner_goes() {
        let mut group = Group::new().unwrap();
        let mut shell = Command::new("/bin/sh");
        let mut child = group.spawn(shell.args(["-c", "sleep 600 & echo up; wait"]).stdout(Stdio::piped())).unwrap();
        let mut output = child.stdout.take().unwrap();
        output.read_exact(&mut [0; 3]).unwrap();
        // All that a killed owner does is close this pipe.
        drop(group.guard.stdin.take());
        assert_eq!(output.read(&mut [0]).unwrap(), 0, "the sleeper held the pipe open");
        assert!(!child.wait().unwrap().success());
    }

    #[test]
    fn a_subgroup_ends_alone_or_with_its_group() {
        let group = Group::new().unwrap();
        let [first, second] = [(); 2].map(|()| group.subgroup().unwrap());
        let mut sleepers = [&*first, &*second, &group].map(|own| own.spawn(Command::new("sleep").arg("600")).unwrap());
        first.kill();
        assert!(!sleepers[0].wait().unwrap().success());
        assert!(sleepers[1..].iter_mut().all(|sleeper| sleeper.try_wait().unwrap().is_none()));
        group.kill();
        assert!(sleepers[1..].iter_mut().all(|sleeper| !sleeper.wait().unwrap().success()));
        assert!(group.subgroup().is_err());
    }

    #[test]
    fn a_killed_group_takes_no_new_member() {
        let group = Group::new().unwrap();
        assert!(group.spawn(&mut Command::new("true")).unwrap().wait().unwrap().success());
        group.kill();
        assert!(group.spawn(&mut Command::new("true")).is_err());
    }
}
