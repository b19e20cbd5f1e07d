//! The runtime beside other code: in a plug-in that is unloaded, beside a real FFTW, and beside another FACC.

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

/// C89, with the declarations of `HEADER`. Gives the second bin of an impulse at sample one of four.
const FFTW_CALLER: &str = r#"
HEADER
int NAME(void) {
    static float z[4][2];
    fftwf_plan plan = fftwf_plan_dft_1d(4, z, z, -1, 64);
    z[1][0] = 1;
    fftwf_execute(plan);
    fftwf_destroy_plan(plan);
    return (int)(z[1][1] * 1.5f);
}"#;

/// The real FFTW's own plan, of two dimensions, which the layer lacks.
const FFTW_PROGRAM: &str = r#"
use facc as _;
#[link(name = "fftw3f")]
extern "C" {
    fn fftwf_plan_dft_2d(rows: i32, n: i32, from: *mut f32, to: *mut f32, sign: i32, flags: u32) -> *mut u8;
    fn fftwf_execute(plan: *mut u8);
}
extern "C" { fn with_header() -> i32; fn without_header() -> i32; }
fn main() {
    let mut z = [1.0; 32];
    unsafe {
        fftwf_execute(fftwf_plan_dft_2d(4, 4, z.as_mut_ptr(), z.as_mut_ptr(), -1, 64));
        print!("{} {} {}", z[0], with_header(), without_header());
    }
}"#;

#[test]
fn the_fftw_layer_leaves_a_real_fftw_its_symbols() {
    let script = r#"facc_build::Build::from_cc(cc::Build::new().files(["with.c", "without.c"])).fftw_api().compile("user");"#;
    let project = Project::new(
        "beside-fftw",
        &with_variable("HOST_CFLAGS", "-std=c89 -pedantic-errors", script),
    );
    let own_declarations = "typedef void *fftwf_plan; fftwf_plan fftwf_plan_dft_1d(int, void *, void *, int, unsigned); \
        void fftwf_execute(fftwf_plan), fftwf_destroy_plan(fftwf_plan);";
    project.write(
        "with.c",
        FFTW_CALLER
            .replace("HEADER", "#include <fftw3.h>")
            .replace("NAME", "with_header"),
    );
    project.write(
        "without.c",
        FFTW_CALLER
            .replace("HEADER", own_declarations)
            .replace("NAME", "without_header"),
    );

    let run = project
        .depend_on("", "cc = '1'")
        .write("src/main.rs", FFTW_PROGRAM)
        .run(&[]);
    assert_eq!(run.printed, "16 -1 -1", "{}", run.log);
    let report = project.output("user_fftw/report.txt");
    for name in ["_user_complex (", "_user_to_bins (", "_user_to_samples ("] {
        assert!(
            report
                .lines()
                .any(|line| line.contains(name) && line.ends_with("accelerated")),
            "{report}"
        );
    }

    let archive = project.outputs().with_file_name("libuser.a");
    let symbols = std::process::Command::new("nm")
        .arg("-u")
        .arg(archive)
        .output()
        .unwrap()
        .stdout;
    let symbols = String::from_utf8(symbols).unwrap();
    assert!(
        symbols.contains("_user_fftwf_execute") && !symbols.contains(" fftwf_"),
        "{symbols}"
    );
}

/// 1500 points are not among those that the build verifies.
const FFTW_PLANNER: &str = r#"
#include <fftw3.h>
static float samples[1500], bins[751][2];
static fftwf_plan plan;
void make_plan(void) { plan = fftwf_plan_dft_r2c_1d(1500, samples, bins, FFTW_ESTIMATE); }
float use_plan(void) { samples[7] = 2; fftwf_execute(plan); return bins[0][0]; }"#;

const REAL_TIME_PROGRAM: &str = r#"
extern "C" { fn make_plan(); fn use_plan() -> f32; }
fn main() {
    facc::set_real_time(true);
    unsafe { make_plan() };
    let bin = std::thread::spawn(|| unsafe { use_plan() }).join().unwrap();
    let accelerated: u64 = facc::stats().iter().map(|it| it.accelerated).sum();
    print!("{bin:.2} {accelerated}");
}"#;

#[test]
fn planning_in_the_fftw_layer_prepares_the_transform_for_real_time() {
    let script = r#"facc_build::Build::new().file("user.c").fftw_api().compile("user");"#;
    let project = Project::new("real-time-fftw", script);
    project
        .features("native,stats")
        .write("user.c", FFTW_PLANNER);

    let run = project.write("src/main.rs", REAL_TIME_PROGRAM).run(&[]);
    // One call is the plan's rehearsal. Without it, the mode would have refused the other.
    assert_eq!(run.printed, "2.00 2", "{}", run.log);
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
        "Cargo.toml build.rs src facc-build facc-core facc-synth facc-kernels facc-macros facc-runtime".split(' ')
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
