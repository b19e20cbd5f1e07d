//! Generates and compiles the runtime's C, always optimised, and describes the runtime to `facc-build`.

use std::env;
use std::path::{Path, PathBuf};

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

fn compiler() -> cc::Build {
    let mut build = cc::Build::new();
    build.include("include").opt_level(if is_bare() { 2 } else { 3 }).flag_if_supported("-std=gnu11");
    if is_bare() {
        build.define("FACC_BARE", None);
    }
    build
}

/// The description of the board that a feature selects.
fn board() -> Option<PathBuf> {
    match Vec::from_iter(["powerquad", "ffta"].into_iter().filter(|board| enabled(board)))[..] {
        [] => None,
        [board] => Some(Path::new(&variable("CARGO_MANIFEST_DIR")).join("boards").join(board).join("board.toml")),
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
    let Ok(given) = env::var("FACC_ARENA") else { return 32768 };
    given.parse::<usize>().ok().filter(|bytes| (1024..1 << 30).contains(bytes)).map_or_else(
        || fail(&format!("FACC_ARENA is set to {given:?}\nhelp: give a number of bytes from 1024, or unset it")),
        |bytes| bytes / 64 * 64,
    )
}

/// The objects of FACC's own kernels. Their headers are left in OUT_DIR, and their sources are added to `listed`.
#[cfg(feature = "native")]
fn native(out: &Path, listed: &mut Vec<PathBuf>) -> Vec<PathBuf> {
    use facc_kernels::{Isa, Precision, Unit, library};
    let write = |name: &str, text: &str| {
        std::fs::write(out.join(name), text).unwrap_or_else(|error| panic!("cannot write {name} in OUT_DIR: {error}"));
        out.join(name)
    };
    let isas = Isa::of_target(&variable("TARGET"));
    let mut planner = compiler();
    planner.include(out).opt_level(2).file(write("index.c", &library::index(isas)));
    let sources = library::SOURCES.map(|(name, text)| write(name, text));
    planner.files(sources.iter().filter(|path| path.extension().is_some_and(|extension| extension == "c")));
    planner.files("choose convolution passes plan roots".split(' ').map(|name| format!("c/native/{name}.c")));

    let mut generated = compiler();
    let tool = generated.get_compiler();
    generated.include(out).warnings(false);
    if !tool.is_like_msvc() {
        generated.flags(library::flags(tool.is_like_clang()));
    }
    let units = isas.iter().rev().flat_map(|&isa| Precision::ALL.map(|precision| Unit { isa, precision }));
    listed.extend(planner.get_files().map(Path::to_owned));
    listed.extend(units.clone().map(|unit| out.join(format!("{}.c", unit.name()))));
    let units = std::sync::Mutex::new(units);
    let next = || units.lock().expect("no worker panics with the lock").next();
    let compile = |unit: Unit| {
        generated.clone().file(write(&format!("{}.c", unit.name()), &library::codelets(unit))).compile_intermediates()
    };
    std::thread::scope(|scope| {
        let work = || std::iter::from_fn(next).flat_map(compile).collect::<Vec<_>>();
        let workers: Vec<_> =
            (0..variable("NUM_JOBS").parse().unwrap_or(1).min(8)).map(|_| scope.spawn(work)).collect();
        let mut objects = planner.compile_intermediates();
        objects.extend(workers.into_iter().flat_map(|worker| worker.join().expect("the kernels compile")));
        objects.sort();
        objects
    })
}

fn main() {
    println!("cargo:rerun-if-changed=c");
    println!("cargo:rerun-if-changed=include");
    let (out, has_native, board) = (variable("OUT_DIR"), enabled("native"), board());
    let [fftw, rustfft] = ["fftw", "rustfft"].map(|feature| enabled(feature) && !is_bare());
    // Unoptimised rustfft is slower than the unoptimised C that it would replace.
    let (backend, kernels) = match (fftw, rustfft, variable("OPT_LEVEL") != "0") {
        (true, ..) => (if has_native { "fftw+native" } else { "fftw" }, "fftw"),
        (_, true, true) => (if has_native { "native+rustfft" } else { "rustfft" }, "rustfft"),
        _ if has_native => ("native", "none"),
        (_, true, false) => ("rustfft", "portable"),
        _ => ("none", "none"),
    };
    println!("cargo:rustc-check-cfg=cfg(kernels, values(\"fftw\", \"rustfft\", \"portable\", \"none\"))");
    println!("cargo:rustc-cfg=kernels=\"{kernels}\"");

    let mut build = compiler();
    let names = "bluestein count dft engine fixed passes plan portable real relatives rows switch tables".split(' ');
    build.files(names.map(|name| format!("c/{name}.c")));
    if !is_bare() {
        build.files("cache memory pages scratch trial verdicts".split(' ').map(|name| format!("c/{name}.c")));
    }
    let (mut flags, mut listed) = (vec![format!("-I{out}")], Vec::<PathBuf>::new());
    #[cfg(feature = "native")]
    {
        let share = ["fftw", "rustfft", "none"].iter().position(|other| *other == kernels).unwrap_or(2);
        build.include(&out).define("FACC_NATIVE", share.to_string().as_str());
        build.files(["c/fused.c", "c/real_fused.c"]).objects(native(Path::new(&out), &mut listed));
        flags.push(format!("-DFACC_NATIVE={share}"));
    }
    // How to compile the same for the host, where a cross build may run its experiments: a flag or a file in each line.
    listed.extend(build.get_files().map(Path::to_owned));
    flags.extend(listed.iter().map(|file| Path::new(&variable("CARGO_MANIFEST_DIR")).join(file).display().to_string()));
    std::fs::write(Path::new(&out).join("sources.txt"), flags.join("\n"))
        .unwrap_or_else(|error| fail(&format!("cannot write in {out}: {error}")));
    if is_bare() {
        build.file("c/bare.c").define("FACC_ARENA", arena().to_string().as_str());
    } else if kernels == "portable" || kernels == "none" {
        build.file("c/no_backend.c").define("FACC_PORTABLE", if kernels == "portable" { "1" } else { "0" });
    }
    if variable("CARGO_CFG_TARGET_ARCH") == "x86_64" && variable("CARGO_CFG_TARGET_ENV") != "msvc" {
        let mut wide = compiler();
        wide.out_dir(Path::new(&out).join("avx2"));
        wide.file("c/passes.c").flag("-mavx2").define("FACC_PASSES", "facc_passes_avx2");
        build.objects(wide.compile_intermediates()).define("FACC_HAVE_AVX2", None);
    }
    build.compile("facc_runtime2");

    println!("cargo:INCLUDE={}", Path::new(&variable("CARGO_MANIFEST_DIR")).join("include").display());
    println!("cargo:ARCHIVE={}", Path::new(&out).join("libfacc_runtime2.a").display());
    println!("cargo:BACKEND={backend}");
    println!("cargo:KERNELS={kernels}");
    println!("cargo:STATS={}", enabled("stats"));
    println!("cargo:BOARD={}", board.unwrap_or_default().display());
    println!("cargo:MODEL={}", enabled("model"));
}
