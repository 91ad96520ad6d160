//! What WASI gives a call: clocks, randomness, the log and the granted folders. No environment and no sockets.

use crate::Tool;
use crate::call::Call;
use motionbox_files::Folder;
use motionbox_registry::Access;
use wasmtime_wasi::{FsPerms, WasiCtx};

/// With `has_files`, each granted folder is at `/LABEL` and at its own path.
pub(crate) fn context(tool: &Tool, call: &Call, has_files: bool) -> anyhow::Result<WasiCtx> {
    let mut wasi = WasiCtx::builder();
    wasi.stdout(call.log.0.clone()).stderr(call.log.0.clone());
    for (label, path, access) in tool.folders().filter(|_| has_files) {
        Folder::exactly_at(path)?;
        let rights = if access == Access::Write { FsPerms::ReadWrite } else { FsPerms::ReadOnly };
        wasi.preopened_dir(path, format!("/{label}"), rights)?.preopened_dir(path, path.to_string_lossy(), rights)?;
        // The host does not see each change that WASI makes.
        if access == Access::Write {
            call.note_effect();
        }
    }
    Ok(wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false).build())
}
