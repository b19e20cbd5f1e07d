//! Times a loop that sums against its adapter, with the program that the build has tested them in.
//!
//! The program reads cases of several lengths, and prints `terms original_ns adapter_ns` for each that the adapter takes.

use super::originals::RaceResult;
use crate::system::files;
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

/// `timer` is the program, and its cases lie beside it. The size of each result is its number of terms.
pub fn time(timer: &Path) -> Result<Vec<RaceResult>> {
    // The build stores it as plain data, and the target folder is Cargo's.
    let folder = files::temporary_folder()?;
    let program = folder.path().join("timer");
    fs::copy(timer, &program)?;
    #[cfg(unix)]
    fs::set_permissions(
        &program,
        std::os::unix::fs::PermissionsExt::from_mode(0o700),
    )?;

    let cases = File::open(timer.with_extension("cases"))?;
    let output = Command::new(&program).stdin(cases).output();
    let output = output.context("its timer cannot be run")?;

    // A case in which the original crashes is no valid call. It ends the program, and the shorter ones still count.
    let printed = String::from_utf8_lossy(&output.stdout);
    let results: Vec<RaceResult> = printed.lines().filter_map(parse).collect();
    ensure!(!results.is_empty(), "its adapter took none of the cases");
    Ok(results)
}

fn parse(line: &str) -> Option<RaceResult> {
    let mut words = line.split(' ');
    Some(RaceResult {
        size: words.next()?.parse().ok()?,
        original_ns: words.next()?.parse().ok()?,
        adapter_ns: words.next()?.parse().ok()?,
    })
}
