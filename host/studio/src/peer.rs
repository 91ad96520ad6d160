//! Who is at the other end of a loopback connection.

use std::net::SocketAddr;
use std::process::{Command, Stdio};

/// Whether the system lists the client's socket under this user. If it cannot tell, the answer is no.
pub(crate) fn is_same_user(client: SocketAddr, own_port: u16) -> bool {
    let user = rustix::process::geteuid().as_raw().to_string();
    let ask = if cfg!(target_os = "linux") { by_kernel_table } else { by_lsof };
    ask(client, own_port, &user)
}

fn by_kernel_table(client: SocketAddr, own_port: u16, user: &str) -> bool {
    // 127.0.0.1 as both tables write it, with a port.
    let ends = [client.port(), own_port].map(|port| format!("0100007F:{port:04X}"));
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(|path| std::fs::read_to_string(path).unwrap_or_default());
    let is_own = |row: &str| match row.split_whitespace().collect::<Vec<_>>()[..] {
        [_, local, remote, "01", _, _, _, owner, ..] => {
            local.ends_with(&ends[0]) && remote.ends_with(&ends[1]) && owner == user
        }
        _ => false,
    };
    client.ip() == std::net::Ipv4Addr::LOCALHOST && tables.iter().flat_map(|table| table.lines()).any(is_own)
}

fn by_lsof(client: SocketAddr, own_port: u16, user: &str) -> bool {
    let wanted = format!("n{client}->127.0.0.1:{own_port}");
    lsof(&["-a", "-u", user, &format!("-iTCP:{}", client.port()), "-Fn"]).lines().any(|line| line == wanted)
}

/// What it prints. Every Mac has it, though not on the `PATH` of a program that the Dock started.
pub(crate) fn lsof(arguments: &[&str]) -> String {
    let program = if cfg!(target_os = "macos") { "/usr/sbin/lsof" } else { "lsof" };
    let output = Command::new(program).args(["-nPw"]).args(arguments).stdin(Stdio::null()).output();
    output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::net::{TcpListener, TcpStream};

    #[test]
    fn both_ways_know_this_users_connection_and_no_other() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let own = listener.local_addr().unwrap();
        let (_client, (_server, client)) = (TcpStream::connect(own).unwrap(), listener.accept().unwrap());
        let user = rustix::process::geteuid().as_raw();
        for ask in [by_kernel_table, by_lsof] {
            assert!(ask(client, own.port(), &user.to_string()));
            assert!(!ask(client, own.port(), &(user + 1).to_string()));
            assert!(!ask(client, client.port(), &user.to_string()));
        }
    }
}
