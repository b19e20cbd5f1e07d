//! Hands the runtime's description on to the build scripts of crates that depend on `facc`.
//!
//! Cargo shows a crate's metadata only to its direct dependents, and users do not depend on `facc-runtime`.

use std::env;

const KEYS: [&str; 8] = [
    "INCLUDE", "ARCHIVE", "BACKEND", "KERNELS", "STATS", "BOARD", "MODEL", "FAILURE",
];

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    for key in KEYS {
        let value =
            env::var(format!("DEP_FACC_RUNTIME2_{key}")).expect("facc-runtime sets every key");
        println!("cargo:{key}={value}");
    }
}
