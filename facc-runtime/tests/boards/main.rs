//! Runs each board's driver against its model on the host. The checks are in the C files here.

use std::path::Path;
use std::process::Command;

fn check(board: &str, flags: &[&str]) {
    let (runtime, name) = (
        Path::new(env!("CARGO_MANIFEST_DIR")),
        format!("{board}{}", flags.concat()),
    );
    let (folder, program) = (
        runtime.join("boards").join(board),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(name),
    );
    let mut compiler = Command::new("cc");
    compiler
        .args(["-O1", "-Wall", "-Wextra", "-Werror", "-DFACC_MODEL", "-I"])
        .arg(&folder)
        .args(flags);
    compiler.args([
        folder.join("driver.c"),
        folder.join("model.c"),
        runtime.join(format!("tests/boards/{board}.c")),
    ]);
    for command in [
        compiler.args(["-lm", "-o"]).arg(&program),
        &mut Command::new(&program),
    ] {
        let done = command.output().unwrap();
        assert!(
            done.status.success(),
            "{}",
            String::from_utf8_lossy(&done.stderr)
        );
    }
}

#[test]
fn powerquad_by_its_registers() {
    check("powerquad", &[]);
}

#[test]
fn powerquad_through_an_sdk() {
    check("powerquad", &["-DWITH_SDK"]);
}

#[test]
fn ffta() {
    check("ffta", &[]);
}
