//! Builds the versions of a library, each as a shared object.

use super::Library;
use crate::compile::run;
use anyhow::{Context, Result};
use facc_build::Report;
use facc_build::standalone::{self, Caller, CompilerSettings, Config};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const HARNESS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/c/loops");
const SHARED: [&str; 3] = ["-shared", "-Wl,-Bsymbolic,-z,now", "-lm"];
const CHECKS: [&str; 3] = [
    "-O0",
    "-fsanitize=signed-integer-overflow,float-cast-overflow,shift-exponent,bounds",
    "-fsanitize-undefined-trap-on-error",
];

/// Compiles the objects that the libraries in the subfolders of `root` are linked with.
pub fn harness(root: &Path) -> Result<()> {
    let sources =
        ["arena", "arguments", "level", "trials"].map(|name| format!("{HARNESS}/{name}.c"));
    run(Command::new("cc")
        .current_dir(root)
        .args(["-c", "-O2", "-fPIC", "-Wall", "-Wextra", "-Werror"])
        .args(sources))
}

fn compiler(library: &Library) -> Command {
    let mut command = Command::new(library.compiler);
    command
        .args(["-fPIC", "-w"])
        .arg(format!("-O{}", library.opt_level))
        .args(&library.flags);
    command
}

fn source_file(library: &Library, folder: &Path) -> PathBuf {
    folder.join(if library.is_cpp {
        "library.cpp"
    } else {
        "library.c"
    })
}

/// Whether the library's compiler accepts this text.
pub fn is_valid(library: &Library, source: &str) -> Result<bool> {
    let language = if library.is_cpp { "c++" } else { "c" };
    let mut child = compiler(library)
        .args(["-fsyntax-only", "-x", language, "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;
    child
        .stdin
        .take()
        .context("the compiler has no input")?
        .write_all(source.as_bytes())?;
    Ok(child.wait()?.success())
}

/// Makes `plain.so`, `checked.so`, which traps at undefined behaviour, and `callers.so`.
pub fn without_facc(library: &Library, folder: &Path) -> Result<()> {
    let source = source_file(library, folder);
    let command = format!(
        "/* {} -O{} {} */",
        library.compiler,
        library.opt_level,
        library.flags.join(" ")
    );
    fs::write(&source, format!("{command}\n{}", library.source()))?;
    fs::write(folder.join("callers.c"), library.callers())?;

    for (name, flags) in [("plain.so", &[][..]), ("checked.so", &CHECKS)] {
        run(compiler(library)
            .args(flags)
            .arg(&source)
            .args(SHARED)
            .arg("-o")
            .arg(folder.join(name)))?;
    }
    run(Command::new("cc")
        .current_dir(folder)
        .args([
            "-fPIC",
            "-Werror",
            "-I",
            HARNESS,
            "callers.c",
            "../arena.o",
            "../arguments.o",
            "../trials.o",
        ])
        .args(SHARED)
        .args(["-o", "callers.so"]))
}

/// Makes `facc.so`.
pub fn with_facc(library: &Library, folder: &Path) -> Result<Report> {
    let mut environment = crate::environment(folder);
    environment.jobs = 1;
    environment.caller = Caller::Program(CompilerSettings {
        opt_level: library.opt_level,
        c_compiler: (!library.is_cpp).then(|| library.compiler.into()),
    });
    let config = Config {
        files: vec![source_file(library, folder)],
        flags: library.flags.iter().map(|flag| flag.to_string()).collect(),
        reorder_sums: library.reorders,
        ..Config::default()
    };
    let outcome = standalone::build(&config, "loops", &environment, |_| {})?;

    run(compiler(library)
        .current_dir(folder)
        .args([
            "../level.o",
            "-Wl,--wrap=facc2_vector_level,--whole-archive",
        ])
        .args(&outcome.archives)
        .arg("-Wl,--no-whole-archive")
        .args(SHARED)
        .args(["-o", "facc.so"]))?;
    Ok(outcome.report)
}
