//! [`Grants`]: all that one tool may do. Whatever is not named here is denied.

use crate::{HttpGrant, ToolGrant};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Grants {
    /// By label.
    pub folders: BTreeMap<String, Access>,
    /// By JSON pointer into the call's arguments, where `*` is any index or key.
    pub arguments: BTreeMap<String, ArgumentGrant>,
    /// By label.
    pub programs: BTreeMap<String, ProgramGrant>,
    pub media: Vec<MediaOperation>,
    #[serde(deserialize_with = "HttpGrant::list")]
    pub http: Vec<HttpGrant>,
    #[serde(deserialize_with = "ToolGrant::list")]
    pub tools: Vec<ToolGrant>,
    /// Keys of the connection's memory. A last `*` stands for any ending.
    pub connection: Vec<String>,
    pub scratch: bool,
    pub clock: bool,
    pub ids: bool,
    pub progress: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Access {
    Read,
    Write,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ArgumentGrant {
    #[serde(rename = "as")]
    pub kind: ArgumentKind,
    pub within: Scope,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ArgumentKind {
    /// To read.
    File,
    /// To read.
    Folder,
    NewFile,
    /// A folder to read, or the place of a new one.
    AnyFolder,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    Workspace,
    /// A workspace, or the film of one of the data folder's projects. A relative path counts from the first workspace.
    Films,
    Anywhere,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ProgramGrant {
    pub commands: Vec<CommandGrant>,
    /// The variables that the program gets from the server's environment. A last `*` stands for any ending.
    #[serde(default)]
    pub env: Vec<String>,
    #[serde(default)]
    pub network: bool,
    /// Whether it has all the user's rights.
    #[serde(default)]
    pub unconfined: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct CommandGrant {
    pub subcommand: Vec<String>,
    pub flags: BTreeMap<String, ValueKind>,
    /// A call may leave out the last ones.
    pub positionals: Vec<ValueKind>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ValueKind {
    /// A flag without a value.
    Switch,
    Text,
    /// A flag's text, which may begin with a dash.
    AnyText,
    Number,
    Folder,
    File,
    Destination,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum MediaOperation {
    Probe,
    CheckDecoding,
    MeasureSound,
    Lint,
    Stills,
    StartExport,
    Preview,
    Download,
    Attach,
}

/// Whether a name is one of `patterns`, each of which may end with `*`.
pub fn is_listed(patterns: &[String], name: &str) -> bool {
    patterns.iter().any(|pattern| pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start)))
}

/// The interfaces of `motionbox:host` that need a grant.
const INTERFACES: [&str; 9] = ["files", "process", "media", "http", "tools", "connection", "clock", "ids", "progress"];

/// `files` for `motionbox:host/files@0.1.0`.
fn interface_of(import: &str) -> Option<&str> {
    import.strip_prefix("motionbox:host/")?.split('@').next()
}

impl Grants {
    fn covers(&self, interface: &str) -> bool {
        match interface {
            "files" => !self.folders.is_empty() || !self.arguments.is_empty() || self.scratch,
            "process" => !self.programs.is_empty(),
            "media" => !self.media.is_empty(),
            "http" => !self.http.is_empty(),
            "tools" => !self.tools.is_empty(),
            "connection" => !self.connection.is_empty(),
            "clock" => self.clock,
            "ids" => self.ids,
            "progress" => self.progress,
            other => other == "log",
        }
    }

    /// Those of a component's imports with functions that no grant covers. WASI needs none: it reaches only what
    /// `folders` and `http` do.
    pub fn ungranted<'a>(&self, imports: &'a [String]) -> Vec<&'a str> {
        let is_allowed =
            |import: &str| import.starts_with("wasi:") || interface_of(import).is_some_and(|name| self.covers(name));
        imports.iter().map(String::as_str).filter(|import| !is_allowed(import)).collect()
    }

    /// The interfaces that are granted and not imported.
    pub fn unused(&self, imports: &[String]) -> Vec<&'static str> {
        let is_imported = |name| imports.iter().any(|import| interface_of(import) == Some(name));
        INTERFACES.into_iter().filter(|name| self.covers(name) && !is_imported(*name)).collect()
    }

    pub fn argument(&self, pointer: &str) -> Option<ArgumentGrant> {
        let matches = |pattern: &str| {
            pattern.split('/').count() == pointer.split('/').count()
                && pattern.split('/').zip(pointer.split('/')).all(|(wanted, given)| wanted == "*" || wanted == given)
        };
        self.arguments.iter().find(|(pattern, _)| matches(pattern)).map(|(_, grant)| *grant)
    }
}
