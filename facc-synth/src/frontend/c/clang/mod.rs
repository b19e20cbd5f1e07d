//! Reads the C and C++: signatures and source ranges from libclang, IR from the `clang` executable.

mod clang;
mod declarations;
mod demangle;
mod differences;
mod portable;
mod region;
mod signature;

pub(crate) use declarations::rust_declaration;
pub(crate) use differences::{Unseen, unseen};
pub(crate) use portable::means_the_same;
pub(crate) use region::{POISON, Region};
pub(crate) use signature::*;

use crate::compilation::{Compilation, Language};
use crate::pipeline::Job;
use crate::toolchain::{self, Source};
use demangle::Symbols;
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

/// Describes clang. Fails, with the reason, if it or libclang is missing.
pub(crate) fn version(job: &Job) -> Result<String, String> {
    let install = "install the packages `clang` and `libclang-dev` or their like";
    let version = toolchain::ask(Command::new(&job.environment.clang).arg("--version"))
        .map_err(|error| format!("clang is missing ({}); {install}, or set CLANG_PATH", toolchain::gist(&error)))?;
    clang::load().map_err(|_| format!("libclang is missing; {install}, or set LIBCLANG_PATH"))?;
    Ok(version)
}

/// Fails if libclang finds an error in the unit. For C++, `ir` is the unit's, and only the functions in `read` are described.
///
/// This must be the thread that called `version`.
pub(crate) fn parse(job: &Job, unit: &Compilation, ir: &str, read: &BTreeSet<String>) -> Result<Unit, String> {
    let wanted = (unit.language == Language::Cpp).then(|| demangle::symbols(ir, read)).transpose();
    wanted
        .and_then(|wanted| by_libclang(job, unit, wanted.as_ref(), ""))
        .map_err(|error| format!("libclang cannot read {}: {error}", unit.file.display()))
}

/// A unit of C with `more` at its end. A function of that which has an error is left out.
pub(crate) fn parse_with(job: &Job, unit: &Compilation, more: &str) -> Result<Unit, String> {
    by_libclang(job, unit, None, &format!("\n\n{more}"))
}

fn by_libclang(job: &Job, unit: &Compilation, wanted: Option<&Symbols>, more: &str) -> Result<Unit, String> {
    let file = toolchain::argument(&unit.file);
    let request = clang::Request {
        file: &file.to_string_lossy(),
        flags: &clang_flags(job, unit),
        resources: clang::resource_folder(&job.environment.clang),
        project_files: &differences::view(job, unit).project_files,
        wanted,
        more,
    };
    clang::read(&request)
}

/// The unoptimised IR of a unit, or of a copy of it.
pub(crate) fn lower(job: &Job, unit: &Compilation, source: &Source, flags: &[&str]) -> Result<String, String> {
    let mut command = Command::new(&job.environment.clang);
    command.args(clang_flags(job, unit)).args(flags);
    command.args("-fno-strict-aliasing -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers".split(' '));
    toolchain::ask(command.args(["-S", "-emit-llvm", "-o", "-"]).arg(toolchain::argument(&source.path)))
}

/// With these, clang sees as much as it can of what the user's compiler sees.
pub(crate) fn clang_flags(job: &Job, unit: &Compilation) -> Vec<String> {
    [differences::view(job, unit).flags.clone(), plain_clang_flags(job, unit)].concat()
}

/// For the end of a command that compiles the unit with other options: the code is not to notice those.
pub(crate) fn option_macros(job: &Job, unit: &Compilation) -> Vec<String> {
    differences::view(job, unit).option_macros.clone()
}

fn plain_clang_flags(job: &Job, unit: &Compilation) -> Vec<String> {
    let mut flags = Vec::from(["-x", unit.language.name(), "-Wno-everything", "-fno-builtin"].map(String::from));
    // At -O0 clang leaves out the bodies of C99 inline functions.
    flags.extend(["-O1", "-U__OPTIMIZE__"].map(String::from));
    flags.push(format!("--target={}", job.environment.target.replace("riscv64gc", "riscv64")));
    flags.extend(board_flags(job).iter().cloned());
    // gcc's default, which older clangs lack. A flag of the user's comes later, and wins.
    flags.extend((unit.language == Language::Cpp).then(|| "-std=gnu++17".into()));
    flags.extend(unit.meaningful_flags().into_iter().flat_map(|(flag, value)| [flag].into_iter().chain(value)));
    flags
}

/// What a board's compiler knows and clang does not: where its C library is, and whether its enums are short.
fn board_flags(job: &Job) -> &'static [String] {
    static FLAGS: OnceLock<Vec<String>> = OnceLock::new();
    let ask = || {
        let output = job.tools.own().args(["-E", "-dM", "-v", "-x", "c", "/dev/null"]).output().ok()?;
        let [macros, log] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let folders = log.split_once("#include <...>")?.1.lines().skip(1).take_while(|line| line.starts_with(' '));
        let libraries = folders.map(str::trim).filter(|folder| Path::new(folder).join("stdlib.h").exists());
        let enums = macros.contains("__ARM_SIZEOF_MINIMAL_ENUM 1").then(|| "-fshort-enums".to_owned());
        Some(libraries.map(|folder| format!("-isystem{folder}")).chain(enums).collect())
    };
    FLAGS.get_or_init(|| job.environment.is_bare.then(ask).flatten().unwrap_or_default())
}
