//! Builds the originals, with their sizes named, and the C that serves the peers.

#[allow(dead_code)]
#[path = "src/rows.rs"]
mod rows;

use rows::{Layout, ROWS};
use std::collections::BTreeSet;
use std::env;

/// Larger sizes are not specialised. `NAMED=0` times the general codelets alone.
const MOST_NAMED: usize = 4096;
const COMPLEX: &[&str] = &["complex"];
const LAYOUTS: &[&str] = &["split", "reversed", "bins", "ooura", "fftpack"];

fn accelerate(library: &str, functions: &[&str], sizes: BTreeSet<usize>) {
    let mut builder = facc_build::Build::new();
    builder.file(format!("c/{library}.c")).sizes(sizes);
    for function in functions {
        builder
            .require(&format!("{function}_f32"))
            .require(&format!("{function}_f64"));
    }
    builder.compile(library);
}

fn main() {
    println!("cargo:rerun-if-changed=c");
    let facc = |key: &str| env::var(format!("DEP_FACC2_{key}")).expect("facc sets every key");
    println!("cargo:rustc-env=FACC_BACKEND={}", facc("BACKEND"));
    println!("cargo:rerun-if-env-changed=FACC_NAMED");
    let given = env::var("FACC_NAMED").ok().filter(|most| !most.is_empty());
    let most: usize = given.map_or(MOST_NAMED, |most| {
        most.parse().expect("NAMED is a number of points")
    });
    println!("cargo:rustc-env=FACC_MOST_NAMED={most}");

    let sizes = |complex: bool| {
        let rows = ROWS
            .iter()
            .filter(|row| (row.layout == Layout::Complex) == complex);
        rows.flat_map(|row| row.sizes)
            .copied()
            .filter(|points| *points <= most)
            .collect()
    };
    accelerate("complex", COMPLEX, sizes(true));
    accelerate("layouts", LAYOUTS, sizes(false));

    let mut build = cc::Build::new();
    build
        .include(facc("INCLUDE"))
        .opt_level(3)
        .flag_if_supported("-march=native");
    build
        .files(["c/convert.c", "c/direct.c", "c/reference.c"])
        .compile("peers");
}
