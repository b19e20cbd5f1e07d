//! The analyses on small C programs, as the installed clang lowers them.

mod solver;
mod state;
mod uses;

use crate::ir::Program;
use crate::ir::llvm::tests::program_of;
use std::io::Write;
use std::process::{Command, Stdio};

fn compile(source: &str) -> Program {
    compile_with(source, &[])
}

/// The program of one unit, which may use the usual headers of the C library.
pub(crate) fn compile_with(source: &str, flags: &[&str]) -> Program {
    let mut clang = Command::new("clang");
    clang.args("-x c -O0 -gline-tables-only -fno-builtin -w -S -emit-llvm -o - -".split(' '));
    for header in ["complex.h", "math.h", "stdio.h", "stdlib.h", "string.h"] {
        clang.args(["-include", header]);
    }
    clang
        .args(flags)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());

    let mut child = clang.spawn().expect("clang is installed");
    let mut input = child.stdin.take().unwrap();
    input.write_all(source.as_bytes()).unwrap();
    drop(input);

    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{source}");
    program_of(&[&String::from_utf8(output.stdout).unwrap()])
}
