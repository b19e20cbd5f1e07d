//! The runtime as files that lie in one folder and need no flags.

use super::{Files, symbols};
use crate::commands::worker::RUNTIME;
use anyhow::{Context, Result, ensure};
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs, thread};

/// gcc takes long over the codelets at any higher level, and gains nothing.
const KERNELS: &str =
    "\"O1\", \"no-fast-math\", \"fp-contract=fast\", \"expensive-optimizations\", \"no-tree-ter\"";
const WIDE: [&str; 2] = [
    "#ifdef __x86_64__\n#define FACC_PASSES facc_passes_avx2\n#ifdef __clang__\n#include <immintrin.h>\n#include <math.h>\n#include <string.h>\n\
     #pragma clang attribute push(__attribute__((target(\"avx2\"))), apply_to = function)\n#define __AVX2__ 1\n\
     #else\n#pragma GCC target(\"avx2\")\n#endif\n",
    "#ifdef __clang__\n#pragma clang attribute pop\n#endif\n#endif\n",
];
const PROLOGUE: &str = "facc-prologue.h";
/// The first two let each compiler pass over the names that only the other has.
const WARNINGS: &str = "pragmas unknown-warning-option pedantic c11-extensions unknown-pragmas attributes unused-parameter \
    unused-variable unused-but-set-variable unused-function unused-value unused-macros missing-field-initializers \
    missing-prototypes missing-declarations missing-braces sign-compare conversion sign-conversion float-conversion \
    double-promotion float-equal cast-qual cast-align shadow vla declaration-after-statement undef switch-enum \
    switch-default redundant-decls maybe-uninitialized psabi overflow bad-function-cast c++-compat";

fn name(file: &str) -> String {
    if file.starts_with("facc") {
        file.into()
    } else {
        format!("facc-{file}")
    }
}

/// What gcc would be told on its command line. clang has no such pragma.
fn optimised(level: &str) -> String {
    format!(
        "#if defined __GNUC__ && !defined __clang__ && defined __OPTIMIZE__\n#pragma GCC optimize({level})\n#endif\n"
    )
}

/// What each file of FACC's own C starts with. The project's warnings and its strictness are not meant for it.
pub fn prologue() -> String {
    format!("#include \"{PROLOGUE}\"\n")
}

fn prologue_header() -> String {
    let mut text = String::from("/* Included first by each of FACC's files. */\n");
    for warning in WARNINGS.split(' ') {
        text += &format!("#pragma GCC diagnostic ignored \"-W{warning}\"\n");
    }
    text + &format!("\n#include \"{}\"\n", symbols::NAMES)
}

/// Hides all that a file declares, apart from what it gets from the system's headers.
fn hidden(text: &str) -> String {
    let when_emitted =
        |pragma: &str| format!("#ifdef FACC_EMITTED\n#pragma GCC visibility {pragma}\n#endif\n");
    let mut new = when_emitted("push(hidden)");
    for line in text.lines() {
        if line.starts_with("#include <") {
            new += &format!(
                "#pragma GCC visibility push(default)\n{line}\n#pragma GCC visibility pop\n"
            );
        } else {
            new += &format!("{line}\n");
        }
    }
    new + &when_emitted("pop")
}

pub fn kernels(text: &str) -> String {
    prologue() + &optimised(KERNELS) + &hidden(text)
}

/// Its symbols are not yet hidden or renamed, so that the verifier can call them. See `symbols`.
pub fn files() -> Files {
    let headers = Vec::from_iter(
        RUNTIME
            .iter()
            .map(|(file, _)| *file)
            .filter(|file| !file.ends_with(".c")),
    );
    let flat = |text: &str| {
        let mut text = text.to_owned();
        for folder in ["..", "host", "dft", "native"] {
            text = text.replace(&format!("#include \"{folder}/"), "#include \"");
        }
        headers.iter().fold(text, |text, file| {
            text.replace(
                &format!("#include \"{file}\""),
                &format!("#include \"{}\"", name(file)),
            )
        })
    };
    let settings = "#define FACC_NATIVE 2\n#ifdef __x86_64__\n#define FACC_HAVE_AVX2\n#endif\n";
    let mut files = Files::from([
        (PROLOGUE.into(), prologue_header().into()),
        (symbols::NAMES.into(), Vec::new()),
    ]);
    for (file, text) in RUNTIME.iter() {
        let text = flat(text);
        if *file == "passes.c" {
            let wide = [
                &prologue(),
                WIDE[0],
                &optimised("\"O3\""),
                &hidden(&text),
                WIDE[1],
            ]
            .concat();
            files.insert(name("passes_avx2.c"), wide.into());
        }
        let text = match *file {
            _ if !file.ends_with(".c") => hidden(&text),
            _ if file.ends_with("_f32.c") || file.ends_with("_f64.c") => kernels(&text),
            _ => prologue() + &optimised("\"O3\"") + settings + &hidden(&text),
        };
        files.insert(name(file), text.into());
    }
    files
}

/// Compiles it as the user will, so that the adapters are verified on this very code.
pub fn compile(files: &Files, archive: &Path) -> Result<()> {
    let folder = archive.with_file_name("runtime");
    fs::create_dir(&folder)?;
    files
        .iter()
        .try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes))?;
    let run = |variable: &str, usual: &str, arguments: &[&str]| {
        let program = env::var(variable).unwrap_or(usual.into());
        let mut words = program.split_whitespace();
        let output = Command::new(words.next().unwrap_or(usual))
            .args(words)
            .args(arguments)
            .current_dir(&folder)
            .output();
        let output = output.with_context(|| {
            format!("cannot run {program}\nhelp: `cargo facc doctor` says what is missing")
        })?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "{program} cannot build FACC's runtime:\n{complaint}\nhelp: set CC to gcc or clang"
        );
        Ok(())
    };
    let sources = Vec::from_iter(files.keys().filter(|name| name.ends_with(".c")));
    let pending = Mutex::new(sources.iter());
    let next = || pending.lock().ok()?.next();
    let work = || {
        std::iter::from_fn(next)
            .try_for_each(|source| run("CC", "cc", &["-c", "-O2", "-fPIC", source]))
    };
    thread::scope(|scope| {
        let workers = Vec::from_iter(
            (0..thread::available_parallelism().map_or(1, usize::from)).map(|_| scope.spawn(work)),
        );
        workers
            .into_iter()
            .try_for_each(|worker| worker.join().expect("no worker panics"))
    })?;
    let objects = Vec::from_iter(sources.iter().map(|source| source.replace(".c", ".o")));
    run(
        "AR",
        "ar",
        &Vec::from_iter(
            ["crs", "runtime.a"]
                .into_iter()
                .chain(objects.iter().map(String::as_str)),
        ),
    )?;
    Ok(fs::rename(folder.join("runtime.a"), archive)?)
}
