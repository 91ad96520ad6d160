//! Who is at the other end of a loopback connection.

use std::net::SocketAddr;

/// Whether the kernel lists the client's socket under another user. Only Linux can tell.
pub(crate) fn is_another_user(client: SocketAddr, own_port: &str) -> bool {
    let (Ok(own_port), user) = (own_port.parse::<u16>(), rustix::process::geteuid().as_raw().to_string()) else {
        return true;
    };
    let ports = [client.port(), own_port].map(|port| format!(":{port:04X}"));
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(|path| std::fs::read_to_string(path).unwrap_or_default());
    tables.iter().flat_map(|table| table.lines()).any(|row| match row.split_whitespace().collect::<Vec<_>>()[..] {
        [_, local, remote, "01", _, _, _, owner, ..] => {
            local.ends_with(&ports[0]) && remote.ends_with(&ports[1]) && owner != user
        }
        _ => false,
    })
}
