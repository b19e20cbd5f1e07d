//! Runs Cargo, and reads its JSON.

use crate::system::env;
use anyhow::{Context, Result, anyhow, ensure};
use cargo_metadata::{Artifact, BuildScript, Message, Metadata};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const NO_PACKAGE: &str = "there is no package here\n\
    help: run this in a package's folder or pass --manifest-path; `tune` also takes both --sizes and --file";

/// What Cargo says that it did in a build, in its order.
#[derive(Default)]
pub struct BuildLog {
    pub artifacts: Vec<Artifact>,
    pub scripts: Vec<BuildScript>,
}

/// A command whose errors and progress go straight to the user.
pub fn command(arguments: &[&str], manifest: Option<&Path>) -> Command {
    let mut command = env::cargo();
    command.args(arguments);
    command.stdin(Stdio::null()).stderr(Stdio::inherit());
    if let Some(manifest) = manifest {
        command.arg("--manifest-path").arg(manifest);
    }
    command
}

/// Runs a command that prints JSON messages. If it fails, Cargo has shown why, and `failure` is the error.
pub fn build(command: &mut Command, failure: &str) -> Result<BuildLog> {
    let output = output(command, failure)?;

    let mut log = BuildLog::default();
    for message in Message::parse_stream(output.as_bytes()) {
        match message? {
            Message::CompilerArtifact(artifact) => log.artifacts.push(artifact),
            Message::BuildScriptExecuted(script) => log.scripts.push(script),
            _ => {}
        }
    }
    Ok(log)
}

/// The workspace and its members, without their dependencies.
pub fn metadata(manifest: Option<&Path>) -> Result<Metadata> {
    query(&["metadata", "--no-deps", "--format-version=1"], manifest)
}

/// The manifest that a command of Cargo's would take here.
pub fn nearest_manifest(manifest: Option<&Path>) -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Location {
        root: PathBuf,
    }

    let location: Location = query(&["locate-project"], manifest)?;
    Ok(location.root)
}

/// Where the commands keep their own results.
pub fn results_folder(metadata: &Metadata) -> PathBuf {
    metadata.target_directory.join("facc").into()
}

fn query<T: DeserializeOwned>(arguments: &[&str], manifest: Option<&Path>) -> Result<T> {
    let output = output(&mut command(arguments, manifest), NO_PACKAGE)?;

    // A wrapper around Cargo may print lines of its own.
    let json = output.lines().rfind(|line| line.starts_with('{'));
    serde_json::from_str(json.context(NO_PACKAGE)?)
        .with_context(|| format!("cannot read the output of `cargo {}`", arguments[0]))
}

fn output(command: &mut Command, failure: &str) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .map_err(|error| anyhow!("cannot run {program}: {error}\nhelp: install Cargo"))?;

    ensure!(output.status.success(), "{failure}");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
