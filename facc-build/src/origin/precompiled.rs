//! Puts a precompiled header's source in the place of `-include-pch`.
//!
//! Only the clang that made such a file can read it, and only with the options that it was made with. FACC compiles a unit
//! with others, and may need a patched copy of a header in it.

use facc_core::originals::Originals;
use facc_core::toolchain::{self, Compilation, Source};
use facc_core::{error, parallel};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::mem;
use std::path::{Path, PathBuf};

const FLAG: &str = "-include-pch";

/// A unit that would be other code with the header's source is left out of the units, and is linked as it is.
pub(super) fn replace(originals: &mut Originals, jobs: usize, work: &Path) {
    let has_flag = |unit: &Compilation| unit.compiler.flags.iter().any(|flag| flag == FLAG);
    if !originals.units.iter().any(has_flag) {
        return;
    }

    let empty_file = work.join("empty");
    let _ = error::write(&empty_file, "");
    let units = parallel::map(jobs, mem::take(&mut originals.units), |unit| {
        let plain = if has_flag(&unit) {
            with_source(&unit, &empty_file)
        } else {
            Some(unit.clone())
        };
        (unit, plain)
    });

    for (unit, plain) in units {
        match plain {
            Some(plain) => originals.units.push(plain),
            None => {
                originals.skipped.push(format!(
                    "{} is not read, since it is other code without its precompiled header; give both the same flags",
                    unit.file.display()
                ));
                originals.other_objects.push(unit.object);
            }
        }
    }
}

fn with_source(unit: &Compilation, empty_file: &Path) -> Option<Compilation> {
    let header = source_of_header(unit, empty_file)?;
    let mut plain = unit.clone();
    let flags = &mut plain.compiler.flags;
    while let Some(at) = flags.iter().position(|flag| flag == FLAG) {
        flags.drain(at..flags.len().min(at + 2));
    }

    // clang reads the precompiled header before any that is forced.
    let is_forcing = |flag: &OsString| flag.to_string_lossy().starts_with("-include");
    let first = flags.iter().position(is_forcing).unwrap_or(flags.len());
    flags.splice(first..first, ["-include".into(), header.clone().into()]);
    if !plain.reads.is_empty() && !plain.reads.contains(&header) {
        plain.reads.push(header);
    }

    // The header may have been compiled with macros or folders that the unit's command lacks.
    (code_of(unit)? == code_of(&plain)?).then_some(plain)
}

/// To preprocess, clang itself reads the source. That is the first file that its output enters, as in `# 1 "all.h" 1`.
fn source_of_header(unit: &Compilation, empty_file: &Path) -> Option<PathBuf> {
    let output = toolchain::attempt(unit.command(&Source::plain(empty_file)).arg("-E")).ok()?;
    let text = String::from_utf8(output).ok()?;
    let mut entered = text
        .lines()
        .filter_map(|line| line.strip_prefix("# 1 \"")?.split_once("\" 1"));
    let (name, _) = entered.find(|(name, _)| !name.starts_with('<'))?;
    Some(name.replace("\\\\", "\\").into())
}

/// The unit's definitions as clang's front end makes them. Their order means nothing.
fn code_of(unit: &Compilation) -> Option<BTreeSet<Vec<u8>>> {
    let mut command = unit.command(&unit.source());
    command.args("-w -g0 -S -emit-llvm -Xclang -disable-llvm-passes -o -".split(' '));
    let ir = toolchain::attempt(&mut command).ok()?;
    let ir = String::from_utf8_lossy(&ir);
    Some(ir.split("\n\n").map(Vec::from).collect())
}
