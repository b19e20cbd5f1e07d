//! Lists every file that a unit reads.

use facc_core::toolchain::{self, Compilation, Compiler, Complaint};
use std::ffi::{OsStr, OsString};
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
    let mut given = unwrapped(&compiler.program, &compiler.flags).into_iter();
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

/// The flags as `program` takes them, without their wrapping. In `-Wp,-MD,a.d,-DA`, gcc heeds the macro and clang does not.
pub(super) fn unwrapped(program: &OsStr, flags: &[OsString]) -> Vec<OsString> {
    let is_ambiguous = |flag: &OsString| {
        let text = flag.to_string_lossy();
        let items: Vec<&str> = text.split(',').collect();
        matches!(items[..], ["-Wp", "-MD" | "-MMD", _, _, ..])
    };

    let mut flags = flags.to_vec();
    if flags.iter().any(is_ambiguous) && is_clang(program, &flags) {
        flags.retain(|flag| !is_ambiguous(flag));
    }
    toolchain::unwrapped(&flags)
}

/// The words before the first flag belong to the program, as in `ccache cc`.
fn is_clang(program: &OsStr, flags: &[OsString]) -> bool {
    let rest_of_program = flags
        .iter()
        .take_while(|it| !it.to_string_lossy().starts_with('-'));
    let version = toolchain::attempt(Command::new(program).args(rest_of_program).arg("--version"));
    String::from_utf8_lossy(&version.unwrap_or_default()).contains("clang")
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

#[cfg(test)]
mod tests {
    use facc_core::scratch::Scratch;

    #[test]
    fn what_follows_a_wrapped_listing_counts_only_where_the_compiler_heeds_it() {
        for (program, wanted) in [("gcc", "-O2 -DA"), ("clang", "-O2")] {
            let compiler = Scratch::new("wrapped").compiler(program, "-Wp,-MD,a.d,-DA -O2");
            let flags = super::without_listing(compiler).flags;
            assert_eq!(flags.join(" ".as_ref()), wanted);
        }
    }
}
