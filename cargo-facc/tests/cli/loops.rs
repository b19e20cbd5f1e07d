//! Loops that sum products, through the commands that show, time and store them.

use crate::folder::{Folder, denies, succeeds};
use serde_json::Value;
use std::fs;

/// The loops of `multiply` and `smooth` start at lines 3 and 11.
const SUMS: &str = r#"#include "types.h"
void multiply(int n, const float *a, const float *b, float *c) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            total sum = 0;
            for (int p = 0; p < n; p++) sum += a[i * n + p] * b[p * n + j];
            c[i * n + j] = sum;
        }
}
void smooth(int n, int taps, const float *x, const float *h, float *y) {
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int k = 0; k < taps; k++) sum += h[k] * x[i + k];
        y[i] = sum;
    }
}
void echo(int n, int taps, const float *h, float *y) {
    for (int i = taps; i < n; i++) {
        float sum = 0;
        for (int k = 0; k < taps; k++) sum += h[k] * y[i - 1 - k];
        y[i] = sum;
    }
}
"#;

/// Prints whether the product has the bits of the same sums in Rust.
const MAIN: &str = r#"
extern "C" { fn multiply(n: i32, a: *const f32, b: *const f32, c: *mut f32); }
fn main() {
    let a: Vec<f32> = (0..1600).map(|it| (it as f32).sin()).collect();
    let mut c = vec![0.0; 1600];
    (0..200).for_each(|_| unsafe { multiply(40, a.as_ptr(), a.as_ptr(), c.as_mut_ptr()) });
    let sum = |at: usize| (0..40).fold(0.0, |sum, p| sum + a[at / 40 * 40 + p] * a[p * 40 + at % 40]);
    println!("{}", (0..1600).all(|at| c[at] == sum(at)));
}"#;

fn package(name: &str, calls: &str) -> Folder {
    let script = format!(
        r#"facc_build::Build::new().file("sums.c").flag("-ffp-contract=off"){calls}.compile("dsp");"#
    );
    let folder = Folder::tiny(name, &script);
    folder.write("sums.c", SUMS);
    folder.write("types.h", "typedef float total;\n");
    folder.write("main.rs", MAIN);
    folder
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in {text}");
    }
}

#[test]
fn a_crate_that_never_names_facc_links_and_its_loops_are_shown_and_timed() {
    let folder = package("loops", "");
    assert_eq!(succeeds(folder.command(env!("CARGO"), "run"))[0], "true\n");

    let [report, _] = succeeds(folder.facc("report"));
    assert_has(
        &report,
        &[
            "accelerated  a loop in multiply (sums.c:3)",
            "the same bits",
            "Kept loops that sum: 1.",
        ],
    );
    assert!(!report.contains("echo"), "{report}");
    assert_has(
        &succeeds(folder.facc("explain multiply"))[0],
        &["the loop at line 3 of", "a product of matrices"],
    );
    assert_has(
        &denies(folder.facc("explain echo")),
        &["kept: the loop at line 18 of"],
    );

    let [table, _] = succeeds(folder.facc("bench multiply --profile dev"));
    assert_has(&table, &["A loop in `multiply` (sums.c:3)", "| Terms"]);
    assert!(!table.contains("smooth"), "{table}");
}

#[test]
fn a_profile_leaves_alone_the_loops_that_the_workload_does_not_use() {
    let folder = package("loops-profiled", "");
    folder.write("main.rs", &format!("#[facc::accelerate]{MAIN}"));

    assert_has(
        &succeeds(folder.facc("profile -- cargo run"))[0],
        &["200  multiply:3", "and loops that sum"],
    );
    let profile = fs::read(folder.0.join("facc-profile.json")).unwrap();
    let profile: Value = serde_json::from_slice(&profile).unwrap();
    assert_eq!(profile["loops"]["dsp"]["smooth:11"], 0.0);

    assert_eq!(succeeds(folder.command(env!("CARGO"), "run"))[0], "true\n");
    assert_has(
        &succeeds(folder.facc("report --all"))[0],
        &[
            "accelerated  a loop in multiply",
            "kept         a loop in smooth",
            "next to no time",
        ],
    );
}

#[test]
fn frozen_loops_share_a_file_with_a_transform_and_go_stale_by_themselves() {
    let folder = package(
        "loops-frozen",
        r#".everywhere().frozen("facc-frozen").require("fft")"#,
    );
    let fft = include_str!("../../../examples/tiny/vendor/fft.c");
    let (multiply, others) = SUMS.split_at(SUMS.find("void smooth").unwrap());
    folder.write("sums.c", &format!("{multiply}#include \"others.h\"\n{fft}"));
    folder.write("others.h", others);
    folder.write("main.rs", &format!("use facc as _;{MAIN}"));
    assert_has(
        &succeeds(folder.facc("freeze --profile dev"))[0],
        &[": 1 adapter\n", "loops that sum: 2, only for"],
    );

    let run_without_clang = || {
        let mut run = folder.command(env!("CARGO"), "run");
        run.env("CLANG_PATH", "/nowhere");
        let [printed, _] = succeeds(run);
        printed + &succeeds(folder.facc("report --all"))[0]
    };
    assert_has(
        &run_without_clang(),
        &[
            "true\n",
            "accelerated  fft",
            "accelerated  a loop in multiply",
            "accelerated  a loop in smooth",
        ],
    );

    // The sums now have more digits than those in Rust, which the frozen adapter would not show.
    folder.write("types.h", "typedef double total;\n");
    assert_has(
        &run_without_clang(),
        &[
            "false\n",
            "accelerated  fft",
            "kept         a loop in multiply",
            "one of its headers has changed",
        ],
    );
}
