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
    let flag = flag.to_string_lossy();
    INSTRUMENTING.iter().any(|start| flag.starts_with(start))
}

/// `cc` adds such a flag for `+crt-static`, but the server has to load libraries.
fn links_statically(flag: &OsStr) -> bool {
    flag == "-static" || flag == "--static" || flag == "-static-pie"
}

/// Whether the probe cannot load this compiler's objects as they are.
pub(super) fn is_instrumenting(compiler: &Compiler) -> bool {
    compiler.flags.iter().any(|flag| instruments(flag))
}

/// The compiler without the flags that instrument code or link statically.
pub(super) fn for_probe(compiler: &Compiler) -> Compiler {
    let mut plain = compiler.clone();
    let flags = &mut plain.flags;
    flags.retain(|flag| !instruments(flag) && !links_statically(flag));
    plain
}

/// Keeps the compiler from using a precompiled header that lies beside a source header. Both gcc and clang do that only for
/// the first that is included. It was made with other options: clang refuses it, and gcc may crash.
pub(super) fn ignore_precompiled(compiler: &mut Compiler) {
    let flags = &mut compiler.flags;
    let first = flags
        .iter()
        .position(|flag| flag.to_string_lossy().starts_with("-include"));
    let at = first.unwrap_or(flags.len());
    flags.splice(at..at, ["-include".into(), "/dev/null".into()]);
}

#[cfg(test)]
mod tests {
    use super::*;
    use facc_core::scratch::Scratch;

    #[test]
    fn only_flags_that_the_probe_cannot_load_are_dropped() {
        let scratch = Scratch::new("probe-flags");
        let cases = [
            ("-O2 -static-libgcc", "-O2 -static-libgcc", false),
            ("-static -DX", "-DX", false),
            ("-O2 -fsanitize=thread -flto=thin --coverage", "-O2", true),
        ];
        for (given, kept, instruments) in cases {
            let compiler = scratch.compiler("cc", given);
            assert_eq!(for_probe(&compiler).flags.join(" ".as_ref()), kept);
            assert_eq!(is_instrumenting(&compiler), instruments, "{given}");
        }
    }
}
