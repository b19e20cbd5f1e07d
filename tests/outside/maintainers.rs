//! Libraries as the maintainers of `-sys` crates build them.

use crate::project::{FFT, MAIN, ONE_LINE, Project};
use std::fs;

const CALLER: &str = "void fft(void *data, int n);\nvoid spectrum(float *z) { fft(z, 256); }\n";
/// Only C calls the FFT. The program prints whether the switch changes the last bits.
const SWITCHING: &str = r#"
extern "C" { fn spectrum(z: *mut f32); }
fn main() {
    let [on, off, again] = [true, false, true].map(|enabled| {
        let mut z: Vec<f32> = (0..512).map(|at| (at as f32).sin()).collect();
        facc::set_enabled(enabled);
        unsafe { spectrum(z.as_mut_ptr()) };
        z
    });
    assert!(on == again && on.iter().zip(&off).all(|(a, b)| (a - b).abs() < 1e-3));
    print!("{}", if on == off { "original" } else { "accelerated" });
}"#;

fn library(name: &str, build: &str) -> Project {
    let project = Project::new(name, build);
    project
        .write("vendor/caller.c", CALLER)
        .write("src/main.rs", SWITCHING);
    project
}

#[track_caller]
fn prints(project: &Project, variables: &[(&str, &str)], wanted: &str) {
    let run = project.run(variables);
    assert_eq!(run.printed, wanted, "{}", run.log);
}

#[test]
fn a_cc_build_keeps_its_settings_and_is_synthesised_once() {
    let script = r#"let mut build = cc::Build::new();
        build.files(["vendor/other.c", "vendor/fft.c", "vendor/caller.c"]).define("OWN", None).warnings_into_errors(true);
        facc_build::Build::from_cc(&build).everywhere().compile("libfft.a");"#;
    let project = library("from-cc", script);
    project
        .depend_on("", "cc = '1'")
        .write("vendor/other.c", "int other(void) { return OWN; }");
    let probes = || project.outputs().join("fft/work/product.so").exists();
    project.write(
        "vendor/fft.c",
        format!("{FFT}/* {:?} */", std::time::SystemTime::now()),
    );
    prints(&project, &[], "accelerated");
    assert!(
        probes()
            && project
                .output("fft/kernels.c")
                .contains("FACC_SPECIALISED, 256,")
    );

    project.script(&format!("{script} // edited\n")).write(
        "vendor/other.c",
        "float other(float x) { return 2 * x + OWN; }",
    );
    prints(&project, &[], "accelerated");
    assert!(
        !probes()
            && project
                .output("fft/report.txt")
                .contains("fft (vendor/fft.c:")
    );

    // As a full disk might leave it.
    for entry in project
        .outputs()
        .join(".cache/fft")
        .read_dir()
        .unwrap()
        .flatten()
    {
        fs::write(entry.path(), &fs::read(entry.path()).unwrap()[..66]).unwrap();
    }
    prints(project.script(script), &[], "accelerated");
    assert!(probes());
}

#[test]
fn in_a_large_library_the_twin_of_a_transform_gets_the_whole_search() {
    let script = r#"facc_build::Build::from_cc(cc::Build::new().files(["vendor/twins.c", "vendor/filters.c"])).compile("dsp");"#;
    let filter = |number| {
        format!(
            "void filter{number}(float *x, int n) {{ while (--n > 0) x[n] += x[n - 1] - x[0]; }}\n"
        )
    };
    let project = Project::new("twins", script);
    project
        .depend_on("", "cc = '1'")
        .write("src/main.rs", "fn main() {}");
    project
        .write("vendor/twins.c", include_str!("twins.c"))
        .write("vendor/filters.c", String::from_iter((0..33).map(filter)));
    prints(&project, &[], "");
    let report = project.output("dsp/report.txt");
    assert!(
        report.contains("cosines (vendor/twins.c:14): accelerated"),
        "{report}"
    );
}

#[test]
fn a_cmake_project_is_changed_in_its_archive_and_can_be_changed_back() {
    let script = r#"let out = std::env::var("OUT_DIR").unwrap();
        for arguments in [&["-S", "vendor", "-B", &out, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"][..], &["--build", &out]] {
            assert!(std::process::Command::new("cmake").args(arguments).status().unwrap().success());
        }
        facc_build::Build::from_project(&out).everywhere().compile("fft");
        println!("cargo:rustc-link-search={out}\ncargo:rustc-link-lib=static=dsp");"#;
    let project = library("from-cmake", script);
    // One file is compiled twice, under different defines.
    let lists = "cmake_minimum_required(VERSION 3.13)\nproject(dsp C)\nset(CMAKE_POSITION_INDEPENDENT_CODE ON)\n\
        add_library(wide OBJECT fft.c)\ntarget_compile_definitions(wide PRIVATE fft=wide_fft float=double)\n\
        add_library(dsp STATIC fft.c caller.c $<TARGET_OBJECTS:wide>)\n";
    project.write("vendor/CMakeLists.txt", lists).write(
        "vendor/fft.c",
        FFT.replace(
            "#include <math.h>",
            "double sin(double), cos(double);\n#define M_PI 3.141592653589793",
        ),
    );
    prints(&project, &[], "accelerated");
    assert!(
        project
            .output("fft/report.txt")
            .starts_with("library fft: 3 of 3")
    );
    prints(&project, &[("FACC", "off")], "original");
    prints(&project, &[], "accelerated");
    project
        .script(r#"facc_build::Build::from_project("vendor").compile("fft");"#)
        .fails_with(&["cannot use vendor", "outside OUT_DIR"]);
}

#[test]
fn make_is_followed_through_the_launcher() {
    let script = r#"let (out, compiler) = (std::env::var("OUT_DIR").unwrap(), format!("CC={} cc", facc_build::launcher().display()));
        assert!(std::process::Command::new("cp").args(["-ru", "vendor", &out]).status().unwrap().success());
        assert!(std::process::Command::new("make").args(["-j2", "-C", &format!("{out}/vendor"), &compiler]).status().unwrap().success());
        facc_build::Build::from_project(&out).everywhere().compile("fft");
        println!("cargo:rustc-link-search={out}/vendor\ncargo:rustc-link-lib=static=dsp");"#;
    let project = library("from-make", script);
    project.write(
        "vendor/Makefile",
        "CFLAGS = -fPIC -I.\nlibdsp.a: fft.o caller.o\n\tar rcs $@ $?\n",
    );
    prints(&project, &[], "accelerated");
    // This puts the original back into the archive, beside its stand-in.
    prints(
        project.write("vendor/fft.c", format!("{FFT}\n")),
        &[],
        "accelerated",
    );
}

#[test]
fn with_a_prefix_and_bindgen_two_different_copies_link() {
    let script = r#"let report = facc_build::Build::new().file("vendor/fft.c").prefix("inner_").compile("fft");
        let bindings = bindgen::builder().header("vendor/fft.c").allowlist_function("fft|edition").formatter(bindgen::Formatter::None);
        let bindings = bindings.parse_callbacks(facc_build::bindgen_callbacks!(report)).generate().unwrap();
        bindings.write_to_file(std::env::var("OUT_DIR").unwrap() + "/bindings.rs").unwrap();"#;
    let inner = Project::new("prefix-inner", script);
    inner.depend_on(
        "",
        "bindgen = { version = '0.73', default-features = false, features = ['runtime'] }",
    );
    inner
        .write(
            "vendor/fft.c",
            format!("{FFT}int edition(void) {{ return 1; }}"),
        )
        .write("src/main.rs", "fn main() {}");
    inner.write(
        "src/lib.rs",
        r#"use facc as _; include!(concat!(env!("OUT_DIR"), "/bindings.rs"));"#,
    );
    let outer = Project::new(
        "prefix-outer",
        r#"facc_build::Build::new().file("vendor/fft.c").prefix("outer_").compile("fft");"#,
    );
    outer
        .depend_on(&format!("prefix-inner.path = {:?}", inner.folder), "")
        .write(
            "vendor/fft.c",
            format!("{FFT}int edition(void) {{ return 2; }}"),
        );
    let start = r#"#[facc::accelerate] extern "C" { fn edition() -> i32; }
        fn main() { unsafe { prefix_inner::fft(std::ptr::null_mut(), 0); print!("{} {} ", prefix_inner::edition(), edition()); }"#;
    outer.write("src/main.rs", MAIN.replace("fn main() {", start));
    prints(&outer, &[("FACC", "off")], "1 2 bin 5: 64.0\n");
    prints(&outer, &[], "1 2 bin 5: 64.0\n");
    assert!(
        inner
            .output("../bindings.rs")
            .contains("facc_prefix_inner_")
    );
}

#[test]
fn a_cross_build_is_verified_and_runs_under_qemu() {
    let project = Project::new("crossed", ONE_LINE);
    project.features("native");
    project.write(
        ".cargo/config.toml",
        "build.target = 'aarch64-unknown-linux-gnu'\n[target.aarch64-unknown-linux-gnu]\n\
        linker = 'aarch64-linux-gnu-gcc'\nrunner = 'qemu-aarch64 -L /usr/aarch64-linux-gnu'\n",
    );
    project.works(&[]);
    project.assert_accelerated();
}
