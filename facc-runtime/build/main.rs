//! Generates and compiles the runtime's C, always optimised, and describes the runtime to `facc-build`.

#![warn(clippy::disallowed_methods)]

mod files;
mod settings;
mod sources;

use facc_kernels::compiler::Compiler;
use facc_kernels::{Dialect, Family, parallel};
use settings::{Kernels, Settings};
use sources::{Source, Sources};
use std::path::{Path, PathBuf};
use std::{fs, process};

const LIBRARY: &str = "facc_runtime2";

fn main() {
    println!("cargo:rerun-if-changed=c");
    println!("cargo:rerun-if-changed=include");

    println!(
        "cargo:rustc-check-cfg=cfg(kernels, values(\"fftw\", \"rustfft\", \"portable\", \"none\"))"
    );
    println!("cargo:rustc-check-cfg=cfg(c_is_absent)");

    let mut settings = Settings::from_environment();
    let failure = build(&settings).err();
    if let Some(why) = &failure {
        println!(
            "cargo:warning=facc: the originals run, since the runtime cannot be built: {}",
            why.replace('\n', " ")
        );
        println!("cargo:rustc-cfg=c_is_absent");
        settings.kernels = Kernels::None;
    }
    println!("cargo:rustc-cfg=kernels=\"{}\"", settings.kernels.name());
    describe(&settings, &failure.unwrap_or_default());
}

/// Builds the C with vectors, or else without. An old assembler, for one, does not know the wide ones.
fn build(settings: &Settings) -> Result<(), String> {
    let compiler = Compiler::find()?;
    let tool = &compiler.tool;
    let family = Family::of(
        tool.is_like_clang() || tool.is_like_clang_cl(),
        tool.is_like_msvc(),
    );
    let dialect = Dialect::new(&settings.target, &settings.target_features, family);

    let build_for = |dialect: &Dialect| {
        let sources = Sources::prepare(settings, dialect);
        sources.write_lists(settings);
        build_archives(settings, &compiler, &sources)
    };
    match build_for(&dialect) {
        Err(why) if dialect != dialect.plain() => {
            build_for(&dialect.plain())?;
            println!("cargo:warning=facc: the kernels use no vectors, since {why}");
            Ok(())
        }
        result => result,
    }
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
fn build_archives(
    settings: &Settings,
    compiler: &Compiler,
    sources: &Sources,
) -> Result<(), String> {
    let all = [&sources.codelets[..], &sources.shared, &sources.for_target].concat();
    let mut flags = [&sources.shared_flags[..], &sources.target_flags].concat();
    let sanitizer_flags = sanitizer_flags(compiler);

    let objects = compile_all(compiler, &all, &flags, &settings.out, settings.jobs)?;
    cc::Build::new()
        .objects(&objects)
        .cargo_metadata(sanitizer_flags.is_empty())
        .try_compile(LIBRARY)
        .map_err(|error| error.to_string())?;
    if sanitizer_flags.is_empty() {
        return Ok(());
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
    let sanitized = compile_all(compiler, &all[codelets..], &flags, &folder, settings.jobs)?;
    cc::Build::new()
        .objects(&objects[..codelets])
        .objects(sanitized)
        .out_dir(folder)
        .try_compile(LIBRARY)
        .map_err(|error| error.to_string())
}

/// Compiles each source with the `common` flags and then its own. Returns the objects, in the order of the sources.
fn compile_all(
    compiler: &Compiler,
    sources: &[Source],
    common: &[String],
    folder: &Path,
    jobs: usize,
) -> Result<Vec<PathBuf>, String> {
    let numbered = sources.iter().enumerate().collect();
    let objects = parallel::map_widely(jobs, numbered, |(index, source)| {
        let stem = source.path.file_stem().unwrap_or_default();
        let object = folder.join(format!("{index}-{}.o", stem.to_string_lossy()));
        compiler.compile(&source.path, &[common, &source.flags].concat(), &object)?;
        Ok(object)
    });
    objects.into_iter().collect()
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

/// Sets the metadata that the `facc` crate hands on to its users' build scripts. `failure` is empty if the C was built.
fn describe(settings: &Settings, failure: &str) {
    let archive = settings.out.join(format!("lib{LIBRARY}.a"));
    let board = settings.board.clone().unwrap_or_default();

    println!("cargo:INCLUDE={}", settings.root.join("include").display());
    println!("cargo:ARCHIVE={}", archive.display());
    println!("cargo:BACKEND={}", settings.backend());
    println!("cargo:KERNELS={}", settings.kernels.name());
    println!("cargo:STATS={}", settings.has_stats);
    println!("cargo:BOARD={}", board.display());
    println!("cargo:FAILURE={}", failure.replace('\n', " "));
    println!("cargo:MODEL={}", settings.has_model);
}
