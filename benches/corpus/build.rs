//! Builds each library of the folder in `FACC_BENCH` with harnesses, and writes the list of them for `src/libraries.rs`.
//!
//! The script runs itself again for each library, with its index as the argument, so that each has its own time and
//! peak memory.

#[path = "../../tests/support/case.rs"]
mod case;
#[path = "../../tests/support/configure.rs"]
mod configure;

use case::Case;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs, mem};

/// A library that was built.
struct Built<'c> {
    name: &'c str,
    seconds: f64,
    megabytes: u64,
    /// The accelerated functions that are to be timed.
    functions: Vec<String>,
}

fn main() {
    println!("cargo:rerun-if-env-changed=FACC_BENCH");
    println!(
        "cargo:rustc-env=FACC_BACKEND={}",
        env::var("DEP_FACC2_BACKEND").unwrap()
    );
    let out = PathBuf::from(env::var("OUT_DIR").unwrap());

    let mut cases = Vec::new();
    if let Some(folder) = env::var_os("FACC_BENCH").map(PathBuf::from) {
        println!("cargo:rerun-if-changed={}", folder.display());
        cases.extend(case::cases(&folder).into_iter().filter(is_c));
    }
    if let Some(index) = env::args().nth(1) {
        return build_here(&cases[index.parse::<usize>().unwrap()]);
    }

    let mut libraries = Vec::new();
    let mut objects = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        let library = build_in_child(index, case);
        if !library.functions.is_empty() {
            objects.push(isolate(&library, &out));
        }
        libraries.push(library);
    }
    fs::write(out.join("libraries.rs"), list(&libraries)).unwrap();

    cc::Build::new()
        .file("c/refusing.c")
        .define("NAME", "unguarded")
        .objects(objects)
        .compile("harnesses");
    facc_build::Build::new()
        .file("c/first_calls.c")
        .require("column_fft")
        .require("any_fft")
        .compile("facc-first-calls");
    refusing("routed").compile("facc-routed");
    refusing("patched").everywhere().compile("facc-patched");
    refusing("recursive")
        .define("RECURSIVE", None)
        .everywhere()
        .compile("facc-recursive");
}

/// A harness is C, and calls public functions by their names, so it cannot reach C++.
fn is_c(case: &Case) -> bool {
    let mut files = case.files.iter();
    files.all(|file| file.extension() == Some("c".as_ref()))
}

/// The child's side. Its last line has the megabytes, and the names of the accelerated functions.
fn build_here(case: &Case) {
    let report = configure::configure(case)
        .with_harness()
        .compile(&case.name);

    // On two cores, two of this process's own children run at once.
    let megabytes = peak_megabytes(libc::RUSAGE_SELF) + 2 * peak_megabytes(libc::RUSAGE_CHILDREN);
    print!("\n{megabytes}");
    for function in &report.functions {
        if function.is_replaced_transform() {
            print!(" {}", function.name);
        }
    }
    println!();
}

fn peak_megabytes(who: libc::c_int) -> i64 {
    // SAFETY: the struct is plain integers, and `getrusage` only fills it.
    unsafe {
        let mut usage: libc::rusage = mem::zeroed();
        libc::getrusage(who, &mut usage);
        usage.ru_maxrss / 1024
    }
}

fn build_in_child(index: usize, case: &Case) -> Built<'_> {
    let start = Instant::now();
    let printed = run(Command::new(env::current_exe().unwrap()).arg(index.to_string()));
    let seconds = start.elapsed().as_secs_f64();

    let mut words = printed.lines().last().unwrap().split_whitespace();
    let megabytes = words.next().unwrap().parse().unwrap();
    let mut functions: Vec<String> = words.map(String::from).collect();

    // A library may name the functions that matter, as the corpus does.
    let named: Vec<_> = case.settings("accelerated").map(|(name, _)| name).collect();
    if !named.is_empty() {
        functions.retain(|function| named.contains(&function.as_str()));
    }
    Built {
        name: &case.name,
        seconds,
        megabytes,
        functions,
    }
}

/// Makes one object that shows only its harnesses, since libraries tend to use the same names.
fn isolate(library: &Built, out: &Path) -> PathBuf {
    let object = out.join(library.name).with_extension("o");
    let folder = out.join("facc").join(library.name);
    let include = env::var("DEP_FACC2_INCLUDE").unwrap();

    let mut link = cc::Build::new()
        .include(include)
        .get_compiler()
        .to_command();
    for function in &library.functions {
        link.arg(folder.join(format!("{function}.harness.c")));
    }
    link.args(["-w", "-r", "-nostdlib"]);
    link.arg(out.join(format!("lib{}.a", library.name)));
    run(link.arg("-o").arg(&object));

    run(Command::new("objcopy")
        .args(["-w", "-G", "facc_harness_*"])
        .arg(&object));
    object
}

/// Rust that declares each harness, and a function that returns the libraries.
fn list(libraries: &[Built]) -> String {
    let mut declarations = String::new();
    let mut rows = String::new();
    for library in libraries {
        let Built {
            name,
            seconds,
            megabytes,
            ..
        } = library;
        let mut functions = String::new();
        for function in &library.functions {
            let symbol = format!("facc_harness_{name}_{function}");
            declarations += &format!("safe static {symbol}: Harness;\n");
            functions += &format!(
                "Function {{ library: {name:?}, name: {function:?}, harness: &{symbol} }},"
            );
        }
        rows += &format!(
            "Library {{ name: {name:?}, seconds: {seconds:?}, megabytes: {megabytes}, functions: vec![{functions}] }},\n"
        );
    }
    format!(
        "unsafe extern \"C\" {{\n{declarations}}}\npub fn all() -> Vec<Library> {{ vec![{rows}] }}\n"
    )
}

/// The function of `c/refusing.c`, under this name.
fn refusing(name: &str) -> facc_build::Build {
    let mut build = facc_build::Build::new();
    build.file("c/refusing.c").define("NAME", name);
    build
}

fn run(command: &mut Command) -> String {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed");
    String::from_utf8_lossy(&output.stdout).into_owned()
}
