//! The layer for C that calls FFTW, and FFTW as a back end beside other code that uses it.

use crate::project::{ONE_LINE, Project, checkout, with_variable};
use std::fs;

const COMPARISON: &str = r#"
    let [ours, theirs] = ["by_layer", "by_fftw"];
    facc_build::Build::new().files(["compare.c", "solve.c"]).define("SOLVER", ours).fftw_api().compile("layered");
    cc::Build::new().file("solve.c").define("SOLVER", theirs).compile("real");
    println!("cargo:rustc-link-lib=fftw3\ncargo:rustc-link-lib=fftw3f");"#;

/// Prints how many problems were compared, and how many calls ran the plain FFT with FACC on and then off.
const COMPARING_PROGRAM: &str = r#"
extern "C" { fn compare(first_seed: i32, count: i32) -> i32; fn compare_long() -> i32; }
fn main() {
    assert_eq!(unsafe { compare_long() }, 1);
    let plain = || facc::stats().iter().map(|it| it.fallback).sum::<u64>();
    print!("{} ", unsafe { compare(0, 3000) });
    print!("{} ", plain());
    facc::set_enabled(false);
    print!("{} {}", unsafe { compare(3000, 1000) }, plain());
}"#;

#[test]
fn without_synthesis_the_layer_runs_on_the_back_end_and_agrees_with_fftw() {
    let project = Project::new("fftw-compared", COMPARISON);
    project.manifest(
        &format!("facc = {{ path = {:?}, features = ['stats'] }}", checkout()),
        &format!(
            "facc-build = {{ path = {:?}, default-features = false }}\ncc = '1'",
            checkout().join("facc-build")
        ),
    );
    project
        .write("problem.h", include_str!("fftw/problem.h"))
        .write("solve.c", include_str!("fftw/solve.c"))
        .write("compare.c", include_str!("fftw/compare.c"));

    let run = project.write("src/main.rs", COMPARING_PROGRAM).run(&[]);
    let counts: Vec<u32> = run.printed.split(' ').flat_map(str::parse).collect();
    assert!(
        matches!(counts[..], [2900..=3000, 0, 950..=1000, 500..=2000]),
        "{}{}",
        run.printed,
        run.log
    );
    assert!(
        project
            .output("layered/report.txt")
            .contains("its calls of FFTW run on native")
    );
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

/// It has a plan of the real FFTW.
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

const FFTW_PLANNER: &str = r#"
#include <fftw3.h>
fftwl_plan fftwl_plan_dft_1d(int, fftwl_complex *, fftwl_complex *, int, unsigned);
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
fn c_that_calls_fftw_runs_on_the_engine() {
    let project = Project::new(
        "fftw-api",
        r#"facc_build::Build::new().file("vendor/user.c").fftw_api().compile("user");"#,
    );
    project
        .features("powerquad")
        .write("vendor/user.c", include_str!("fftw/user.c"));
    project.write(
        "src/main.rs",
        "use facc as _;\nextern \"C\" { fn run() -> i32; }\nfn main() { print!(\"{}\", unsafe { run() }); }",
    );
    let run = project.run(&[]);
    assert!(
        run.printed
            .parse()
            .is_ok_and(|engine_calls: u32| engine_calls >= 24),
        "{}{}",
        run.printed,
        run.log
    );
    project.assert_on_engine(
        "user_fftw/facc_fftw_api_user_complex user_fftw/facc_fftw_api_user_to_bins user_fftw/facc_fftw_api_user_to_samples \
        user_fftw/facc_fftw_api_user_to_bins_in_place user_fftw/facc_fftw_api_user_to_samples_in_place",
        512,
    );

    let lacking =
        "void *fftwf_plan_guru64_dft(void);\nint run(void) { return !fftwf_plan_guru64_dft(); }";
    let run = project.write("vendor/user.c", lacking).run(&[]);
    assert!(
        !run.success && run.log.contains("undefined") && run.log.contains("fftwf_plan_guru64_dft"),
        "{}",
        run.log
    );
}

/// It needs FFTW's own header, for a function that the layer lacks.
const FFTW_ELSEWHERE: &str = r#"
#include <fftw3.h>
void plan_and_clean_up(void) {
    static float z[64][2];
    fftwf_plan plan = fftwf_plan_dft_1d(64, z, z, FFTW_FORWARD, FFTW_ESTIMATE);
    if (fftwf_estimate_cost(plan) > 0)
        fftwf_destroy_plan(plan);
    fftwf_cleanup();
}
int has_wisdom(int n) {
    fftwf_complex *from = fftwf_alloc_complex(n), *to = fftwf_alloc_complex(n);
    return fftwf_plan_dft_1d(n, from, to, FFTW_FORWARD, FFTW_ESTIMATE | FFTW_NO_BUFFERING | FFTW_WISDOM_ONLY) != 0;
}"#;

const CLEANED_PLUGIN: &str = r#"
#[facc::accelerate]
extern "C" { fn fft(data: *mut f32, n: i32); }
extern "C" { fn plan_and_clean_up(); fn has_wisdom(n: i32) -> i32; }
#[no_mangle]
extern "C" fn run() {
    for _ in 0..2 {
        for n in [64, 512, 4096] {
            let mut z = vec![0.0; 2 * n];
            z[2] = 1.0;
            unsafe { fft(z.as_mut_ptr(), n as i32) };
            assert!((z[n] + 1.0).abs() < 1e-3);
        }
        print!("{}", unsafe { has_wisdom(512) });
        unsafe { plan_and_clean_up() };
    }
    println!(" {}", facc::stats()[0].accelerated);
}"#;

/// Opens so many copies of the plug-in at once, runs each, and closes them. Then it does so again.
const OPENER: &str = r#"
use std::ffi::{c_char, c_void, CString};
extern "C" {
    fn dlopen(name: *const c_char, flags: i32) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> extern "C" fn();
    fn dlclose(library: *mut c_void) -> i32;
}
fn main() {
    let plugin = std::env::current_exe().unwrap().with_file_name("libfftw_cleaned.so");
    for _ in 0..2 {
        let opened = ["./a.so", "./b.so", "./c.so", "./d.so"].map(|name| unsafe {
            std::fs::copy(&plugin, name).unwrap();
            dlopen(CString::new(name).unwrap().as_ptr(), 2)
        });
        opened.iter().for_each(|it| unsafe { dlsym(*it, c"run".as_ptr())() });
        opened.iter().rev().for_each(|it| assert_eq!(unsafe { dlclose(*it) }, 0));
    }
}"#;

#[test]
fn a_cleanup_of_fftw_leaves_the_back_end_its_plans() {
    let script = r#"facc_build::Build::new().file("other.c").flag("-Werror=implicit").fftw_api().compile("other");"#;
    let project = Project::new("fftw-cleaned", &format!("{ONE_LINE} {script}"));
    project.features("fftw,stats");
    let manifest = fs::read_to_string(project.folder.join("Cargo.toml")).unwrap();
    project
        .write("Cargo.toml", manifest + "[lib]\ncrate-type = ['cdylib']\n")
        .write("other.c", FFTW_ELSEWHERE)
        .write("src/lib.rs", CLEANED_PLUGIN)
        .write("src/main.rs", OPENER);

    // glibc writes over what is freed, so that a use of it shows.
    let runner = "target.'cfg(all())'.runner = ['env', 'GLIBC_TUNABLES=glibc.malloc.perturb=165:glibc.malloc.tcache_count=0']";
    let run = project.write(".cargo/config.toml", runner).run(&[]);

    // Three plug-ins get an FFTW of their own, which the program's knows nothing of. Later ones share the program's.
    assert!(run.success, "{}", run.log);
    assert_eq!(
        run.printed,
        "00 6\n".repeat(3) + &"10 6\n".repeat(5),
        "{}",
        run.log
    );
}
