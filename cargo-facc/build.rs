//! Tells the program which back end its runtime has, and packs that runtime into it for `scan` and `emit`.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn runtime(key: &str) -> String {
    env::var(format!("DEP_FACC_RUNTIME2_{key}")).expect("facc-runtime sets every key")
}

fn main() -> io::Result<()> {
    println!("cargo:rerun-if-changed=build.rs");
    for key in ["BACKEND", "KERNELS", "ARCHIVE", "INCLUDE"] {
        println!("cargo:rustc-env=FACC_{key}={}", runtime(key));
    }
    println!(
        "cargo:rustc-env=FACC_TARGET={}",
        env::var("TARGET").expect("Cargo sets it")
    );
    let list = Path::new(&runtime("ARCHIVE")).with_file_name("standalone.txt");
    let files: Vec<PathBuf> = fs::read_to_string(list)?
        .lines()
        .map(PathBuf::from)
        .collect();
    let entry = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_native = name.ends_with(".c")
            && path
                .parent()
                .is_some_and(|folder| folder.ends_with("dft/native"));
        format!(
            "({:?}, include_str!({path:?})),",
            if is_native {
                format!("native_{name}")
            } else {
                name.into()
            }
        )
    };
    let list: String = files.iter().map(entry).collect();
    fs::write(
        Path::new(&env::var("OUT_DIR").expect("Cargo sets it")).join("sources.rs"),
        format!("&[{list}]"),
    )
}
