//! `motionbox plugin test`: a tool's cases, through the server's own gate and under the grants that it asks for.

use super::candidate::Candidate;
use super::pin::pin;
use super::registry::RegistryArgs;
use super::terms::TermsArgs;
use crate::args::ServerArgs;
use crate::output::say;
use crate::toolbox::{self, Lifetime};
use anyhow::{Context, Result, bail, ensure};
use clap::{Args, Parser};
use motionbox_child::Scratch;
use motionbox_files::{Files, Folder, Kind};
use motionbox_registry::Places;
use motionbox_sandbox::Toolbox;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

const CASES: &str = "cases.json";

#[derive(Debug, Args)]
pub struct TestArgs {
    /// A component, or a module built with the SDK
    component: PathBuf,
    /// A folder with cases.json. A copy of it is the workspace, and its folders stand for the labels of their names
    #[arg(long, value_name = "DIR", default_value = "fixtures")]
    fixtures: PathBuf,
    /// For a component that is no motionbox tool, a function to make a tool of
    #[arg(long, value_name = "[TOOL=]FUNCTION")]
    function: Vec<String>,
    #[command(flatten)]
    terms: TermsArgs,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    /// By default the one under test.
    tool: Option<String>,
    #[serde(default)]
    input: Map<String, Value>,
    /// What the result must hold. It may have more fields.
    result: Option<Value>,
    /// The code that the call must fail with.
    error: Option<String>,
    /// The text that files of the workspace must then have.
    #[serde(default)]
    files: BTreeMap<String, String>,
    /// Names for parts of the result, by their JSON pointers, which later cases write as `${NAME}`.
    #[serde(default)]
    keep: BTreeMap<String, String>,
}

#[derive(Parser)]
struct Flags<T: Args> {
    #[command(flatten)]
    own: T,
}

fn flags<T: Args>(words: &[&OsStr]) -> Result<T> {
    Ok(Flags::try_parse_from([&["motionbox".as_ref()], words].concat())?.own)
}

fn copy(from: &Folder, to: &Folder) -> Result<()> {
    for entry in from.list("")? {
        match entry.kind {
            Kind::File => drop(to.copy(&from.open(&entry.name)?, &entry.name, u64::MAX)?),
            Kind::Folder => copy(&from.folder(&entry.name)?, &Folder::create(&to.path().join(&entry.name))?)?,
            Kind::Other => bail!("{} in {} is neither a file nor a folder", entry.name, from.location()),
        }
    }
    Ok(())
}

fn holds(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (Value::Object(_), Value::Object(fields)) => fields.iter().all(|(name, own)| holds(&found[name], own)),
        (Value::Array(all), Value::Array(own)) => {
            all.len() == own.len() && all.iter().zip(own).all(|(a, b)| holds(a, b))
        }
        (Value::Number(_), Value::Number(_)) => found.as_f64() == wanted.as_f64(),
        _ => found == wanted,
    }
}

struct Trial {
    toolbox: Arc<Toolbox>,
    tool: String,
    workspace: Folder,
    kept: BTreeMap<String, String>,
}

impl Trial {
    async fn run(&mut self, case: &Value) -> Result<()> {
        let filled = self.kept.iter().fold(case.to_string(), |text, (name, value)| {
            let quoted = Value::from(value.as_str()).to_string();
            text.replace(&format!("${{{name}}}"), &quoted[1..quoted.len() - 1])
        });
        let Case { tool, input, result, error, files, keep, .. } = serde_json::from_str(&filled)?;
        match (self.toolbox.call(tool.as_ref().unwrap_or(&self.tool), input, drop).await, error) {
            (Err(failure), code) => {
                ensure!(code == Some(failure.code.to_string()), "it failed with {}", failure.to_reply())
            }
            (Ok(reply), Some(code)) => bail!("it gave {}, and should fail with {code}", reply.value),
            (Ok(reply), None) => {
                let wanted = result.unwrap_or(Map::new().into());
                ensure!(holds(&reply.value, &wanted), "it gave {}, which does not hold {wanted}", reply.value);
                for (name, pointer) in keep {
                    let text = reply.value.pointer(&pointer).and_then(Value::as_str);
                    self.kept
                        .insert(name, text.with_context(|| format!("its result has no text at {pointer}"))?.into());
                }
            }
        }
        for (path, wanted) in files {
            let found = String::from_utf8_lossy(&self.workspace.read(&path)?).into_owned();
            ensure!(found == wanted, "{path} has {found:.500?}, not {wanted:.500?}");
        }
        Ok(())
    }
}

pub async fn test(TestArgs { component, fixtures, function, terms }: TestArgs) -> Result<ExitCode> {
    let (fixtures, scratch) = (Folder::at(&fixtures)?, Scratch::new()?);
    let text = motionbox_film::decode(&fixtures.read(CASES)?).0.into_owned();
    let cases: Vec<Case> = serde_json::from_str(&text).with_context(|| format!("{CASES} is malformed"))?;
    ensure!(!cases.is_empty(), "{CASES} has no case");
    let [workspace, data, path] = ["workspace", "data", "registry.json"].map(|name| scratch.path().join(name));
    let workspace = Folder::create(&workspace)?;
    copy(&fixtures, &workspace)?;

    let (candidate, mut all) = (Candidate::load(&component, None).await?, Vec::new());
    for tool in candidate.choose(&function)? {
        let mut own = terms.settle(tool, Places::default())?;
        for label in own.grants.folders.keys() {
            if !own.places.folders.contains_key(label) {
                workspace.make_folder(label)?;
                own.places.folders.insert(label.clone(), workspace.path().join(label));
            }
        }
        say(format_args!("{}\n{}", own.name(), own.powers().join("\n")))?;
        own.check(&candidate.inspection.interfaces.imports)?;
        all.push(own);
    }
    let shared = ["--registry".as_ref(), path.as_os_str(), "--data-dir".as_ref(), data.as_os_str()];
    pin(&flags::<RegistryArgs>(&shared)?, (&candidate, &all), |_| bail!("two functions have one name"), || Ok(()))?;
    let server: ServerArgs = flags(&[&shared[..], &["--workspace".as_ref(), workspace.path().as_os_str()]].concat())?;
    let toolbox = toolbox::build(&server, None, Lifetime::OneCall)?.0;

    let kept = [("WORKSPACE".into(), workspace.location())].into();
    let (mut trial, mut failures) = (Trial { toolbox, tool: all[0].tool.descriptor.name.clone(), workspace, kept }, 0);
    for (Case { name, .. }, case) in cases.iter().zip(serde_json::from_str::<Vec<Value>>(&text)?) {
        match trial.run(&case).await.inspect_err(|_| failures += 1) {
            Ok(()) => say(format_args!("ok     {name}")),
            Err(error) => say(format_args!("FAILED {name}: {error:#}")),
        }?;
    }
    say(format_args!("{} of {} passed", cases.len() - failures, cases.len()))?;
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
