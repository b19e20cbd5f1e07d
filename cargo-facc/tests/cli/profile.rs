//! From a workload to the sizes that a build specialises.

use crate::folder::{Folder, succeeds};
use serde_json::{Value, json};

/// Nothing in the sources shows the one length at which it works, nor the flag.
const SOURCE: &str = r#"
#include <math.h>
void dft(const float *x, float *y, int n, int turns) {
    for (int k = 0; k < n; k++) {
        float re = 0, im = 0;
        for (int t = 0; t < n; t++) {
            double angle = (turns - 5) * M_PI * (k * t % n) / 90;
            re += x[2 * t] * cos(angle) - x[2 * t + 1] * sin(angle), im += x[2 * t] * sin(angle) + x[2 * t + 1] * cos(angle);
        }
        y[2 * k] = re, y[2 * k + 1] = im;
    }
}"#;
const MAIN: &str = r#"
#[facc::accelerate]
extern "C" { fn dft(x: *const f32, y: *mut f32, n: i32, turns: i32); }
fn main() {
    let (x, mut y) = ([1.0; 360], [0.0; 360]);
    (0..5).for_each(|_| unsafe { dft(x.as_ptr(), y.as_mut_ptr(), 180, 4) });
    println!("{:.0}", y[0]);
}"#;
const SCRIPT: &str = r#"let report = facc_build::accelerate("fft.c");
    let kernels = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join("facc/fft/kernels.c");
    let is_special = std::fs::read_to_string(kernels).is_ok_and(|text| text.contains("180"));
    println!("cargo:warning=sizes {:?} {is_special}", report.function("dft").unwrap().sizes);"#;

#[test]
fn a_size_that_only_a_profile_shows_is_verified_and_specialised() {
    let folder = Folder::tiny("profiled", SCRIPT);
    folder.write("fft.c", SOURCE);
    folder.write("main.rs", MAIN);
    let run = || succeeds(folder.command(env!("CARGO"), "run"));
    assert!(run()[1].contains("sizes [] false"));

    let [printed, _] = succeeds(folder.facc("profile --json -- cargo run"));
    let calls = &serde_json::from_str::<Value>(&printed).unwrap()["libraries"]["fft"]["dft"][0];
    assert_eq!(
        (&calls["arguments"], &calls["calls"]),
        (&json!({"n": 180, "turns": 4}), &json!(5))
    );
    let [printed, log] = run();
    assert!(
        printed == "180\n" && log.contains("sizes [180] true"),
        "{printed}{log}"
    );

    let [table, _] = succeeds(folder.facc("profile -- cargo run"));
    assert!(
        table.contains("yes        dft(n = 180, turns = 4)") && table.contains("x at most"),
        "{table}"
    );
    let saved = std::fs::read(folder.0.join("facc-profile.json")).unwrap();
    folder.refuses("profile -- cargo --version", &["called no function"]);
    folder.refuses("profile -- cargo nonsense", &["was left as it is"]);
    assert_eq!(
        std::fs::read(folder.0.join("facc-profile.json")).unwrap(),
        saved
    );
}

/// `twice` calls the transform `fft`. `stubborn` is one too, but may not be run.
const NESTED: &str = r#"
char *getenv(const char *);
void twice(Complex *data, int n) { fft(data, n); for (int k = 0; k < n; k++) data[k].re *= 2, data[k].im *= 2; }
void stubborn(const double *x, double *y, int n) {
    for (int k = 0; k < n; k++)
        for (int t = 0; t < n && !getenv("NO_DFT"); t++) y[2 * k] += x[t] * cos(k * t), y[2 * k + 1] -= x[t] * sin(k * t);
}"#;
const NESTED_MAIN: &str = r#"
#[facc::accelerate]
extern "C" { fn twice(z: *mut f32, n: i32); fn stubborn(x: *const f64, y: *mut f64, n: i32); }
fn main() {
    unsafe { twice([0.0; 512].as_mut_ptr(), 256) };
    unsafe { stubborn([1.0; 64].as_ptr(), [0.0; 128].as_mut_ptr(), 64) };
}"#;

#[test]
fn only_the_outermost_transform_is_timed_and_a_kept_one_is_shown() {
    let script = r#"facc_build::Build::new().file("fft.c").everywhere().compile("fft");"#;
    let folder = Folder::tiny("nested", script);
    let fft = include_str!("../../../examples/tiny/vendor/fft.c");
    folder.write("fft.c", &format!("{fft}{NESTED}"));
    folder.write("main.rs", NESTED_MAIN);

    let [table, _] = succeeds(folder.facc("profile -- cargo run"));
    let row = |call: &str| {
        table
            .lines()
            .find(|it| it.ends_with(call))
            .unwrap_or_default()
    };
    assert!(row("yes        twice(n = 256)").contains('%'), "{table}");
    assert!(
        row("yes        fft(n = 256)").starts_with(" inner"),
        "{table}"
    );
    assert!(row("likely     stubborn(n = 64)").contains('%'), "{table}");
    assert!(table.contains("look like one take another"), "{table}");

    let [report, _] = succeeds(folder.facc("report"));
    assert!(
        report.contains("which looks like a transform")
            && report.contains("| for (int t = 0; t < n && !getenv"),
        "{report}"
    );
}
