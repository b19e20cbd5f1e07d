//! Flags and sources that are fine without FACC.

use crate::project::{FFT, Project};
use std::path::Path;

fn files_ending(folder: &Path, ending: &str) -> usize {
    let mut count = 0;
    for entry in folder.read_dir().unwrap().flatten() {
        let path = entry.path();
        if entry.file_type().unwrap().is_dir() {
            count += files_ending(&path, ending);
        } else if path.extension().is_some_and(|own| own == ending) {
            count += 1;
        }
    }
    count
}

#[test]
fn instrumented_code_is_accelerated_and_experiments_leave_no_counts() {
    // `-static` is what `cc` makes of `+crt-static`. The second library is not linked.
    let script = r#"std::env::set_var("HOST_CFLAGS", "-static");
        facc_build::Build::new().file("vendor/fft.c").flag("--coverage").everywhere().require("fft").compile("fft");
        println!("cargo:rustc-link-arg=--coverage\ncargo:rustc-link-arg=-lgcov\ncargo:rustc-link-arg=-lc");
        let mut build = cc::Build::new();
        build.file("vendor/fft.c").flags(["-fsanitize=thread,undefined", "-flto"]).cargo_metadata(false);
        facc_build::Build::from_cc(&build).require("fft").compile("sanitized");"#;
    let project = Project::new("instrumented", script);
    project.depend_on("", "cc = '1'").write(
        "vendor/fft.c",
        format!("{FFT}/* {:?} */", std::time::SystemTime::now()),
    );

    // The program's own counts go elsewhere.
    let counts = project.folder.join(".counts");
    let runner = format!(
        "target.'cfg(all())'.runner = ['env', 'GCOV_PREFIX={}']",
        counts.display()
    );
    project
        .write(".cargo/config.toml", runner)
        .write("src/main.rs", crate::project::MAIN)
        .works(&[]);
    project.assert_accelerated();
    assert_eq!(files_ending(project.outputs().parent().unwrap(), "gcda"), 0);
    assert_eq!(files_ending(&counts, "gcda"), 1);
}

#[test]
fn assembly_is_built_and_noted_and_a_data_file_is_watched() {
    let script = r#"let gain = std::fs::read_to_string("gain.txt").unwrap();
        std::fs::write("vendor/written.h", "").unwrap();
        facc_build::Build::new().files(["vendor/fft.c", "vendor/gain.S"]).define("GAIN", gain.trim()).flag("-MMD")
            .flag("-isystem").flag(OUTSIDE).compile("fft");"#;
    let outside = Project::new("assembly-headers", "");
    let project = Project::new(
        "assembly",
        &format!("const OUTSIDE: &str = {:?}; {script}", outside.folder),
    );
    outside.write("offset.h", "int offset = 0;");
    project
        .write("vendor/fft.c", format!("#include <offset.h>\n{FFT}"))
        .write("gain.txt", "3\n");
    project.write(
        "vendor/gain.S",
        ".data\n.globl gain\n.balign 4\ngain: .long GAIN\n.section .note.GNU-stack,\"\"\n",
    );
    let main = r#"use facc as _; extern "C" { static gain: i32; static offset: i32; }
        fn main() { print!("{}", unsafe { gain + offset }) }"#;

    let first = project.write("src/main.rs", main).run(&[]);
    assert!(
        first.printed == "3" && !first.log.contains("facc: "),
        "{}",
        first.log
    );
    assert!(
        project
            .output("fft/report.txt")
            .contains("no C or C++ to read for vendor/gain.S")
    );

    let off = [("FACC", "off")];
    assert_eq!(project.run(&off).printed, "3");
    assert_eq!(project.write("gain.txt", "4\n").run(&off).printed, "4");
    outside.write("offset.h", "int offset = 10;");
    assert_eq!(project.run(&off).printed, "14");

    // Neither the header that the script writes nor an edit of Rust compiles the C again.
    let written = || {
        project
            .folder
            .join("vendor/written.h")
            .metadata()
            .unwrap()
            .modified()
            .unwrap()
    };
    let before = written();
    assert_eq!(
        project
            .write("src/main.rs", main.replace('+', "*"))
            .run(&off)
            .printed,
        "40"
    );
    assert_eq!(written(), before);
}
