//! Lists every file that a unit reads.

use facc_core::toolchain::{self, Compilation, Compiler, Complaint};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The compiler without the flags that ask for a list of dependencies, and with wrapped flags unwrapped.
///
/// Such a list may lack headers, and would take the place of FACC's.
pub(super) fn without_listing(compiler: Compiler) -> Compiler {
    // To Microsoft's compiler these letters choose the C library.
    if compiler.is_msvc {
        return compiler;
    }

    let mut flags: Vec<OsString> = Vec::new();
    let mut given = toolchain::unwrapped(&compiler.flags).into_iter();
    while let Some(flag) = given.next() {
        let text = flag.to_string_lossy();
        if ["-MF", "-MT", "-MQ", "-MJ"].contains(&&*text) {
            given.next();
        } else if !text.starts_with("-M") {
            flags.push(flag);
        }
    }
    Compiler { flags, ..compiler }
}

/// Compiles the unit, and gives what it has read.
pub(super) fn compile(unit: &Compilation) -> Result<Vec<PathBuf>, Complaint> {
    let mut command = unit.compiling(&unit.source(), &unit.object);
    if !unit.compiler.is_msvc {
        command.arg("-MD");
    }
    list(unit, command, &unit.object.with_extension("d"))
}

/// Asks the preprocessor what the unit reads, with `listing` as the file for its answer.
///
/// A list that another build has left beside the object may be older than the object, or lack headers.
pub(super) fn find(unit: &Compilation, listing: &Path) -> Result<Vec<PathBuf>, Complaint> {
    let mut command = unit.command(&unit.source());
    // Flags for later stages are unused here, and `-Werror` must not make that an error.
    command.args(["-w", if unit.compiler.is_msvc { "-Zs" } else { "-M" }]);
    list(unit, command, listing)
}

/// Runs `command` so that it lists what it reads. gcc writes that to `listing`, and Microsoft's compiler prints it.
fn list(
    unit: &Compilation,
    mut command: Command,
    listing: &Path,
) -> Result<Vec<PathBuf>, Complaint> {
    if unit.compiler.is_msvc {
        command.arg("-showIncludes");
    } else {
        command.args(["-MT", "unit", "-MF"]).arg(listing);
    }
    let printed = toolchain::attempt(&mut command)?;

    let mut reads = vec![unit.file.clone()];
    for line in String::from_utf8_lossy(&printed).lines() {
        if let Some((_, file)) = line.split_once("including file:") {
            reads.push(file.trim().into());
        }
    }
    reads.extend(toolchain::prerequisites(listing));
    Ok(reads)
}
