//! What FACC analyses and runs is what the user's compiler sees.

use crate::folder::{Folder, succeeds};
use serde_json::Value;
use std::fs;
use std::os::unix::fs::PermissionsExt;

const FFT: &str = include_str!("../../../examples/tiny/vendor/fft.c");

const PRIVATE: &str = r#"
#include <math.h>
#include <type_traits>

class Sealed {
    Sealed(const Sealed &);
};
static_assert(!std::is_copy_constructible<Sealed>::value, "access control is off");

class Engine {
    struct Pair { float re, im; };
    static int turn;

    static void run(int) { }
    static void run(const Pair *in, Pair *out, int n)
    {
        for (int k = 0; k < n; k++) {
            double re = 0, im = 0;
            for (int t = 0; t < n; t++) {
                double angle = turn * 2 * M_PI * (k * t % n) / n, c = cos(angle), s = sin(angle);
                re += in[t].re * c - in[t].im * s, im += in[t].re * s + in[t].im * c;
            }
            out[k].re = re, out[k].im = im;
        }
    }

public:
    static void use(float *in, float *out, int n);
};

int Engine::turn = -1;
volatile int calls;
void Engine::use(float *in, float *out, int n) { calls++, run(n), run((Pair *)in, (Pair *)out, n); }
"#;

fn function<'r>(report: &'r Value, name: &str) -> &'r Value {
    let mut named = report["functions"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|function| function["name"] == name);
    named.next_back().unwrap_or_else(|| panic!("{report:#}"))
}

#[test]
fn a_private_member_is_reached_with_access_control_on() {
    let folder = Folder::new("private");
    folder.write("engine.cpp", PRIVATE);

    let mut emit = folder.facc("emit engine.cpp --everywhere --json --out fast");
    emit.env("CXX", "g++");
    let report: Value = serde_json::from_str(&succeeds(emit)[0]).unwrap();
    assert_eq!(
        function(&report, "Engine::run")["status"],
        "accelerated",
        "{report:#}"
    );
}

#[test]
fn a_transform_is_judged_by_the_code_that_the_compiler_sees() {
    let folder = Folder::new("views");
    let variant = |name: &str, macros: &str| {
        let code = FFT
            .replace("void fft(", &format!("void {name}("))
            .replace("s = -sin", "s = SIGN * sin");
        folder.write(
            &format!("{name}.c"),
            &format!("{macros}\n#define SIGN 1\n#else\n#define SIGN -1\n#endif\n{code}"),
        );
    };
    // Experiments are compiled with a sanitizer, which the code must not notice.
    variant(
        "imitated",
        "#if __GNUC__ > 4 && !defined __clang__ && !defined __SANITIZE_ADDRESS__",
    );
    variant("unseen", "#if __has_attribute(noipa)");

    let mut scan = folder.facc("scan imitated.c unseen.c --json");
    scan.env("CC", "gcc");
    let report: Value = serde_json::from_str(&succeeds(scan)[0]).unwrap();

    let [imitated, unseen] = ["imitated", "unseen"].map(|name| function(&report, name));
    assert!(
        imitated["status"] == "accelerated"
            && imitated["convention"].to_string().contains("sign +"),
        "{imitated:#}"
    );
    assert!(
        unseen["reason"]
            .to_string()
            .contains("other code than clang"),
        "{unseen:#}"
    );
}

#[test]
fn a_unit_in_which_libclang_finds_an_error_is_not_read() {
    let folder = Folder::new("libclang-errors");
    folder.write("fft.c", &FFT.replace("int n)", "point_count n)"));
    folder.write("good.c", &FFT.replace("void fft(", "void good("));

    // Both executables know the type, and libclang alone would take it for `int`.
    let mut scan = folder.facc("scan fft.c good.c --json");
    for (variable, program) in [("CC", "cc"), ("CLANG_PATH", "clang")] {
        let wrapper = folder.0.join(program);
        folder.write(
            program,
            &format!("#!/bin/sh\nexec {program} -Dpoint_count=long \"$@\"\n"),
        );
        fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
        scan.env(variable, wrapper);
    }
    let report: Value = serde_json::from_str(&succeeds(scan)[0]).unwrap();

    let notes = report["notes"].to_string();
    assert!(
        notes.contains("libclang cannot read fft.c")
            && notes.contains("unknown type name 'point_count'"),
        "{report:#}"
    );
    assert_eq!(function(&report, "good")["status"], "accelerated");
    assert!(
        report["functions"]
            .as_array()
            .unwrap()
            .iter()
            .all(|function| function["name"] != "fft")
    );
}
