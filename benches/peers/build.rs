//! Builds the originals, with their sizes named, and the C that serves the peers.

#[allow(dead_code)]
#[path = "src/rows.rs"]
mod rows;

use rows::{Layout, ROWS};
use std::collections::BTreeSet;
use std::env;

/// Larger sizes get no specialised kernel. `NAMED=0` times the general codelets alone.
const MAX_NAMED: usize = 4096;

fn main() {
    println!("cargo:rerun-if-changed=c");
    println!("cargo:rerun-if-env-changed=FACC_NAMED");
    println!("cargo:rustc-env=FACC_BACKEND={}", from_facc("BACKEND"));

    let max_named = match env::var("FACC_NAMED") {
        Ok(points) if !points.is_empty() => points.parse().expect("NAMED is a number of points"),
        _ => MAX_NAMED,
    };
    println!("cargo:rustc-env=FACC_MAX_NAMED={max_named}");

    let mut complex_sizes = BTreeSet::new();
    let mut other_sizes = BTreeSet::new();
    for row in ROWS {
        let named = row.sizes.iter().filter(|points| **points <= max_named);
        match row.layout {
            Layout::Complex => complex_sizes.extend(named),
            _ => other_sizes.extend(named),
        }
    }
    accelerate("complex", &["complex"], complex_sizes);
    accelerate(
        "layouts",
        &["split", "reversed", "bins", "ooura", "fftpack"],
        other_sizes,
    );

    cc::Build::new()
        .include(from_facc("INCLUDE"))
        .opt_level(3)
        .flag_if_supported("-march=native")
        .files(["c/convert.c", "c/direct.c", "c/reference.c"])
        .compile("peers");
}

fn from_facc(key: &str) -> String {
    env::var(format!("DEP_FACC2_{key}")).expect("facc sets every key")
}

/// Each function exists in both precisions, and both must be accelerated.
fn accelerate(library: &str, functions: &[&str], sizes: BTreeSet<usize>) {
    let mut builder = facc_build::Build::new();
    builder.file(format!("c/{library}.c")).sizes(sizes);
    for function in functions {
        builder.require(&format!("{function}_f32"));
        builder.require(&format!("{function}_f64"));
    }
    builder.compile(library);
}
