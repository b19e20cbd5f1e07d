//! Reads C and C++: signatures and source ranges come from libclang, and IR from the `clang` executable.
//!
//! The user's own compiler makes the objects that are linked, so `differences` finds the code that
//! clang sees otherwise, and `portable` tells whether the host may stand in for the target.

mod batch;
mod declarations;
mod demangle;
mod differences;
mod leniency;
mod libclang;
mod portable;

pub(crate) use batch::{batches, lower_all};
pub(crate) use declarations::rust_declaration;
pub(crate) use demangle::source_name;
pub(crate) use differences::{check_compiler, compare_all, unseen};
pub(crate) use portable::means_the_same;

use crate::ir::Unit;
use demangle::Symbols;
use facc_core::patch::Inclusion;
use facc_core::request::Request;
use facc_core::toolchain::{self, Compilation, Language, Source};
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// These print the IR as clang's front end makes it, before any optimisation.
const EMIT_IR: [&str; 9] = [
    "-fno-strict-aliasing",
    "-Xclang",
    "-disable-llvm-passes",
    "-Xclang",
    "-disable-lifetime-markers",
    "-S",
    "-emit-llvm",
    "-o",
    "-",
];

/// Describes the executable `clang`, and loads libclang on this thread. Fails, with advice, if either is missing.
pub(crate) fn version(clang: &OsStr) -> Result<String, String> {
    let install = "install the packages `clang` and `libclang-dev` or their like";
    let version = toolchain::ask(Command::new(clang).arg("--version")).map_err(|error| {
        let cause = toolchain::gist(&error);
        format!("clang is missing ({cause}); {install}, or set CLANG_PATH")
    })?;

    if libclang::load().is_err() {
        return Err(format!(
            "libclang is missing; {install}, or set LIBCLANG_PATH"
        ));
    }
    Ok(version)
}

/// Describes the functions and structs of a unit. Fails if libclang finds an error in it.
///
/// For C++, `ir` is the unit's IR, and only the functions whose symbols are in `read` are described. The text
/// `appended` is read after the unit, and a function in it that has an error is left out.
/// This must run on the thread that called `version`.
pub(crate) fn parse(
    request: &Request,
    unit: &Compilation,
    ir: &str,
    read: &BTreeSet<String>,
    appended: &str,
) -> Result<Unit, String> {
    let wanted = match unit.language {
        Language::C => None,
        Language::Cpp => Some(demangle::symbols(ir, read)),
    };
    run_libclang(request, unit, wanted.as_ref(), appended)
        .map_err(|error| format!("libclang cannot read {}: {error}", unit.file.display()))
}

fn run_libclang(
    request: &Request,
    unit: &Compilation,
    wanted: Option<&Symbols>,
    appended: &str,
) -> Result<Unit, String> {
    let file = toolchain::argument(&unit.file);
    libclang::read(&libclang::Input {
        file: &file.to_string_lossy(),
        flags: &clang_flags(request, unit),
        resources: libclang::resource_folder(&request.environment.clang),
        project_files: &differences::view(request, unit).project_files,
        wanted,
        appended,
    })
}

/// The `#include` directives that the unit's compiler follows. There are none if libclang cannot read the unit.
pub(crate) fn inclusions(request: &Request, unit: &Compilation) -> Vec<Inclusion> {
    let parsed = libclang::load().and_then(|()| parse(request, unit, "", &BTreeSet::new(), ""));
    parsed.map(|it| it.inclusions).unwrap_or_default()
}

/// The real paths of the files that a unit reads, and that are not the system's.
pub(crate) fn project_files(request: &Request, unit: &Compilation) -> BTreeSet<PathBuf> {
    differences::view(request, unit).project_files.clone()
}

/// Runs clang on `source`, which is the unit or a copy of it, and gives what clang prints.
pub(super) fn run(
    request: &Request,
    unit: &Compilation,
    source: &Source,
    flags: &[&str],
) -> Result<String, String> {
    let mut command = Command::new(&request.environment.clang);
    command.args(clang_flags(request, unit)).args(flags);
    toolchain::ask(command.arg(toolchain::argument(&source.path)))
}

/// The unoptimised IR of a unit, or of a copy of it.
pub(crate) fn lower(
    request: &Request,
    unit: &Compilation,
    source: &Source,
    flags: &[&str],
) -> Result<String, String> {
    loop {
        match run(request, unit, source, &[flags, &EMIT_IR].concat()) {
            Err(errors) if leniency::add_remedy(request, unit, &errors) => {}
            result => return result,
        }
    }
}

/// The unoptimised IR of a file that only clang compiles.
pub(crate) fn lower_plainly(request: &Request, unit: &Compilation) -> Result<String, String> {
    let mut command = Command::new(&request.environment.clang);
    command.args(plain_clang_flags(request, unit)).arg("-fPIC");
    toolchain::ask(command.args(EMIT_IR).arg(toolchain::argument(&unit.file)))
}

/// The flags with which clang sees as much as it can of what the user's compiler sees.
pub(crate) fn clang_flags(request: &Request, unit: &Compilation) -> Vec<String> {
    let view = differences::view(request, unit);
    let mut flags = leniency::flags(request, unit);
    flags.extend_from_slice(&view.flags);
    flags.extend(plain_clang_flags(request, unit));
    flags.extend_from_slice(&view.last_flags);
    flags
}

/// Flags for the end of a command that compiles the unit with other options than the user's.
/// They keep macros such as `__OPTIMIZE__` as they were, so that the code cannot notice.
pub(crate) fn option_macros(request: &Request, unit: &Compilation) -> Vec<String> {
    differences::view(request, unit).option_macros.clone()
}

/// The linker's arguments for the standard library of C++ that the units use. `None` if all of them are C.
pub(crate) fn cpp_library(request: &Request) -> Option<Vec<String>> {
    let units = request.units().iter();
    let mut found = None;
    for unit in units.filter(|unit| unit.language == Language::Cpp) {
        // A unit that includes none of its headers cannot show that the library is not the usual one.
        let library = differences::view(request, unit).cpp_library;
        if found.is_none() || library != Default::default() {
            found = Some((library, unit));
        }
    }
    found.map(|(library, unit)| library.link_arguments(unit))
}

/// Names the target as every clang knows it.
pub(crate) fn target_flag(request: &Request) -> String {
    let target = request.environment.target.replace("riscv64gc", "riscv64");
    format!("--target={}", target.replace("wasip1", "wasi"))
}

/// The flags for reading the unit as clang would by itself, without imitating the user's compiler.
fn plain_clang_flags(request: &Request, unit: &Compilation) -> Vec<String> {
    let language = unit.language.name();
    let mut flags = Vec::new();
    flags.extend(["-x", language, "-Wno-everything", "-fno-builtin"].map(String::from));
    // At -O0 clang leaves out the bodies of C99 inline functions.
    flags.extend(["-O1", "-U__OPTIMIZE__"].map(String::from));

    flags.push(target_flag(request));
    flags.extend_from_slice(board_flags(request));

    // This is gcc's default, which older clangs lack. A flag of the user's comes later, and wins.
    if unit.language == Language::Cpp {
        flags.push("-std=gnu++17".into());
    }
    for (flag, value) in unit.meaningful_flags() {
        match value {
            // The driver would take a precompiled header that lies beside this one, even if it is gcc's.
            Some(header) if flag == "-include" => {
                flags.extend(["-Xclang".into(), flag, "-Xclang".into(), header]);
            }
            _ => {
                flags.push(flag);
                flags.extend(value);
            }
        }
    }
    flags
}

/// What a board's compiler knows and clang does not. There are no such flags under an operating system.
fn board_flags(request: &Request) -> &'static [String] {
    static FLAGS: OnceLock<Vec<String>> = OnceLock::new();
    FLAGS.get_or_init(|| {
        if !request.environment.is_bare {
            return Vec::new();
        }
        ask_board_compiler(request.tools.own()).unwrap_or_default()
    })
}

/// Flags that say where the compiler's C library is, and whether its enums are short.
fn ask_board_compiler(mut compiler: Command) -> Option<Vec<String>> {
    compiler.args(["-E", "-dM", "-v", "-x", "c", "/dev/null"]);
    let output = compiler.output().ok()?;
    let macros = String::from_utf8_lossy(&output.stdout);
    let log = String::from_utf8_lossy(&output.stderr);

    let mut flags = Vec::new();
    let (_, search_list) = log.split_once("#include <...>")?;
    for line in search_list.lines().skip(1) {
        if !line.starts_with(' ') {
            break;
        }
        let folder = line.trim();
        if Path::new(folder).join("stdlib.h").exists() {
            flags.push(format!("-isystem{folder}"));
        }
    }

    if macros.contains("__ARM_SIZEOF_MINIMAL_ENUM 1") {
        flags.push("-fshort-enums".into());
    }
    Some(flags)
}

#[cfg(test)]
mod tests;
