//! [`Scratch`]: a temporary folder that goes with its owner.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Child;
use tempfile::TempDir;

/// A private temporary folder, removed when it is dropped or its owner dies.
#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    guard: Child,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        Self::within(&std::env::temp_dir())
    }

    pub fn within(parent: &Path) -> io::Result<Self> {
        let private = std::fs::Permissions::from_mode(0o700);
        let folder = tempfile::Builder::new().prefix("motionbox-").permissions(private).tempdir_in(parent)?;
        // The pause lets the owner's other children die, so that none writes here afterwards.
        let guard = crate::guard::guard(r#"sleep 1; rm -rf -- "$1""#, folder.path().as_os_str())?;
        Ok(Self { folder, guard })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // If a dying child got in the way, the guard stays to try again.
        if std::fs::remove_dir_all(self.path()).is_ok() {
            let _ = self.guard.kill();
        }
        let _ = self.guard.wait();
    }
}
