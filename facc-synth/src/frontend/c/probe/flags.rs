//! The user's flags that code for the probe must do without.

use facc_core::toolchain::Compiler;
use std::ffi::OsStr;

/// The starts of flags whose objects need a library of their own, write files when they run, or hold no machine code.
const INSTRUMENTING: [&str; 15] = [
    "--coverage",
    "-coverage",
    "-ftest-coverage",
    "-fcondition-coverage",
    "-fpath-coverage",
    "-fcoverage-",
    "-fprofile-arcs",
    "-fprofile-generate",
    "-fprofile-instr-generate",
    "-fcs-profile-generate",
    "-fsanitize",
    "-finstrument-function",
    "-fxray-",
    "-flto",
    "-pg",
];

fn instruments(flag: &OsStr) -> bool {
    INSTRUMENTING
        .iter()
        .any(|start| flag.as_encoded_bytes().starts_with(start.as_bytes()))
}

/// Whether the probe cannot load this compiler's objects as they are.
pub(super) fn is_instrumenting(compiler: &Compiler) -> bool {
    compiler.flags.iter().any(|flag| instruments(flag))
}

/// Also without `-static`, which `cc` adds for `+crt-static`: the server loads libraries.
pub(super) fn for_probe(compiler: &Compiler) -> Compiler {
    let mut plain = compiler.clone();
    plain.flags.retain(|flag| {
        !instruments(flag) && flag != "-static" && flag != "--static" && flag != "-static-pie"
    });
    plain
}
