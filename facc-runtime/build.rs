//! Generates and compiles the runtime's C, always optimised, and describes the runtime to `facc-build`.

use facc_kernels::compiler::Compiler;
use facc_kernels::{Isa, Precision, Unit, library};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, thread};

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn enabled(feature: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{}", feature.to_uppercase())).is_some()
}

fn is_bare() -> bool {
    variable("CARGO_CFG_TARGET_OS") == "none"
}

fn fail(message: &str) -> ! {
    eprintln!("\nerror: facc: {message}\n");
    std::process::exit(1)
}

/// The description of the board that a feature selects.
fn board() -> Option<PathBuf> {
    match Vec::from_iter(
        ["powerquad", "ffta"]
            .into_iter()
            .filter(|board| enabled(board)),
    )[..]
    {
        [] => None,
        [board] => Some(
            Path::new(&variable("CARGO_MANIFEST_DIR"))
                .join("boards")
                .join(board)
                .join("board.toml"),
        ),
        ref boards => fail(&format!(
            "the features `{}` are both on, and a program runs on one board\n\
             help: turn one off; features add up across crates, and `cargo tree -e features -i facc` shows who asks for each",
            boards.join("` and `")
        )),
    }
}

/// The bytes that plans and scratch may take where there is no heap.
fn arena() -> usize {
    println!("cargo:rerun-if-env-changed=FACC_ARENA");
    let Ok(given) = env::var("FACC_ARENA") else {
        return 32768;
    };
    given.parse::<usize>().ok().filter(|bytes| (1024..1 << 30).contains(bytes)).map_or_else(
        || fail(&format!("FACC_ARENA is set to {given:?}\nhelp: give a number of bytes from 1024, or unset it")),
        |bytes| bytes / 64 * 64,
    )
}

/// A C file, and the flags that only it has.
struct Source {
    path: PathBuf,
    flags: Vec<String>,
}

impl Source {
    fn new(path: PathBuf, flags: &[&str]) -> Source {
        Source {
            path,
            flags: flags.iter().map(|flag| flag.to_string()).collect(),
        }
    }
}

/// The files of `c/` with these names, which are parted by spaces.
fn written(names: &str, flags: &[&str]) -> Vec<Source> {
    let folder = Path::new(&variable("CARGO_MANIFEST_DIR")).join("c");
    names
        .split(' ')
        .map(|name| Source::new(folder.join(format!("{name}.c")), flags))
        .collect()
}

fn write(file: PathBuf, text: &str) -> PathBuf {
    fs::write(&file, text)
        .unwrap_or_else(|error| fail(&format!("cannot write {}: {error}", file.display())));
    file
}

/// The sources of FACC's own kernels and their planner, the slowest to compile first. Their headers are left in `out`.
fn native(out: &Path, compiler: &Compiler) -> Vec<Source> {
    let isas = Isa::of_target(&variable("TARGET"));
    let flags = if compiler.tool.is_like_msvc() {
        &[]
    } else {
        library::flags(compiler.tool.is_like_clang())
    };
    let mut sources = Vec::new();
    for &isa in isas.iter().rev() {
        for precision in Precision::ALL {
            let unit = Unit { isa, precision };
            sources.push(Source::new(
                write(
                    out.join(format!("{}.c", unit.name())),
                    &library::codelets(unit),
                ),
                flags,
            ));
        }
    }

    sources.push(Source::new(
        write(out.join("index.c"), &library::index(isas)),
        &[],
    ));
    for (name, text) in library::SOURCES {
        let file = write(out.join(name), text);
        if name.ends_with(".c") {
            sources.push(Source::new(file, &[]));
        }
    }
    sources.extend(written(
        "dft/native/choose dft/native/convolution dft/native/passes dft/native/plan dft/native/roots",
        &[],
    ));
    sources
}

/// Gives the objects, in the order of the sources. Each is compiled with the `common` flags and then its own.
fn compile_all(
    compiler: &Compiler,
    sources: &[Source],
    common: &[String],
    out: &Path,
) -> Vec<PathBuf> {
    let mut objects = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        objects.push(out.join(format!(
            "{index}-{}.o",
            source.path.file_stem().unwrap_or_default().display()
        )));
    }

    let pending = Mutex::new(sources.iter().zip(&objects));
    let next = || {
        pending
            .lock()
            .expect("no worker panics with the lock")
            .next()
    };
    thread::scope(|scope| {
        for _ in 0..variable("NUM_JOBS").parse().unwrap_or(1).clamp(1, 8) {
            scope.spawn(|| {
                while let Some((source, object)) = next() {
                    compiler.compile(&source.path, &[common, &source.flags].concat(), object);
                }
            });
        }
    });
    objects
}

/// The flags with which the runtime gives no false alarm under the sanitizer that `CFLAGS` ask for.
fn for_sanitizer(compiler: &Compiler) -> &'static [&'static str] {
    let mut sanitizers = Vec::new();
    for flag in compiler.tool.args() {
        let list = flag
            .to_str()
            .and_then(|flag| flag.strip_prefix("-fsanitize="));
        sanitizers.extend(list.unwrap_or_default().split(','));
    }

    if sanitizers.contains(&"thread") {
        // It sees the runtime's calls of memcpy, so it must see the atomics that order them. An adapter's it does not see.
        &["-fsanitize=thread", "-DFACC_NO_SHORT_WAY"]
    } else if sanitizers.contains(&"memory") {
        // It would take every result of a kernel for uninitialised.
        &["-DFACC_STANDS_ASIDE=1"]
    } else {
        &[]
    }
}

fn main() {
    println!("cargo:rerun-if-changed=c");
    println!("cargo:rerun-if-changed=include");
    let (out, has_native, board) = (variable("OUT_DIR"), enabled("native"), board());
    let [fftw, rustfft] = ["fftw", "rustfft"].map(|feature| enabled(feature) && !is_bare());
    // Unoptimised rustfft is slower than the unoptimised C that it would replace.
    let (backend, kernels) = match (fftw, rustfft, variable("OPT_LEVEL") != "0") {
        (true, ..) => (if has_native { "fftw+native" } else { "fftw" }, "fftw"),
        (_, true, true) => (
            if has_native {
                "native+rustfft"
            } else {
                "rustfft"
            },
            "rustfft",
        ),
        _ if has_native => ("native", "none"),
        (_, true, false) => ("rustfft", "portable"),
        _ => ("none", "none"),
    };
    println!(
        "cargo:rustc-check-cfg=cfg(kernels, values(\"fftw\", \"rustfft\", \"portable\", \"none\"))"
    );
    println!("cargo:rustc-cfg=kernels=\"{kernels}\"");

    let compiler = Compiler::find();
    let level = if is_bare() || compiler.tool.is_like_msvc() {
        "-O2"
    } else {
        "-O3"
    };
    let mut flags = vec![format!("-I{out}")];
    let mut sources = Vec::new();
    if has_native {
        let share = ["fftw", "rustfft", "none"]
            .iter()
            .position(|other| *other == kernels)
            .unwrap_or(2);
        flags.push(format!("-DFACC_NATIVE={share}"));
        sources = native(Path::new(&out), &compiler);
        sources.extend(written("dft/fused dft/real_fused", &[level]));
    }
    let everywhere = "dft/bluestein host/count dft/dft host/engine dft/fixed dft/passes dft/plan dft/portable dft/real dft/relatives dft/rows host/switch guard/tables";
    sources.extend(written(everywhere, &[level]));
    if !is_bare() {
        sources.extend(written(
            "host/cache host/memory host/pages guard/patterns host/scratch guard/trial guard/verdicts",
            &[level],
        ));
    }

    // How to compile the same for the host, where a cross build may run its experiments: a flag or a file in each line.
    let mut listed = flags.clone();
    listed.extend(
        sources
            .iter()
            .map(|source| source.path.display().to_string()),
    );
    write(Path::new(&out).join("sources.txt"), &listed.join("\n"));

    flags.push("-Iinclude".into());
    if is_bare() {
        flags.push("-DFACC_BARE".into());
        sources.extend(written(
            "host/bare",
            &[&format!("-DFACC_ARENA={}", arena())],
        ));
    } else if kernels == "portable" || kernels == "none" {
        sources.extend(written(
            "dft/no_backend",
            &[&format!(
                "-DFACC_PORTABLE={}",
                u8::from(kernels == "portable")
            )],
        ));
    }
    if variable("CARGO_CFG_TARGET_ARCH") == "x86_64" && variable("CARGO_CFG_TARGET_ENV") != "msvc" {
        flags.push("-DFACC_HAVE_AVX2".into());
        sources.extend(written(
            "dft/passes",
            &[level, "-mavx2", "-DFACC_PASSES=facc_passes_avx2"],
        ));
    }
    let objects = compile_all(&compiler, &sources, &flags, Path::new(&out));
    let sanitized = for_sanitizer(&compiler);
    cc::Build::new()
        .objects(&objects)
        .cargo_metadata(sanitized.is_empty())
        .compile("facc_runtime2");

    // The verifier keeps the plain archive. The generated codelets call nothing that a sanitizer sees, and stay as they are.
    if !sanitized.is_empty() {
        let folder = Path::new(&out).join("sanitized");
        fs::create_dir_all(&folder)
            .unwrap_or_else(|error| fail(&format!("cannot write in {out}: {error}")));
        flags.extend(sanitized.iter().map(|flag| flag.to_string()));
        let codelets = if has_native {
            Isa::of_target(&variable("TARGET")).len() * Precision::ALL.len()
        } else {
            0
        };
        let again = compile_all(&compiler, &sources[codelets..], &flags, &folder);
        cc::Build::new()
            .objects(&objects[..codelets])
            .objects(again)
            .out_dir(folder)
            .compile("facc_runtime2");
    }

    println!(
        "cargo:INCLUDE={}",
        Path::new(&variable("CARGO_MANIFEST_DIR"))
            .join("include")
            .display()
    );
    println!(
        "cargo:ARCHIVE={}",
        Path::new(&out).join("libfacc_runtime2.a").display()
    );
    println!("cargo:BACKEND={backend}");
    println!("cargo:KERNELS={kernels}");
    println!("cargo:STATS={}", enabled("stats"));
    println!("cargo:BOARD={}", board.unwrap_or_default().display());
    println!("cargo:MODEL={}", enabled("model"));
}
