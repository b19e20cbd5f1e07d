//! The runtime beside other code: in a plug-in that is unloaded, and beside another FACC.

use crate::project::{ONE_LINE, Project, checkout, scratch, with_variable};
use std::fs;
use std::path::Path;

/// 32768 points are beyond what the build verifies, so each load has a first-call check, plans and scratch.
const PLUGIN: &str = r#"
#[facc::accelerate]
extern "C" { fn fft(data: *mut f32, n: i32); }
#[no_mangle]
extern "C" fn transform(n: i32) -> f32 {
    let mut z = vec![0.0; 2 * n as usize];
    z[2] = 1.0;
    unsafe { fft(z.as_mut_ptr(), n) };
    z[n as usize]
}"#;

const LOADER: &str = r#"
use std::ffi::{c_char, c_void};
use std::sync::Barrier;
extern "C" {
    fn dlopen(name: *const c_char, flags: i32) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> Option<extern "C" fn(i32) -> f32>;
    fn dlclose(library: *mut c_void) -> i32;
}
fn pages() -> i64 {
    std::fs::read_to_string("/proc/self/statm").unwrap().split(' ').next().unwrap().parse().unwrap()
}
/// A thread calls the plug-in, it is unloaded, and then the thread ends.
unsafe fn load_and_unload(n: i32) {
    let (name, step) = (c"libunloaded.so".as_ptr(), Barrier::new(2));
    let library = dlopen(name, 2);
    assert!(dlsym(library, c"facc2_backend_kernel".as_ptr()).is_none());
    let transform = dlsym(library, c"transform".as_ptr()).unwrap();
    std::thread::scope(|scope| {
        let thread = scope.spawn(|| (transform(n), step.wait(), step.wait()).0);
        step.wait();
        let is_gone = dlclose(library) == 0 && dlopen(name, 2 | 4).is_null();
        step.wait();
        assert!((thread.join().unwrap() + 1.0).abs() < 1e-3 && is_gone);
    });
}
fn main() {
    let rounds = |count| (0..count).for_each(|round| unsafe { load_and_unload(if round < 10 { 32768 } else { 4096 }) });
    rounds(20);
    let before = pages();
    rounds(1100);
    print!("{}", pages() - before < 256);
}"#;

#[test]
fn a_cdylib_is_unloaded_whole() {
    // The flags of the user's C do not reach the adapter, the kernels or the probe.
    let script = r#"facc_build::Build::new().file("vendor/fft.c").sizes([256]).compile("fft");"#;
    let project = Project::new(
        "unloaded",
        &with_variable("HOST_CFLAGS", "-Dfacc_dft=int -DLANES=3 -Werror", script),
    );
    let manifest = fs::read_to_string(project.folder.join("Cargo.toml")).unwrap();
    project.write("Cargo.toml", manifest + "[lib]\ncrate-type = ['cdylib']\n");
    let run = project
        .write("src/lib.rs", PLUGIN)
        .write("src/main.rs", LOADER)
        .run(&[]);
    assert!(
        run.printed == "true" && !run.log.contains("facc: "),
        "{}{}",
        run.printed,
        run.log
    );
    project.assert_accelerated();
}

#[test]
fn an_optimised_library_has_kernels_for_common_sizes_and_links_only_what_it_reaches() {
    let project = Project::new("common-sizes", &with_variable("OPT_LEVEL", "3", ONE_LINE));
    project.works(&[]);
    project.assert_accelerated();
    let kernels = project.output("fft/kernels.c");
    for points in [16, 256, 4096] {
        assert!(
            kernels.contains(&format!("{{FACC_SPECIALISED, {points}, 4, 0,")),
            "{points}"
        );
    }

    let program = project.outputs().join("../../../../common-sizes");
    let symbols = std::process::Command::new("nm")
        .arg("--defined-only")
        .arg(program)
        .output()
        .unwrap();
    let symbols = String::from_utf8(symbols.stdout).unwrap();
    assert!(symbols.contains("facc2_powers_plain_f32"));
    for unreached in [
        "powers_plain_f64",
        "others_plain_f32",
        "real_plain_f32",
        "run_rows",
        "run_relative",
        "run_fixed",
    ] {
        assert!(
            !symbols.contains(&format!("facc2_{unreached}")),
            "{unreached}"
        );
    }
}

/// Copies a part of the checkout as an incompatible release would have it: with another version and another ABI number.
fn copy_as_next_release(from: &Path, to: &Path) {
    if from.is_dir() {
        for entry in from.read_dir().unwrap().flatten() {
            copy_as_next_release(&entry.path(), &to.join(entry.file_name()));
        }
        return;
    }

    let mut text = fs::read_to_string(from)
        .unwrap()
        .replace(env!("CARGO_PKG_VERSION"), "99.0.0");
    for stem in ["facc", "FACC", "runtime", "RUNTIME", "facc_kernels"] {
        text = text.replace(&format!("{stem}2"), &format!("{stem}99"));
    }
    if from == checkout().join("Cargo.toml") {
        // Most members of the workspace are not copied.
        let members = text.find("members = ").unwrap()..text.find("[workspace.package]").unwrap();
        text.replace_range(members, "");
    }
    if fs::read_to_string(to).ok().as_ref() != Some(&text) {
        fs::create_dir_all(to.parent().unwrap()).unwrap();
        fs::write(to, text).unwrap();
    }
}

#[test]
fn an_incompatible_release_links_beside_this_one() {
    let next = scratch().join("next-release");
    for part in
        "Cargo.toml build.rs src facc-build facc-core facc-sums facc-synth facc-kernels facc-macros facc-runtime".split(' ')
    {
        copy_as_next_release(&checkout().join(part), &next.join(part));
    }

    let project = Project::new("two-releases", ONE_LINE);
    let dependency = format!(
        "next = {{ package = 'facc', path = {next:?}, default-features = false, features = ['rustfft'] }}"
    );
    let start =
        "fn main() { assert!(next::warm_up(100) && facc::warm_up(100)); next::set_enabled(false);";
    project.depend_on(&dependency, "").write(
        "src/main.rs",
        crate::project::MAIN.replace("fn main() {", start),
    );
    project.works(&[]);
    project.assert_accelerated();
}
