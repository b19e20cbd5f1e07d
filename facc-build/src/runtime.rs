//! Links the runtime for the adapters of loops.
//!
//! Cargo links the runtime only if the crate's Rust names `facc`. A crate must do that for its transforms, but loops are
//! replaced without being asked for. If it does name `facc`, the linker takes each object from one of the two equal
//! archives, so the program still has one runtime.

use crate::watch;
use facc_core::report::Report;
use std::io::{self, Write};
use std::sync::Once;

/// The runtime's own build script has told Cargo where this archive is.
const DIRECTIVE: &str = "cargo:rustc-link-lib=static=facc_runtime2";

/// A linker must see the runtime after the libraries, and the script may name some of those later. So it is named at the exit.
pub(crate) fn link_if_needed(report: &Report) {
    static ONCE: Once = Once::new();
    if report.functions.iter().any(|it| it.is_replaced_loop()) {
        ONCE.call_once(|| {
            watch::atexit(name_archive);
        });
    }
}

/// Runs at the script's exit, where a panic would abort it. So it does not use `println!`.
extern "C" fn name_archive() {
    let _ = writeln!(io::stdout(), "{DIRECTIVE}");
    let _ = io::stdout().flush();
}
