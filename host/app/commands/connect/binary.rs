//! The command that a client runs. `npx` and its like keep the binary in a cache that may be emptied at any time.

use crate::user_file;
use anyhow::{Context, Result};
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Whether it lies in the cache of npx, pnpm dlx, yarn dlx or bunx.
pub fn is_temporary(binary: &Path) -> bool {
    let is_cache =
        |name: &str| ["_npx", "dlx"].contains(&name) || name.starts_with("dlx-") || name.starts_with("bunx-");
    binary.iter().filter_map(|name| name.to_str()).any(is_cache)
}

/// Where a temporary binary is kept for good.
pub fn kept_path() -> Result<PathBuf> {
    Ok(choose_native_strategy().context("there is no home folder")?.data_dir().join("motionbox-bin/motionbox"))
}

/// Servers that run the copy before go on with it.
pub fn keep(binary: &Path, kept: &Path) -> Result<()> {
    user_file::replace(kept, &std::fs::read(binary)?)?;
    Ok(std::fs::set_permissions(kept, std::fs::Permissions::from_mode(0o755))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_runners_cache_is_temporary() {
        let is = |folder: &str| is_temporary(&Path::new(folder).join("node_modules/motionbox-linux-x64/motionbox"));
        let caches =
            ["/h/.npm/_npx/1a2b", "/h/.cache/pnpm/dlx/1a2b/3c", "/tmp/xfs-1/dlx-77", "/tmp/bunx-501-motionbox@latest"];
        assert_eq!(caches.map(is), [true; 4]);
        assert_eq!(["/usr/local/lib", "/h/my-project", "/h/dlxfilms"].map(is), [false; 3]);
    }
}
