//! Lists every file that a unit reads.

use crate::compilation::{Compilation, Compiler};
use crate::toolchain::{self, Complaint};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The flags without those that ask for a list of dependencies. Such a list may lack headers, and would take the place of FACC's.
pub(super) fn without_listing(compiler: Compiler) -> Compiler {
    // To Microsoft's compiler these letters choose the C library.
    if compiler.is_msvc {
        return compiler;
    }
    let mut flags: Vec<OsString> = Vec::new();
    let mut given = compiler.flags.into_iter();
    while let Some(flag) = given.next() {
        let text = flag.to_string_lossy();
        if ["-MF", "-MT", "-MQ", "-MJ"].contains(&&*text) {
            given.next();
        } else if !text.starts_with("-M") && !text.starts_with("-Wp,-M") {
            flags.push(flag);
        }
    }
    Compiler { flags, ..compiler }
}

/// Compiles the unit, and gives what it has read.
pub(super) fn compile(unit: &Compilation) -> Result<Vec<PathBuf>, Complaint> {
    let mut command = unit.compiling(&unit.source(), &unit.object);
    command.args((!unit.compiler.is_msvc).then_some("-MD"));
    list(unit, command, &unit.object.with_extension("d"))
}

/// Asks the preprocessor. A list that another build has left beside the object may be older than the object, or lack headers.
pub(super) fn find(unit: &Compilation, listing: &Path) -> Result<Vec<PathBuf>, Complaint> {
    let mut command = unit.command(&unit.source());
    // Flags for later stages are unused here, and `-Werror` must not make that an error.
    command.args(["-w", if unit.compiler.is_msvc { "-Zs" } else { "-M" }]);
    list(unit, command, listing)
}

fn list(unit: &Compilation, mut command: Command, listing: &Path) -> Result<Vec<PathBuf>, Complaint> {
    match unit.compiler.is_msvc {
        true => command.arg("-showIncludes"),
        false => command.args(["-MT", "unit", "-MF"]).arg(listing),
    };
    let printed = toolchain::attempt(&mut command)?;

    let mut reads = vec![unit.file.clone()];
    for line in String::from_utf8_lossy(&printed).lines() {
        if let Some((_, file)) = line.split_once("including file:") {
            reads.push(file.trim().into());
        }
    }
    reads.extend(prerequisites(listing));
    Ok(reads)
}

/// Of the rule that `-MD` wrote to this file.
pub(crate) fn prerequisites(listing: &Path) -> Vec<PathBuf> {
    parse(&String::from_utf8_lossy(&std::fs::read(listing).unwrap_or_default()))
}

/// The files after the colon of the first rule for make.
fn parse(rules: &str) -> Vec<PathBuf> {
    let list = rules.split_once(": ").map_or("", |(_, list)| list);
    let list = list.replace("\\\r\n", " ").replace("\\\n", " ").replace("\\ ", "\0");
    let unescape = |word: &str| word.replace('\0', " ").replace("\\#", "#").replace("$$", "$").into();
    list.lines().take(1).flat_map(str::split_ascii_whitespace).map(unescape).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_make_rule_is_unescaped() {
        let found = super::parse("unit: my\\ dir/a.c \\\n b\\#$$.h\n\nb.h:\n");
        assert_eq!(found, ["my dir/a.c", "b#$.h"].map(std::path::PathBuf::from));
    }
}
