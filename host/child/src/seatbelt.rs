//! A confinement as a profile of macOS's `sandbox-exec`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// `system.sb` has what the loader and the C library need. Of the rules that fit, the last holds.
const BASE: &str = r#"(version 1)
(deny default)
(import "system.sb")
(allow process-fork process-exec file-map-executable file-read-metadata sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(deny process-info*)
(allow process-info* (target same-sandbox))
(allow signal (target same-sandbox))
(deny syscall-unix (syscall-number SYS_setsid SYS_setpgid))
"#;

const NETWORK: &str = r#"(system-network)
(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))
"#;

/// Paths go in as parameters, so no name can add a rule.
pub(crate) fn command(program: &Path, readable: &[PathBuf], writable: &[PathBuf], has_network: bool) -> Command {
    let (mut command, mut count) = (Command::new(PROGRAM), 0);
    let mut rule = |action: &str, path: &PathBuf| {
        count += 1;
        command.arg("-D").arg([format!("P{count}=").as_ref(), path.as_os_str()].into_iter().collect::<OsString>());
        format!("(allow {action} (subpath (param \"P{count}\")))\n")
    };
    let mut profile = [BASE, if has_network { NETWORK } else { "" }].concat();
    profile.extend(readable.iter().map(|path| rule("file-read*", path)));
    profile.extend(writable.iter().map(|path| rule("file-read* file-write*", path)));
    profile += "(deny file-link)\n(deny file-write-create (vnode-type SYMLINK))\n";
    command.arg("-p").arg(profile).arg(program);
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_a_parameter_and_the_network_a_grant() {
        let words = |has_network| {
            let command =
                command("/bin/sh".as_ref(), &["/usr".into()], &["/a \")) (allow default) ;".into()], has_network);
            command.get_args().map(|word| word.display().to_string()).collect::<Vec<_>>()
        };
        let closed = words(false);
        let [.., path, _, profile, _] = closed.as_slice() else { panic!("{closed:?}") };
        let (name, value) = path.split_once('=').unwrap();
        assert_eq!(value, "/a \")) (allow default) ;");
        assert!(profile.contains(&format!("file-write* (subpath (param \"{name}\"))")));
        assert_eq!(profile.matches('(').count(), profile.matches(')').count());
        assert!(!profile.contains("allow default") && !profile.contains("network"));
        assert!(words(true).concat().contains("(remote ip)"));
    }
}
