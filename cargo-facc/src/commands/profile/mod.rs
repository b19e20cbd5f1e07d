//! `cargo facc profile`: runs the user's command on a build that records its calls, and writes facc-profile.json.

mod loops;
mod recording;

use super::Answer;
use crate::project::package::{Package, Selection};
use crate::system::files;
use anyhow::{Context, Result, ensure};
use clap::Args;
use recording::Recording;
use std::ffi::OsString;
use std::process::Command;
use std::{fs, io};

const FILE: &str = "facc-profile.json";

#[derive(Args)]
pub struct Options {
    /// Print the profile as JSON, and the command's own output to standard error
    #[arg(long)]
    json: bool,
    /// The workload
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
    #[command(flatten, next_help_heading = "Package")]
    selection: Selection,
}

pub fn run(options: &Options) -> Result<Answer> {
    let package = Package::find(&options.selection)?;
    // A command of Cargo's makes the build itself, since it passes the variables on to the build script.
    if options.command[0] != "cargo" {
        package.build_for_profiler()?;
    }

    let recording = record(&package, options)?;
    let json = Answer::json(&recording.profile())?;
    let file = package.manifest.with_file_name(FILE);
    files::write(&file, &json.text)?;

    if options.json {
        return Ok(json);
    }
    let table = recording.table();
    Ok(Answer::text(format!(
        "{table}Wrote {}. The next build reads it.\n",
        file.display()
    )))
}

/// Runs the workload. Each of its processes writes a file of its own as it ends.
fn record(package: &Package, options: &Options) -> Result<Recording> {
    let folder = files::temporary_folder()?;
    let mut command = Command::new(&options.command[0]);
    command.args(&options.command[1..]);
    command.env("FACC_PROFILE", &package.name);
    command.env("FACC_PROFILE_DIR", folder.path());
    if options.json {
        command.stdout(io::stderr());
    }

    let name = options.command[0].display();
    let status = command
        .status()
        .with_context(|| format!("cannot run `{name}`\nhelp: check the command after `--`"))?;
    ensure!(
        status.success(),
        "`{name}` failed ({status}), so {FILE} was left as it is\nhelp: profile a run that succeeds"
    );

    let mut recording = Recording::default();
    for file in files::list(folder.path()) {
        recording.add_process(&String::from_utf8_lossy(&fs::read(file)?));
    }
    ensure!(
        !recording.is_empty(),
        "`{name}` called no function of `{}` that could be a transform or has a loop that sums\n\
         help: it must run a build of this package, such as `cargo run --release`, with FACC on, and end by itself",
        package.name
    );
    Ok(recording)
}
