//! Links the C programs here with the runtime's archive, and runs them. Each prints what failed, and exits with 1.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::path::{Path, PathBuf};
use std::process::Command;

const RUNTIME: &str = env!("CARGO_MANIFEST_DIR");

fn run(command: &mut Command) {
    let done = command.output().unwrap();
    let printed = String::from_utf8_lossy(&done.stdout);
    let complaint = String::from_utf8_lossy(&done.stderr);
    assert!(
        done.status.success(),
        "{command:?}: {}\n{printed}{complaint}",
        done.status
    );
}

fn build(name: &str, flags: &[&str]) -> PathBuf {
    let file = format!("host-{name}-{}", flags.len());
    let output = Path::new(env!("CARGO_TARGET_TMPDIR")).join(file);
    let mut compiler = Command::new("cc");
    compiler
        .args(["-O1", "-Wall", "-Wextra", "-Werror", "-pthread"])
        .args(flags);
    compiler.args([
        format!("-I{RUNTIME}/include"),
        format!("-I{}", env!("OUT_DIR")),
    ]);
    if cfg!(feature = "native") {
        compiler.arg("-DHAS_NATIVE");
    }

    compiler
        .arg(format!("{RUNTIME}/tests/host/{name}.c"))
        .arg(concat!(env!("OUT_DIR"), "/libfacc_runtime2.a"));
    run(compiler.args(["-lm", "-ldl", "-o"]).arg(&output));
    output
}

/// Runs a program on the plain C back end, and on FACC's own kernels if they are built.
fn on_each_back_end(name: &str) {
    let program = build(name, &[]);
    run(Command::new(&program).arg("portable"));
    if cfg!(feature = "native") {
        run(Command::new(&program).arg("native"));
    }
}

#[test]
fn precise_jobs_keep_weak_lines_beside_a_large_offset() {
    on_each_back_end("precise");
}

#[test]
fn first_calls_need_no_malloc_and_survive_signals_and_forks() {
    on_each_back_end("first_calls");
}

#[test]
fn plans_and_scratch_stay_within_their_limits() {
    on_each_back_end("limits");
}

#[test]
fn the_first_call_check_refuses_each_kind_of_fault() {
    on_each_back_end("trial");
}

#[test]
fn the_first_call_check_watches_wide_gaps_without_filling_them() {
    on_each_back_end("gaps");
}

#[test]
fn batches_and_grids_are_right_in_every_shape() {
    on_each_back_end("lines");
}

#[test]
#[cfg(feature = "native")]
fn the_width_of_vectors_follows_the_switch_and_the_processor() {
    let internal = format!("-I{RUNTIME}/c/dft/native");
    run(Command::new(build("widths", &[&internal])).arg("native"));
}

#[test]
#[cfg(feature = "native")]
fn a_library_runs_only_its_own_kernels() {
    run(Command::new(build("libraries", &[])).arg("native"));
}

#[test]
fn the_users_flags_neither_break_nor_weaken_the_runtime() {
    let flags = "-std=c89 -pedantic-errors -Wall -Werror -O0 -ffast-math --coverage -fsanitize=address -DREAL=int";
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args([
        "test",
        "--locked",
        "--package",
        "facc-runtime",
        "--test",
        "host",
        "each_kind_of_fault",
    ]);
    cargo
        .arg("--target-dir")
        .arg(Path::new(env!("CARGO_TARGET_TMPDIR")).join("other-flags"));
    run(cargo.current_dir(RUNTIME).env("CFLAGS", flags));
}

#[test]
fn an_unloaded_plugin_leaves_nothing_behind() {
    let plugin = build("plugin", &["-shared", "-fPIC"]);
    run(Command::new(build("loader", &[])).arg(plugin));
}

#[test]
fn a_new_thread_allocates_nothing_in_a_rehearsed_plugin() {
    let plugin = build("rehearsed_plugin", &["-shared", "-fPIC"]);
    run(Command::new(build("audio_host", &[])).arg(plugin));
}

#[test]
fn a_static_program_ends_well() {
    run(Command::new(build("precise", &["-static"])).arg("portable"));
}
