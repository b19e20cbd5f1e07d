//! Builds the originals, and the C that serves the peers.

#[allow(dead_code)]
#[path = "src/rows.rs"]
mod rows;

use rows::ROWS;
use std::env;

fn main() {
    println!("cargo:rerun-if-changed=c");
    println!("cargo:rustc-env=FACC_BACKEND={}", from_facc("BACKEND"));

    // Only complex sizes are named.
    let named_rows = ROWS.iter().filter(|row| row.is_named);
    let named = named_rows.flat_map(|row| row.sizes).copied().collect();
    accelerate("complex", named);

    // Each has a library of its own, as it would in a user's crate.
    for layout in [
        "split", "reversed", "bins", "ooura", "fftpack", "batch", "square",
    ] {
        accelerate(layout, Vec::new());
    }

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

/// A layout's function exists in both precisions, and both must be accelerated.
fn accelerate(layout: &str, sizes: Vec<usize>) {
    facc_build::Build::new()
        .file(if layout == "complex" {
            "c/complex.c"
        } else {
            "c/layouts.c"
        })
        .define(&format!("WITH_{}", layout.to_uppercase()), None)
        .sizes(sizes)
        .require(&format!("{layout}_f32"))
        .require(&format!("{layout}_f64"))
        .compile(layout);
}
