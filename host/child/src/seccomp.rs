//! What Landlock leaves open to a tool's program: sockets of every kind, and leaving its process group.

use libc::{AF_INET, AF_INET6, AF_NETLINK, EACCES, SOCK_DGRAM};
use seccompiler::SeccompCmpOp::{MaskedEq, Ne};
use seccompiler::{BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

/// With this bit, x86-64 takes the same calls by its 32-bit numbers.
const X32: i64 = 0x4000_0000;

type Built<T> = Result<T, seccompiler::BackendError>;

/// Has each call fail with `errno` if one of its rules fits, or it has none.
fn filter(errno: i32, calls: &[(i64, Vec<SeccompRule>)]) -> Built<BpfProgram> {
    let calls = calls.iter().flat_map(|(number, rules)| [(*number, rules.clone()), (number | X32, rules.clone())]);
    let action = SeccompAction::Errno(errno.cast_unsigned());
    SeccompFilter::new(calls.collect(), SeccompAction::Allow, action, std::env::consts::ARCH.try_into()?)?.try_into()
}

fn filters(has_network: bool) -> Built<[BpfProgram; 2]> {
    let is = |index, test, value: i32| SeccompCondition::new(index, SeccompCmpArgLen::Dword, test, value as u64);
    // A Unix socket leads to an SSH agent or to Docker, and one for datagrams can be sent anywhere.
    let foreign: Built<_> = [AF_INET, AF_INET6, AF_NETLINK].into_iter().map(|family| is(0, Ne, family)).collect();
    let sockets = if has_network { vec![SeccompRule::new(foreign?)?] } else { Vec::new() };
    // SOCK_RAW, which gives datagrams too, differs from SOCK_DGRAM only in the last bit.
    let datagrams = vec![SeccompRule::new(vec![is(1, MaskedEq(0xe), SOCK_DGRAM)?])?];
    let closed = [libc::SYS_io_uring_setup, libc::SYS_keyctl, libc::SYS_request_key].map(|call| (call, Vec::new()));
    Ok([
        filter(EACCES, &[&[(libc::SYS_socket, sockets), (libc::SYS_socketpair, datagrams)], &closed[..]].concat())?,
        // These seem to succeed, so a program that detaches a child goes on, and the child ends with it.
        filter(0, &[(libc::SYS_setsid, Vec::new()), (libc::SYS_setpgid, Vec::new())])?,
    ])
}

#[allow(unsafe_code, reason = "only pre_exec runs after the child has joined its group, and before the program")]
pub(crate) fn command(program: &Path, has_network: bool) -> io::Result<Command> {
    let (mut command, filters) = (Command::new(program), filters(has_network).map_err(io::Error::other)?);
    let apply = move || filters.iter().try_for_each(|own| seccompiler::apply_filter(own));
    // SAFETY: applying a filter is two system calls, and allocates nothing.
    unsafe { command.pre_exec(move || apply().map_err(|_| io::Error::last_os_error())) };
    Ok(command)
}
