//! Tells the program which back end its runtime has, and packs that runtime into it for `scan` and `emit`.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo:rerun-if-changed=build.rs");
    println!("cargo:rustc-env=FACC_TARGET={}", from_cargo("TARGET"));
    for key in ["BACKEND", "KERNELS", "ARCHIVE"] {
        println!("cargo:rustc-env=FACC_{key}={}", from_runtime(key));
    }

    // The runtime lists the files that make it up beside its archive.
    let list = Path::new(&from_runtime("ARCHIVE")).with_file_name("standalone.txt");
    let mut entries = String::new();
    for path in fs::read_to_string(list)?.lines() {
        let name = flat_name(path.as_ref());
        entries += &format!("({name:?}, include_str!({path:?})),");
    }

    let file = Path::new(&from_cargo("OUT_DIR")).join("sources.rs");
    fs::write(file, format!("&[{entries}]"))
}

/// The name of one of the runtime's files, once they all lie in one folder.
fn flat_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if name.ends_with(".c") && path.with_file_name("").ends_with("dft/native") {
        format!("native_{name}")
    } else {
        name.into()
    }
}

fn from_cargo(variable: &str) -> String {
    env::var(variable).expect("Cargo sets it")
}

fn from_runtime(key: &str) -> String {
    env::var(format!("DEP_FACC_RUNTIME2_{key}")).expect("facc-runtime sets every key")
}
