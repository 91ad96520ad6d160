//! [`Client`]: where each coding agent keeps its settings and skills, and the entry that it needs.

use super::settings_file::{set_in_json, set_in_toml};
use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use std::path::PathBuf;

/// What the server needs in order to reach npm and a catalogue. Only their names are written, since a proxy's URL may
/// hold a password.
const FORWARDED: [&str; 15] = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "ALL_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "all_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "NPM_CONFIG_REGISTRY",
    "npm_config_registry",
    "NPM_TOKEN",
    "XDG_CACHE_HOME",
];

/// With which `om_studio_start` opens a browser.
const DESKTOP: [&str; 5] = ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Client {
    /// Claude Code
    #[value(alias = "claude-code")]
    Claude,
    Codex,
    Opencode,
    Cursor,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Scope {
    User,
    Project,
}

/// How a client starts the server.
#[derive(Debug)]
pub struct Launch {
    pub command: String,
    pub args: Vec<String>,
    /// The longest that the registry lets a call take.
    pub call_ms: u64,
}

impl Scope {
    fn folder(self) -> Result<PathBuf> {
        match self {
            Self::User => std::env::home_dir().context("there is no home folder; pass --scope project"),
            Self::Project => Ok(std::env::current_dir()?),
        }
    }

    /// The folder that a client's own variable moves, for the user's settings.
    fn moved_by(self, variable: &str) -> Option<PathBuf> {
        std::env::var_os(variable).filter(|path| self == Self::User && !path.is_empty()).map(PathBuf::from)
    }
}

impl Client {
    pub fn settings_file(self, scope: Scope) -> Result<PathBuf> {
        let top = scope.folder()?;
        Ok(match (self, scope) {
            (Self::Claude, Scope::User) => scope.moved_by("CLAUDE_CONFIG_DIR").unwrap_or(top).join(".claude.json"),
            (Self::Claude, Scope::Project) => top.join(".mcp.json"),
            (Self::Codex, _) => scope.moved_by("CODEX_HOME").unwrap_or(top.join(".codex")).join("config.toml"),
            (Self::Cursor, _) => top.join(".cursor/mcp.json"),
            (Self::Opencode, _) => {
                let own = scope.moved_by("XDG_CONFIG_HOME").unwrap_or(top.join(".config")).join("opencode");
                let commented = if scope == Scope::User { own } else { top }.join("opencode.jsonc");
                if commented.exists() { commented } else { commented.with_extension("json") }
            }
        })
    }

    pub fn skills_folder(self, scope: Scope) -> Result<PathBuf> {
        let top = scope.folder()?;
        let own = match self {
            Self::Claude => scope.moved_by("CLAUDE_CONFIG_DIR").unwrap_or(top.join(".claude")),
            _ => top.join(".agents"),
        };
        Ok(own.join("skills"))
    }

    /// What it replaces with the project's folder, if it starts servers elsewhere.
    pub fn open_folder(self) -> Option<&'static str> {
        (self == Self::Cursor).then_some("${workspaceFolder}")
    }

    /// For one that cuts calls off at 60 s, whatever its settings say.
    pub fn max_wait_seconds(self) -> Option<u32> {
        (self == Self::Cursor).then_some(45)
    }

    /// The text of its settings file, with the server in it.
    pub fn configured(self, old: &str, Launch { command, args, call_ms }: &Launch) -> Result<String> {
        // The server's own limit ends a call first, and says why.
        let seconds = call_ms / 1000 + 30;
        match self {
            Self::Claude => {
                let entry = json!({ "type": "stdio", "command": command, "args": args, "timeout": seconds * 1000 });
                set_in_json(old, "mcpServers", &entry)
            }
            Self::Codex => {
                let names = [&FORWARDED[..], &DESKTOP].concat();
                let entry = json!({ "command": command, "args": args, "env_vars": names, "startup_timeout_sec": 30, "tool_timeout_sec": seconds });
                set_in_toml(old, "mcp_servers", &entry)
            }
            Self::Opencode => {
                let line: Vec<&String> = [command].into_iter().chain(args).collect();
                set_in_json(old, "mcp", &json!({ "type": "local", "command": line, "timeout": seconds * 1000 }))
            }
            // It has no setting for a timeout. An unset variable would arrive as an empty one.
            Self::Cursor => {
                let set = FORWARDED.into_iter().filter(|name| std::env::var_os(name).is_some());
                let env: Map<String, Value> =
                    set.map(|name| (name.into(), format!("${{env:{name}}}").into())).collect();
                set_in_json(
                    old,
                    "mcpServers",
                    &json!({ "type": "stdio", "command": command, "args": args, "env": env }),
                )
            }
        }
    }
}
