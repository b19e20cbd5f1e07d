//! Builds each library of the folder in `FACC_BENCH`, in a process of its own so that its time and memory are known.

#[path = "../../tests/support/case.rs"]
mod case;
#[path = "../../tests/support/configure.rs"]
mod configure;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, time::Instant};

fn run(command: &mut Command) -> String {
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed");
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// This process's peak, plus two of its largest child's: that many run at once on two cores.
fn peak_megabytes() -> i64 {
    let peak = |who| {
        // SAFETY: the struct is plain integers, and `getrusage` only fills it.
        unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(who, &mut usage);
            usage.ru_maxrss / 1024
        }
    };
    peak(libc::RUSAGE_SELF) + 2 * peak(libc::RUSAGE_CHILDREN)
}

/// Makes one object that shows only its harnesses, since libraries tend to use the same names.
fn isolate(case: &case::Case, out: &Path, functions: &[&str]) -> PathBuf {
    let object = out.join(&case.name).with_extension("o");
    let mut link = cc::Build::new()
        .include(env::var("DEP_FACC2_INCLUDE").unwrap())
        .get_compiler()
        .to_command();
    link.args(functions.iter().map(|name| {
        out.join("facc")
            .join(&case.name)
            .join(format!("{name}.harness.c"))
    }));
    run(link
        .args(["-w", "-r", "-nostdlib"])
        .arg(out.join(format!("lib{}.a", case.name)))
        .arg("-o")
        .arg(&object));
    run(Command::new("objcopy")
        .args(["-w", "-G", "facc_harness_*"])
        .arg(&object));
    object
}

fn main() {
    println!("cargo:rerun-if-env-changed=FACC_BENCH");
    println!(
        "cargo:rustc-env=FACC_BACKEND={}",
        env::var("DEP_FACC2_BACKEND").unwrap()
    );
    let out = PathBuf::from(env::var("OUT_DIR").unwrap());
    let folder = env::var_os("FACC_BENCH").map(PathBuf::from);
    let cases = folder.iter().flat_map(|folder| case::cases(folder));
    // A harness is C, and calls public functions by their names.
    let cases: Vec<_> = cases
        .filter(|case| {
            case.files
                .iter()
                .all(|file| file.extension().is_some_and(|it| it == "c"))
        })
        .collect();
    if let Some(index) = env::args().nth(1) {
        let case = &cases[index.parse::<usize>().unwrap()];
        let report = configure::configure(case)
            .with_harness()
            .compile(&case.name);
        let fast = report
            .functions
            .iter()
            .filter(|function| function.status == facc_build::Status::Accelerated);
        return println!(
            "\n{} {}",
            peak_megabytes(),
            fast.map(|function| function.name.as_str())
                .collect::<Vec<_>>()
                .join(" ")
        );
    }

    folder
        .iter()
        .for_each(|folder| println!("cargo:rerun-if-changed={}", folder.display()));
    let (mut declarations, mut rows, mut objects) = (String::new(), String::new(), Vec::new());
    for (index, case) in cases.iter().enumerate() {
        let begun = Instant::now();
        let printed = run(Command::new(env::current_exe().unwrap()).arg(index.to_string()));
        let seconds = begun.elapsed().as_secs_f64();
        let mut words = printed.lines().last().unwrap().split_whitespace();
        let megabytes = words.next().unwrap();
        // A library may name the functions that matter, as the corpus does.
        let is_wanted = |name: &&str| {
            case.settings("accelerated").next().is_none()
                || case
                    .settings("accelerated")
                    .any(|(wanted, _)| wanted == *name)
        };
        let (functions, library): (Vec<&str>, _) = (words.filter(is_wanted).collect(), &case.name);
        objects.extend((!functions.is_empty()).then(|| isolate(case, &out, &functions)));
        declarations.extend(
            functions
                .iter()
                .map(|name| format!("safe static facc_harness_{library}_{name}: Harness;\n")),
        );
        let harnesses: String = functions
            .iter()
            .map(|name| format!("({name:?}, &facc_harness_{library}_{name}),"))
            .collect();
        rows += &format!(
            "Library {{ name: {library:?}, seconds: {seconds:?}, megabytes: {megabytes}, functions: vec![{harnesses}] }},\n"
        );
    }
    let list = format!(
        "unsafe extern \"C\" {{\n{declarations}}}\npub fn libraries() -> Vec<Library> {{ vec![{rows}] }}\n"
    );
    fs::write(out.join("libraries.rs"), list).unwrap();

    cc::Build::new()
        .file("c/refusing.c")
        .define("NAME", "unguarded")
        .objects(objects)
        .compile("harnesses");
    let refusing = |name: &str| {
        facc_build::Build::new()
            .file("c/refusing.c")
            .define("NAME", name)
            .clone()
    };
    refusing("routed").compile("facc-routed");
    refusing("patched").everywhere().compile("facc-patched");
    refusing("recursive")
        .define("RECURSIVE", None)
        .everywhere()
        .compile("facc-recursive");
}
