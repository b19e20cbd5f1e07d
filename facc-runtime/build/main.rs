//! Generates and compiles the runtime's C, always optimised, and describes the runtime to `facc-build`.

#![warn(clippy::disallowed_methods)]

mod files;
mod settings;
mod sources;

use facc_kernels::compiler::Compiler;
use facc_kernels::parallel;
use settings::Settings;
use sources::{Source, Sources};
use std::path::{Path, PathBuf};
use std::{fs, process};

const LIBRARY: &str = "facc_runtime2";

fn main() {
    println!("cargo:rerun-if-changed=c");
    println!("cargo:rerun-if-changed=include");

    let settings = Settings::from_environment();
    println!(
        "cargo:rustc-check-cfg=cfg(kernels, values(\"fftw\", \"rustfft\", \"portable\", \"none\"))"
    );
    println!("cargo:rustc-cfg=kernels=\"{}\"", settings.kernels.name());

    let compiler = Compiler::find();
    let sources = Sources::prepare(&settings, &compiler);
    sources.write_lists(&settings);
    build_archives(&settings, &compiler, &sources);
    describe(&settings);
}

fn fail(message: &str) -> ! {
    eprintln!("\nerror: facc: {message}\n");
    process::exit(1)
}

fn write(file: &Path, text: &str) {
    if let Err(error) = fs::write(file, text) {
        fail(&format!("cannot write {}: {error}", file.display()));
    }
}

/// Builds the plain archive, which the verifier always uses. Under a sanitizer the program links a second one.
fn build_archives(settings: &Settings, compiler: &Compiler, sources: &Sources) {
    let all = [&sources.codelets[..], &sources.shared, &sources.for_target].concat();
    let mut flags = [&sources.shared_flags[..], &sources.target_flags].concat();
    let sanitizer_flags = sanitizer_flags(compiler);

    let objects = compile_all(compiler, &all, &flags, &settings.out, settings.jobs);
    cc::Build::new()
        .objects(&objects)
        .cargo_metadata(sanitizer_flags.is_empty())
        .compile(LIBRARY);
    if sanitizer_flags.is_empty() {
        return;
    }

    let folder = settings.out.join("sanitized");
    if let Err(error) = fs::create_dir_all(&folder) {
        fail(&format!(
            "cannot write in {}: {error}",
            settings.out.display()
        ));
    }

    // The generated codelets call nothing that a sanitizer sees, so their objects are used again.
    let codelets = sources.codelets.len();
    flags.extend(sanitizer_flags.iter().map(ToString::to_string));
    let sanitized = compile_all(compiler, &all[codelets..], &flags, &folder, settings.jobs);
    cc::Build::new()
        .objects(&objects[..codelets])
        .objects(sanitized)
        .out_dir(folder)
        .compile(LIBRARY);
}

/// Compiles each source with the `common` flags and then its own. Returns the objects, in the order of the sources.
fn compile_all(
    compiler: &Compiler,
    sources: &[Source],
    common: &[String],
    folder: &Path,
    jobs: usize,
) -> Vec<PathBuf> {
    let numbered = sources.iter().enumerate().collect();
    parallel::map_widely(jobs, numbered, |(index, source)| {
        let stem = source.path.file_stem().unwrap_or_default();
        let object = folder.join(format!("{index}-{}.o", stem.to_string_lossy()));
        compiler.compile(&source.path, &[common, &source.flags].concat(), &object);
        object
    })
}

/// The flags with which the runtime gives no false alarm under the sanitizer that `CFLAGS` ask for.
fn sanitizer_flags(compiler: &Compiler) -> &'static [&'static str] {
    let mut sanitizers = Vec::new();
    for flag in compiler.tool.args() {
        if let Some(list) = flag
            .to_str()
            .unwrap_or_default()
            .strip_prefix("-fsanitize=")
        {
            sanitizers.extend(list.split(','));
        }
    }

    if sanitizers.contains(&"thread") {
        // ThreadSanitizer sees the runtime's calls of memcpy, so it must also see the atomics that order them.
        // It would miss those of the fast path, which is inlined into adapters.
        &["-fsanitize=thread", "-DFACC_NO_SHORT_WAY"]
    } else if sanitizers.contains(&"memory") {
        // MemorySanitizer would take every result of a kernel for uninitialised, so the originals run.
        &["-DFACC_STANDS_ASIDE=1"]
    } else {
        &[]
    }
}

/// Sets the metadata that the `facc` crate hands on to its users' build scripts.
fn describe(settings: &Settings) {
    let archive = settings.out.join(format!("lib{LIBRARY}.a"));
    let board = settings.board.clone().unwrap_or_default();

    println!("cargo:INCLUDE={}", settings.root.join("include").display());
    println!("cargo:ARCHIVE={}", archive.display());
    println!("cargo:BACKEND={}", settings.backend());
    println!("cargo:KERNELS={}", settings.kernels.name());
    println!("cargo:STATS={}", settings.has_stats);
    println!("cargo:BOARD={}", board.display());
    println!("cargo:MODEL={}", settings.has_model);
}
