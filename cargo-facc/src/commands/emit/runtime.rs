//! Turns the runtime into files that lie in one folder and need no flags.
//!
//! What the runtime's build script passes on the command line is said here with pragmas and macros.

use super::{Files, symbols};
use crate::commands::sources::RUNTIME_FILES;
use crate::system::env::{self, Tool};
use anyhow::{Context, Result, ensure};
use facc_core::parallel;
use std::fs;
use std::path::Path;

const PROLOGUE: &str = "facc-prologue.h";

/// gcc takes long over the codelets at any higher level, and gains nothing.
const KERNEL_OPTIONS: &str =
    r#""O1", "no-fast-math", "fp-contract=fast", "expensive-optimizations", "no-tree-ter""#;
const OTHER_OPTIONS: &str = r#""O3""#;

const SETTINGS: &str = "\
#define FACC_NATIVE 2
#ifdef __x86_64__
#define FACC_HAVE_AVX2
#endif
";

/// `passes.c` is compiled a second time between these two, for AVX2.
const AVX2_START: &str = r#"#ifdef __x86_64__
#define FACC_PASSES facc_passes_avx2
#ifdef __clang__
#include <immintrin.h>
#include <math.h>
#include <string.h>
#pragma clang attribute push(__attribute__((target("avx2"))), apply_to = function)
#define __AVX2__ 1
#else
#pragma GCC target("avx2")
#endif
"#;
const AVX2_END: &str = "\
#ifdef __clang__
#pragma clang attribute pop
#endif
#endif
";

/// The warnings that are switched off. The first two let each compiler pass over the names that only the other has.
const WARNINGS: &str = "pragmas unknown-warning-option pedantic c11-extensions unknown-pragmas attributes unused-parameter \
    unused-variable unused-but-set-variable unused-function unused-value unused-macros missing-field-initializers \
    missing-prototypes missing-declarations missing-braces sign-compare conversion sign-conversion float-conversion \
    double-promotion float-equal cast-qual cast-align shadow vla declaration-after-statement undef switch-enum \
    switch-default redundant-decls maybe-uninitialized psabi overflow bad-function-cast c++-compat";

/// The runtime's files. Their symbols are not hidden or renamed until `symbols` fills its header, so that the verifier
/// can call them.
pub fn files() -> Files {
    let mut files = Files::new();
    files.insert(PROLOGUE.into(), prologue_header().into());
    files.insert(symbols::NAMES_HEADER.into(), Vec::new());

    for &(name, text) in RUNTIME_FILES {
        let text = with_flat_includes(text);
        if name == "passes.c" {
            let body = optimised(OTHER_OPTIONS) + &hidden(&text);
            let avx2 = prologue() + AVX2_START + &body + AVX2_END;
            files.insert(emitted_name("passes_avx2.c"), avx2.into());
        }

        let emitted = if !name.ends_with(".c") {
            hidden(&text)
        } else if name.ends_with("_f32.c") || name.ends_with("_f64.c") {
            kernels_file(&text)
        } else {
            prologue() + &optimised(OTHER_OPTIONS) + SETTINGS + &hidden(&text)
        };
        files.insert(emitted_name(name), emitted.into());
    }
    files
}

/// The line that each of FACC's own C files starts with.
pub fn prologue() -> String {
    format!("#include \"{PROLOGUE}\"\n")
}

/// Prepares a file of generated codelets.
pub fn kernels_file(text: &str) -> String {
    prologue() + &optimised(KERNEL_OPTIONS) + &hidden(text)
}

/// The user's warnings are not meant for FACC's files.
fn prologue_header() -> String {
    let mut text = String::from("/* Included first by each of FACC's files. */\n");
    for warning in WARNINGS.split(' ') {
        text += &format!("#pragma GCC diagnostic ignored \"-W{warning}\"\n");
    }
    text + &format!("\n#include \"{}\"\n", symbols::NAMES_HEADER)
}

/// Every name starts with `facc`, so that none hides a header of the user's.
fn emitted_name(name: &str) -> String {
    if name.starts_with("facc") {
        name.into()
    } else {
        format!("facc-{name}")
    }
}

/// Makes each `#include` of one of the runtime's headers name it as it is in the emitted folder.
fn with_flat_includes(text: &str) -> String {
    let mut flat = String::new();
    for line in text.split_inclusive('\n') {
        if let Some((before, rest)) = line.split_once("#include \"")
            && let Some((path, after)) = rest.split_once('"')
            && let Some(name) = path.rsplit('/').next()
            && RUNTIME_FILES.iter().any(|(known, _)| *known == name)
        {
            flat += &format!("{before}#include \"{}\"{after}", emitted_name(name));
        } else {
            flat += line;
        }
    }
    flat
}

/// What gcc would be told on its command line. clang has no such pragma.
fn optimised(options: &str) -> String {
    format!(
        "#if defined __GNUC__ && !defined __clang__ && defined __OPTIMIZE__\n\
         #pragma GCC optimize({options})\n\
         #endif\n"
    )
}

/// Hides all that a file declares, apart from what it gets from the system's headers.
fn hidden(text: &str) -> String {
    let mut hidden =
        String::from("#ifdef FACC_EMITTED\n#pragma GCC visibility push(hidden)\n#endif\n");
    for line in text.lines() {
        if line.starts_with("#include <") {
            hidden += &format!(
                "#pragma GCC visibility push(default)\n{line}\n#pragma GCC visibility pop\n"
            );
        } else {
            hidden += &format!("{line}\n");
        }
    }
    hidden + "#ifdef FACC_EMITTED\n#pragma GCC visibility pop\n#endif\n"
}

/// Compiles the files into `archive` as the user will, so that the adapters are verified on this very code.
pub fn compile(files: &Files, archive: &Path) -> Result<()> {
    let folder = archive.with_file_name("runtime");
    fs::create_dir(&folder)?;

    let mut sources = Vec::new();
    for (name, bytes) in files {
        fs::write(folder.join(name), bytes)?;
        if name.ends_with(".c") {
            sources.push(name.as_str());
        }
    }

    let objects = parallel::map(env::cores(), sources, |source| compile_one(source, &folder));
    let objects = objects.into_iter().collect::<Result<Vec<String>>>()?;

    let mut arguments = vec!["crs", "runtime.a"];
    arguments.extend(objects.iter().map(String::as_str));
    run(Tool::Archiver, &arguments, &folder)?;
    Ok(fs::rename(folder.join("runtime.a"), archive)?)
}

/// Returns the name of the object.
fn compile_one(source: &str, folder: &Path) -> Result<String> {
    run(Tool::CCompiler, &["-c", "-O2", "-fPIC", source], folder)?;
    Ok(source.replace(".c", ".o"))
}

fn run(tool: Tool, arguments: &[&str], folder: &Path) -> Result<()> {
    let program = tool.command_line();
    let output = tool.command().args(arguments).current_dir(folder).output();
    let output = output.with_context(|| {
        format!("cannot run {program}\nhelp: `cargo facc doctor` says what is missing")
    })?;

    ensure!(
        output.status.success(),
        "{program} cannot build FACC's runtime:\n{}\nhelp: set CC to gcc or clang",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_quoted_header_is_in_the_folder() {
        let files = files();
        for (name, text) in &files {
            for line in String::from_utf8_lossy(text).lines() {
                if let Some(rest) = line.strip_prefix("#include \"") {
                    let (header, _) = rest.split_once('"').unwrap();
                    assert!(files.contains_key(header), "{name} includes {header}");
                }
            }
        }
    }
}
