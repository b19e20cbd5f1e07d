//! Hands the runtime's description on to the build scripts of crates that depend on `facc`.

use std::env;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    for key in [
        "INCLUDE", "ARCHIVE", "BACKEND", "KERNELS", "STATS", "BOARD", "MODEL",
    ] {
        let value =
            env::var(format!("DEP_FACC_RUNTIME2_{key}")).expect("facc-runtime sets every key");
        println!("cargo:{key}={value}");
    }
}
