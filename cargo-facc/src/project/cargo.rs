//! Runs Cargo, and reads its JSON.

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

pub fn cargo(arguments: &[&str], manifest: Option<&Path>) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command
        .args(arguments)
        .stdin(Stdio::null())
        .stderr(Stdio::inherit());
    if let Some(manifest) = manifest {
        command.arg("--manifest-path").arg(manifest);
    }
    command
}

/// The JSON that a command prints, a value to a line. Cargo has shown its own error if this fails.
pub fn messages(command: &mut Command, failure: &str) -> Result<Vec<Value>> {
    let program = command.get_program().display().to_string();
    let output = command
        .output()
        .map_err(|error| anyhow!("cannot run {program}: {error}\nhelp: install Cargo"))?;
    ensure!(output.status.success(), "{failure}");
    Ok(output
        .stdout
        .split(|byte| *byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .collect())
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> + Clone {
    list.as_array().into_iter().flatten()
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub fn ask(arguments: &[&str], manifest: Option<&Path>) -> Result<Value> {
    let failure = "there is no package here\n\
                   help: run this in a package's folder or pass --manifest-path; `tune` also takes both --sizes and --file";
    messages(&mut cargo(arguments, manifest), failure)?
        .pop()
        .context(failure)
}

pub fn workspace(manifest: Option<&Path>) -> Result<Value> {
    ask(&["metadata", "--no-deps", "--format-version=1"], manifest)
}
