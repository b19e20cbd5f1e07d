//! Reads the C and C++: signatures and source ranges from libclang, IR from the `clang` executable.

mod declarations;
mod demangle;
mod differences;
mod libclang;
mod portable;

pub(crate) use declarations::rust_declaration;
pub(crate) use differences::unseen;
pub(crate) use portable::means_the_same;

use crate::ir::Unit;
use demangle::Symbols;
use facc_core::request::Request;
use facc_core::toolchain;
use facc_core::toolchain::{Compilation, Language, Source};
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

/// Describes clang. Fails, with the reason, if it or libclang is missing.
pub(crate) fn version(clang: &std::ffi::OsStr) -> Result<String, String> {
    let install = "install the packages `clang` and `libclang-dev` or their like";
    let version = toolchain::ask(Command::new(clang).arg("--version")).map_err(|error| {
        format!(
            "clang is missing ({}); {install}, or set CLANG_PATH",
            toolchain::gist(&error)
        )
    })?;
    libclang::load()
        .map_err(|_| format!("libclang is missing; {install}, or set LIBCLANG_PATH"))?;
    Ok(version)
}

/// Fails if libclang finds an error in the unit. For C++, `ir` is the unit's, and only the functions in `read` are described.
///
/// This must be the thread that called `version`.
pub(crate) fn parse(
    request: &Request,
    unit: &Compilation,
    ir: &str,
    read: &BTreeSet<String>,
) -> Result<Unit, String> {
    let wanted = (unit.language == Language::Cpp).then(|| demangle::symbols(ir, read));
    by_libclang(request, unit, wanted.as_ref(), "")
        .map_err(|error| format!("libclang cannot read {}: {error}", unit.file.display()))
}

/// A unit of C with `more` at its end. A function of that which has an error is left out.
pub(crate) fn parse_with(
    request: &Request,
    unit: &Compilation,
    more: &str,
) -> Result<Unit, String> {
    by_libclang(request, unit, None, &format!("\n\n{more}"))
}

fn by_libclang(
    request: &Request,
    unit: &Compilation,
    wanted: Option<&Symbols>,
    more: &str,
) -> Result<Unit, String> {
    let file = toolchain::argument(&unit.file);
    let request = libclang::Request {
        file: &file.to_string_lossy(),
        flags: &clang_flags(request, unit),
        resources: libclang::resource_folder(&request.environment.clang),
        project_files: &differences::view(request, unit).project_files,
        wanted,
        more,
    };
    libclang::read(&request)
}

/// The unoptimised IR of a unit, or of a copy of it.
pub(crate) fn lower(
    request: &Request,
    unit: &Compilation,
    source: &Source,
    flags: &[&str],
) -> Result<String, String> {
    let mut command = Command::new(&request.environment.clang);
    command.args(clang_flags(request, unit)).args(flags);
    command.args(
        "-fno-strict-aliasing -Xclang -disable-llvm-passes -Xclang -disable-lifetime-markers"
            .split(' '),
    );
    toolchain::ask(
        command
            .args(["-S", "-emit-llvm", "-o", "-"])
            .arg(toolchain::argument(&source.path)),
    )
}

/// With these, clang sees as much as it can of what the user's compiler sees.
pub(crate) fn clang_flags(request: &Request, unit: &Compilation) -> Vec<String> {
    [
        differences::view(request, unit).flags.clone(),
        plain_clang_flags(request, unit),
    ]
    .concat()
}

/// For the end of a command that compiles the unit with other options: the code is not to notice those.
pub(crate) fn option_macros(request: &Request, unit: &Compilation) -> Vec<String> {
    differences::view(request, unit).option_macros.clone()
}

fn plain_clang_flags(request: &Request, unit: &Compilation) -> Vec<String> {
    let mut flags = Vec::from(
        [
            "-x",
            unit.language.name(),
            "-Wno-everything",
            "-fno-builtin",
        ]
        .map(String::from),
    );
    // At -O0 clang leaves out the bodies of C99 inline functions.
    flags.extend(["-O1", "-U__OPTIMIZE__"].map(String::from));
    flags.push(format!(
        "--target={}",
        request.environment.target.replace("riscv64gc", "riscv64")
    ));
    flags.extend(board_flags(request).iter().cloned());
    // gcc's default, which older clangs lack. A flag of the user's comes later, and wins.
    flags.extend((unit.language == Language::Cpp).then(|| "-std=gnu++17".into()));
    flags.extend(
        unit.meaningful_flags()
            .into_iter()
            .flat_map(|(flag, value)| [flag].into_iter().chain(value)),
    );
    flags
}

/// What a board's compiler knows and clang does not: where its C library is, and whether its enums are short.
fn board_flags(request: &Request) -> &'static [String] {
    static FLAGS: OnceLock<Vec<String>> = OnceLock::new();
    let ask = || {
        let output = request
            .tools
            .own()
            .args(["-E", "-dM", "-v", "-x", "c", "/dev/null"])
            .output()
            .ok()?;
        let [macros, log] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let folders = log
            .split_once("#include <...>")?
            .1
            .lines()
            .skip(1)
            .take_while(|line| line.starts_with(' '));
        let libraries = folders
            .map(str::trim)
            .filter(|folder| Path::new(folder).join("stdlib.h").exists());
        let enums = macros
            .contains("__ARM_SIZEOF_MINIMAL_ENUM 1")
            .then(|| "-fshort-enums".to_owned());
        Some(
            libraries
                .map(|folder| format!("-isystem{folder}"))
                .chain(enums)
                .collect(),
        )
    };
    FLAGS.get_or_init(|| {
        request
            .environment
            .is_bare
            .then(ask)
            .flatten()
            .unwrap_or_default()
    })
}
