//! The program plays the part of a build script, and loads libraries whose adapters call the runtime inside it.

use std::collections::BTreeSet;
use std::{env, fs, path::Path};

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rustc-env=TARGET={}", env::var("TARGET").unwrap());

    // What `facc` tells this build script is passed on to facc-build.
    let mut variables = String::new();
    for (name, value) in env::vars() {
        if name.starts_with("DEP_FACC") {
            variables += &format!("{name}={value}\n");
            if name.ends_with("_INCLUDE") {
                export_runtime(Path::new(&value));
            }
        }
    }
    fs::write(
        Path::new(&env::var("OUT_DIR").unwrap()).join("variables"),
        variables,
    )
    .unwrap();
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
