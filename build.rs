//! Builds the plugins into components, checks them against the registry, and has the binary embed them.

use anyhow::{Context, Result, bail, ensure};
use motionbox_registry::{Interfaces, Listed, Profiles, Release, to_component};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

const TARGET: &str = "wasm32-unknown-unknown";

fn main() -> ExitCode {
    for path in ["Cargo.lock", "Cargo.toml", "plugins", "shared", "skills", "wit"] {
        println!("cargo::rerun-if-changed={path}");
    }
    // Cargo prints this one line, and none of the script's other output.
    if let Err(error) = build() {
        println!("cargo::error={}", format!("{error:#}").replace('\n', " "));
    }
    ExitCode::SUCCESS
}

fn build() -> Result<()> {
    check_target()?;
    let profiles = Profiles::built_in().profiles;
    ensure!(
        profiles.contains_key(&Release::built_in().default_profile),
        "mcp-release.json names no profile of mcp-profiles.json"
    );
    let tools: Vec<Listed> = profiles.into_values().flatten().collect();
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let modules = compile(&packages(&tools)?, &out)?;
    let mut table = String::from("&[\n");
    for Listed { name, grants, .. } in &tools {
        let module = fs::read(modules.join(format!("{name}.wasm")))?;
        let component = to_component(module.into()).with_context(|| name.clone())?;
        let imports = Interfaces::of(&component)?.imports;
        let (ungranted, unused) = (grants.ungranted(&imports), grants.unused(&imports));
        ensure!(ungranted.is_empty(), "{name} imports {ungranted:?}, which mcp-profiles.json does not grant it");
        ensure!(unused.is_empty(), "mcp-profiles.json grants {name} {unused:?}, which it does not import");
        let path = out.join(format!("{name}.wasm"));
        fs::write(&path, component)?;
        table += &format!("({name:?}, include_bytes!({path:?})),\n");
    }
    Ok(fs::write(out.join("components.rs"), table + "]")?)
}

fn check_target() -> Result<()> {
    let printed = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    let is_installed = Path::new(String::from_utf8(printed.stdout)?.trim()).is_dir();
    ensure!(is_installed, "the {TARGET} target is missing; run `rustup target add {TARGET}`, or `make setup`");
    Ok(())
}

/// The tool crates under `plugins/`, which must be exactly the listed tools. `plugins/a/b-c` is the tool `a_b_c`.
fn packages(tools: &[Listed]) -> Result<BTreeSet<String>> {
    let mut found = BTreeSet::new();
    for family in fs::read_dir("plugins")? {
        let family = family?;
        for member in fs::read_dir(family.path()).into_iter().flatten() {
            let member = member?;
            if fs::read_to_string(member.path().join("Cargo.toml")).is_ok_and(|manifest| manifest.contains("cdylib")) {
                found.insert(format!("{}-{}", family.file_name().display(), member.file_name().display()));
            }
        }
    }
    let listed: BTreeSet<String> = tools.iter().map(|tool| tool.name.replace('_', "-")).collect();
    ensure!(listed.len() == tools.len(), "mcp-profiles.json lists a tool twice");
    match (listed.difference(&found).next(), found.difference(&listed).next()) {
        (Some(name), _) => bail!("mcp-profiles.json lists {name}, which has no crate under plugins/"),
        (_, Some(name)) => bail!("the component {name} is not listed in mcp-profiles.json"),
        _ => Ok(found),
    }
}

/// Runs cargo for the wasm target, and returns the folder of the modules.
fn compile(packages: &BTreeSet<String>, out: &Path) -> Result<PathBuf> {
    // The outer cargo holds the lock on its own folder. This one is beside the build scripts' folders, so that
    // `cargo build`, `test` and `clippy` share it.
    let target_dir = out.ancestors().nth(2).context("OUT_DIR has no parents")?.join("motionbox-plugins");
    let profile = if env::var("PROFILE")? == "release" { "plugin" } else { "plugin-dev" };
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args([
        "build",
        "--locked",
        "--profile",
        profile,
        "--target",
        TARGET,
        "--message-format",
        "short",
        "--target-dir",
    ]);
    cargo.arg(&target_dir).args(packages.iter().flat_map(|package| ["--package", package]));
    // In a build of their own, the tests' components would compile the shared dependencies again.
    if profile == "plugin-dev" {
        println!(
            "cargo::rerun-if-changed=tests/fixture\ncargo::rerun-if-changed=examples\ncargo::rerun-if-changed=tests/plain-fixture"
        );
        let others = ["motionbox-fixture", "example-captions", "example-cloud-voice", "motionbox-plain-fixture"];
        cargo.args(others.iter().flat_map(|package| ["--package", package]));
    }
    // An empty value, unlike none, also overrides the rustflags in cargo's configuration.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", "").env_remove("RUSTFLAGS");
    let output = cargo.output()?;
    if !output.status.success() {
        let log = String::from_utf8_lossy(&output.stderr);
        log.lines().filter(|line| !line.contains("Compiling")).for_each(|line| println!("cargo::error={line}"));
        bail!("the plugins did not build");
    }
    Ok(target_dir.join(TARGET).join(profile))
}
