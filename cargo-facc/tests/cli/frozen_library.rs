//! A library of several folders: its patched copies mean what its sources do, and its frozen entry minds only the code that matters.

use crate::folder::{Folder, succeeds};
use std::fs;

const FFT: &str = include_str!("../../../examples/tiny/vendor/fft.c");

const SCRIPT: &str = r##"
    let out = std::env::var("OUT_DIR").unwrap();
    std::fs::write(format!("{out}/config.h"), format!("#define RATE 48000\n#define HOME \"{out}\"\n")).unwrap();
    let mut build = facc_build::Build::new();
    build.include("include").include(&out).flag("-isystem").flag("system").flag("-include").flag("forced/core.h");
    build.file("c/fft.c").file("c/other.c").everywhere().frozen("facc-frozen").compile("fft");"##;

const SOURCE: &str = r#"#include <codec.h>
#include <string.h>
#include "own.h"
volatile int calls;
void fft(Complex *z, int n) { calls++, transform(z, n); }
int rate(void) { return RATE + (strcmp(own_name(), "c/own.h") != 0) + (strcmp(__BASE_FILE__, "c/fft.c") != 0); }
"#;

const MAIN: &str = r#"
extern "C" { fn rate() -> i32; fn fft(z: *mut f32, n: i32); }
fn main() {
    let [on, off] = [true, false].map(|enabled| {
        let mut z: Vec<f32> = (0..512).map(|at| (at as f32).sin()).collect();
        facc::set_enabled(enabled);
        unsafe { fft(z.as_mut_ptr(), 256) };
        z
    });
    assert!(on.iter().zip(&off).all(|(a, b)| (a - b).abs() < 1e-2));
    print!("{} {}", unsafe { rate() }, if on == off { "original" } else { "accelerated" });
}"#;

/// The transform lies in a header that `-isystem` finds, and is included by one that `-include` names.
fn library() -> Folder {
    let folder = Folder::tiny("frozen-library", SCRIPT);
    let files = [
        ("main.rs", MAIN),
        ("c/fft.c", SOURCE),
        ("c/config.h", "#define RATE 8000\n"),
        (
            "c/own.h",
            "static const char *own_name(void) { return __FILE__; }\n",
        ),
        ("c/other.c", "int other(void) { return 1; }\n"),
        ("c/more.c", "int more(void) { return 1; }\n"),
        ("include/codec.h", "#include \"config.h\"\n"),
        ("forced/core.h", "#pragma once\n#include <transform.h>\n"),
        (
            "system/transform.h",
            &FFT.replace("void fft(", "static void transform("),
        ),
    ];
    for (file, text) in files {
        fs::create_dir_all(folder.0.join(file).parent().unwrap()).unwrap();
        folder.write(file, text);
    }
    folder
}

#[track_caller]
fn runs(folder: &Folder, wanted: &str) -> String {
    let mut run = folder.command(env!("CARGO"), "run");
    run.env("CLANG_PATH", "/nowhere");
    let [printed, log] = succeeds(run);
    assert_eq!(printed, format!("48000 {wanted}"), "{log}");
    log
}

#[test]
fn an_entry_holds_for_the_code_that_was_frozen_and_for_no_other() {
    let folder = library();
    let edit = |file: &str, old: &str, new: &str| {
        folder.write(
            file,
            &fs::read_to_string(folder.0.join(file))
                .unwrap()
                .replace(old, new),
        );
    };
    assert!(succeeds(folder.facc("freeze --profile dev"))[0].contains(": 1 adapter\n"));

    // As an editor on Windows saves them, and in the package's next version, which has another OUT_DIR.
    for file in [
        "c/fft.c",
        "c/other.c",
        "forced/core.h",
        "system/transform.h",
    ] {
        let text = fs::read_to_string(folder.0.join(file)).unwrap();
        folder.write(file, &format!("\u{FEFF}{}", text.replace('\n', "\r\n")));
    }
    edit("Cargo.toml", "edition", "version = '2.0.0'\nedition");
    runs(&folder, "accelerated");

    // Code that has nothing to do with the transform may change, come and go.
    edit("c/other.c", "return 1", "return 2");
    edit("build.rs", "c/other.c", "c/more.c");
    runs(&folder, "accelerated");

    let changes = [
        (
            "system/transform.h",
            "s = -sin",
            "s = +sin",
            "`transform` in c/fft.c has changed",
        ),
        (
            "c/more.c",
            "int more(",
            "double cos(double x) { return x; }\nint more(",
            "c/more.c now has code that the transforms use",
        ),
    ];
    for (file, old, new, cause) in changes {
        edit(file, old, new);
        let log = runs(&folder, "original");
        assert!(
            log.contains(cause) && log.contains("cargo facc freeze"),
            "{log}"
        );
        edit(file, new, old);
    }

    // The draft of a `freeze` that was killed is no entry, even if it is whole.
    let entries = folder.0.join("facc-frozen/fft");
    let name = entries
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .file_name();
    fs::rename(
        entries.join(&name),
        entries.join(format!(".{}.new", name.display())),
    )
    .unwrap();
    assert!(runs(&folder, "original").contains("has no frozen adapters"));
}
