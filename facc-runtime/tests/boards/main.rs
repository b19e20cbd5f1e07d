//! Runs each board's driver against its model on the host. The checks are in the C files here.

use std::path::Path;
use std::process::Command;

fn run(command: &mut Command) {
    let done = command.output().unwrap();
    assert!(
        done.status.success(),
        "{}",
        String::from_utf8_lossy(&done.stderr)
    );
}

fn check(board: &str, flags: &[&str]) {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = runtime.join("boards").join(board);
    let program = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{board}{}", flags.concat()));

    let mut compiler = Command::new("cc");
    compiler.args(["-O1", "-Wall", "-Wextra", "-Werror", "-DFACC_MODEL", "-I"]);
    compiler.arg(&folder).args(flags);
    compiler.args([folder.join("driver.c"), folder.join("model.c")]);
    compiler.arg(runtime.join(format!("tests/boards/{board}.c")));
    run(compiler.args(["-lm", "-o"]).arg(&program));
    run(&mut Command::new(&program));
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
