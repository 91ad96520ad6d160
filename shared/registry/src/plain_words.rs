//! Grants as an operator reads them before agreeing.

use crate::{
    Access, Allowed, ArgumentKind, CommandGrant, Grants, Limits, MediaOperation, Places, Scope, ToolGrant, ValueKind,
};
use std::collections::BTreeMap;
use std::fmt::Debug;

impl Grants {
    /// Each line completes "It may". Whatever the component chose is quoted, so it cannot pose as another line.
    pub fn in_plain_words(&self, places: &Places) -> Vec<String> {
        let mut lines = Vec::new();
        for (label, access) in &self.folders {
            let verb = if *access == Access::Write { "read, change and delete" } else { "read" };
            lines.push(format!("{verb} everything in the folder {}", place(&places.folders, label)));
        }
        for (pointer, grant) in &self.arguments {
            let what = match grant.kind {
                ArgumentKind::File => "read the file",
                ArgumentKind::Folder => "read the folder",
                ArgumentKind::NewFile => "create the new file",
                ArgumentKind::AnyFolder => "read the folder, or create the new file,",
            };
            let within = match grant.within {
                Scope::Workspace => "if it lies in a workspace",
                Scope::Films => "if it lies in a workspace or is a project's film",
                Scope::Anywhere => "anywhere on this computer",
            };
            lines.push(format!("{what} that a call names at {pointer:?}, {within}"));
        }
        for (label, grant) in &self.programs {
            let shapes: Vec<String> = grant.commands.iter().map(|command| format!("{:?}", usage(command))).collect();
            let reach = match (grant.unconfined, grant.network) {
                (true, _) => "UNCONFINED, so that it can read and change all your files and use the network",
                (_, true) => "which reaches the network, and the files that the tool does",
                _ => "which reaches only the files that the tool does",
            };
            let program = place(&places.programs, label);
            lines.push(format!("run the program {program}, {reach}, with the arguments {}", shapes.join(" or ")));
            lines.extend(grant.env.iter().map(|name| format!("give that program your environment variable {name:?}")));
        }
        lines.extend(self.media.iter().map(|operation| media(*operation).to_owned()));
        for grant in &self.http {
            let server = place(&places.endpoints, &grant.endpoint);
            lines.push(format!("download from, and so send data to, the server of {server}"));
            lines
                .extend(grant.methods.iter().map(|method| format!("send {} to the server of {server}", method.name())));
            let secret = places.secrets.get(&grant.endpoint).map(ToString::to_string);
            if let Some(secret) = secret.or(grant.secret.as_ref().map(|_| "a secret that you name".into())) {
                let header = grant.secret_header().unwrap_or_default().0;
                lines.push(format!("have {secret} sent under {server} in the header {header:?}, without seeing it"));
            }
        }
        lines.extend(self.tools.iter().map(call));
        lines.extend(self.connection.iter().map(|key| format!("keep the value {key:?} while a client is connected")));
        let switches = [
            (self.scratch, "use a temporary folder of its own"),
            (self.clock, "read the time, and wait"),
            (self.ids, "make random ids"),
            (self.progress, "report its progress"),
        ];
        lines.extend(switches.into_iter().filter(|(is_on, _)| *is_on).map(|(_, words)| words.to_owned()));
        lines
    }
}

impl Limits {
    pub fn in_plain_words(&self, grants: &Grants) -> Vec<String> {
        let (mebibytes, seconds) =
            (|bytes: u64| bytes.div_ceil(1 << 20), |milliseconds: u64| milliseconds as f64 / 1e3);
        let (memory, cpu) = (mebibytes(self.program_memory_bytes), seconds(self.program_cpu_ms));
        let program = format!(
            "Each program is limited to {cpu} s of CPU, {memory} MiB and {} processes.",
            self.program_processes
        );
        let job = self.job_after_ms.map(|wait| format!("After {} s, a call goes on as a job.", seconds(wait)));
        let call = format!(
            "Each call is limited to {} s, {} s of CPU, {} MiB of memory, {} MiB written, {} handles and a result of {} MiB.",
            seconds(self.wall_ms),
            seconds(self.cpu_ms),
            mebibytes(self.memory_bytes as u64),
            mebibytes(self.disk_bytes),
            self.handles,
            mebibytes(self.result_bytes as u64),
        );
        [Some(call), (!grants.programs.is_empty()).then_some(program), job].into_iter().flatten().collect()
    }
}

fn call(ToolGrant { name, arguments, any_path }: &ToolGrant) -> String {
    let shown = |(name, allowed): (&String, &Allowed)| match allowed {
        Allowed::Any(is_allowed) => is_allowed.then(|| format!("{name:?}")),
        Allowed::OneOf(values) => {
            // JSON leaves the controls from U+007F up as they are.
            let escaped = |c: char| if c == '"' || c == '\\' { c.to_string() } else { c.escape_debug().to_string() };
            let values: String = serde_json::json!(values).to_string().chars().map(escaped).collect();
            Some(format!("{name:?} as one of {values}"))
        }
    };
    let arguments = arguments.as_ref().map_or("any arguments".into(), |all| {
        format!("only the arguments [{}]", all.iter().filter_map(shown).collect::<Vec<_>>().join(", "))
    });
    let paths = if *any_path { "any path that that tool reaches" } else { "only its own paths" };
    format!("call the tool {name:?} with {arguments}, and give it {paths}")
}

fn place(places: &BTreeMap<String, impl Debug>, label: &str) -> String {
    places.get(label).map_or_else(|| format!("that you name for {label:?}"), |place| format!("{place:?}"))
}

fn usage(command: &CommandGrant) -> String {
    let value = |kind: &ValueKind| format!("{kind:?}").to_uppercase();
    let flags = command.flags.iter().map(|(name, kind)| match kind {
        ValueKind::Switch => format!("[{name}]"),
        kind => format!("[{name} {}]", value(kind)),
    });
    let words = command.subcommand.iter().cloned().chain(flags).chain(command.positionals.iter().map(value));
    words.collect::<Vec<_>>().join(" ")
}

fn media(operation: MediaOperation) -> &'static str {
    match operation {
        MediaOperation::Probe => "learn the format and length of media that it can read",
        MediaOperation::CheckDecoding => "test whether media that it can read decodes",
        MediaOperation::MeasureSound => "measure the loudness of media that it can read",
        MediaOperation::Lint => "lint films that it can read",
        MediaOperation::Stills => "run films that it can read in the browser, for stills",
        MediaOperation::StartExport => "start exports",
        MediaOperation::Preview => "serve previews of films that it can read, on this computer",
        MediaOperation::Download => "serve files that it can read, on this computer",
        MediaOperation::Attach => "add pictures to its result",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowed_value_cannot_command_the_terminal() {
        let grant = r#"{"tools": [{"name": "u", "arguments": {"x": ["\u009b2J", {"\u202e": null}, "好"]}}]}"#;
        let lines = serde_json::from_str::<Grants>(grant).unwrap().in_plain_words(&Places::default());
        assert!(lines[0].contains(r#""x" as one of ["\u{9b}2J",{"\u{202e}":null},"好"]"#), "{lines:?}");
    }
}
