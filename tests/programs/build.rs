//! The program calls facc-build itself, and loads libraries whose adapters call the runtime inside it.

use std::collections::BTreeSet;
use std::{env, fs, path::Path};

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rustc-env=TARGET={}", env::var("TARGET").unwrap());

    // What `facc` tells this build script about its runtime is passed on to facc-build.
    for key in ["INCLUDE", "ARCHIVE", "BACKEND", "KERNELS"] {
        let value = env::var(format!("DEP_FACC2_{key}")).unwrap();
        println!("cargo:rustc-env=RUNTIME_{key}={value}");
    }
    export_runtime(Path::new(&env::var("DEP_FACC2_INCLUDE").unwrap()));
}

/// Keeps and exports each symbol that the runtime's headers name. The linker ignores the words that are no symbol.
fn export_runtime(headers: &Path) {
    println!("cargo:rerun-if-changed={}", headers.display());

    let mut words = BTreeSet::new();
    for header in fs::read_dir(headers).unwrap() {
        let text = fs::read_to_string(header.unwrap().path()).unwrap();
        for word in text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
            if word.starts_with("facc") {
                words.insert(word.to_owned());
            }
        }
    }

    println!("cargo:rustc-link-arg-bins=-Wl,--export-dynamic");
    for word in words {
        println!("cargo:rustc-link-arg-bins=-Wl,-u,{word}");
    }
}
