//! Lets facc-build run outside a build script.

use std::{env, path::Path};

const RUNTIME_VARIABLES: &str = include_str!(concat!(env!("OUT_DIR"), "/variables"));

/// Sets the variables that Cargo gives a build script which depends on `facc`.
///
/// # Safety
///
/// No other thread may use the environment meanwhile.
pub unsafe fn pose_as_build_script(out_dir: &Path) {
    let mut variables = vec![
        ("HOST", env!("TARGET")),
        ("TARGET", env!("TARGET")),
        ("OPT_LEVEL", "1"),
        ("DEBUG", "false"),
        ("NUM_JOBS", "1"),
        ("CARGO_PKG_NAME", "programs"),
        ("CARGO_PKG_VERSION", "0"),
    ];
    for line in RUNTIME_VARIABLES.lines() {
        variables.extend(line.split_once('='));
    }

    // SAFETY: the caller has made sure that no other thread uses the environment.
    unsafe {
        env::remove_var("FACC");
        env::set_var("OUT_DIR", out_dir);
        env::set_var("CARGO_MANIFEST_DIR", out_dir);
        for (name, value) in variables {
            env::set_var(name, value);
        }
    }
}
