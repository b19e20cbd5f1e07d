//! The one warning of a build script, however many libraries it has. Each report has all its notes.
//!
//! It is the first note that deserves one. If there is none and nothing was accelerated, it says that, which is known
//! only when the script ends.

use crate::pipeline::Delivery;
use crate::watch;
use facc_core::cargo;
use facc_core::config::Purpose;
use facc_core::env::Environment;
use facc_core::report::Status;
use std::io::{self, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

const NOTHING: &str = "no function was accelerated; `cargo facc report` says why";

static HAS_WARNED: AtomicBool = AtomicBool::new(false);
static HAS_ACCELERATED: AtomicBool = AtomicBool::new(false);

/// Takes in the outcome of one library.
pub(crate) fn consider(delivery: &Delivery, environment: &Environment) {
    if let Some(warning) = &delivery.warning {
        if !HAS_WARNED.swap(true, Ordering::Relaxed) {
            cargo::warn(warning, environment);
        }
    }

    let mut functions = delivery.report.functions.iter();
    if functions.any(|function| function.status == Status::Accelerated) {
        note_fast_transforms();
    }

    // A build for the profiler is meant to keep every original.
    if environment.purpose != Some(Purpose::Profile) {
        static ONCE: Once = Once::new();
        ONCE.call_once(|| {
            watch::atexit(warn_if_nothing);
        });
    }
}

/// Says that the script has not been in vain.
pub(crate) fn note_fast_transforms() {
    HAS_ACCELERATED.store(true, Ordering::Relaxed);
}

/// Runs at the script's exit, where a panic would abort it. So it does not use `println!`.
extern "C" fn warn_if_nothing() {
    if !HAS_WARNED.load(Ordering::Relaxed) && !HAS_ACCELERATED.load(Ordering::Relaxed) {
        let _ = writeln!(io::stdout(), "cargo:warning=facc: {NOTHING}");
        let _ = io::stdout().flush();
    }
}
