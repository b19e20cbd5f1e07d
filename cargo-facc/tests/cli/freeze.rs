//! Frozen adapters, from the command to a build without clang.

use crate::folder::{Folder, succeeds};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

const SCRIPT: &str = r#"let report = facc_build::Build::new().file("fft.c").everywhere().frozen("facc-frozen").compile("fft");
    println!("cargo:warning={:?}", report.function("fft").map(|function| function.status));"#;

/// Runs the program with no clang at hand, and gives Cargo's log.
#[track_caller]
fn log(folder: &Folder) -> String {
    let mut run = folder.command(env!("CARGO"), "run");
    run.env("CLANG_PATH", "/nowhere");
    let [printed, log] = succeeds(run);
    assert_eq!(printed, "bin 5: 64.0\n");
    log
}

fn edit(file: &Path, change: impl Fn(String) -> String) {
    fs::write(file, change(fs::read_to_string(file).unwrap())).unwrap();
}

#[test]
fn only_an_entry_that_fits_is_used() {
    let folder = Folder::tiny("frozen", SCRIPT);
    let source = folder.0.join("fft.c");
    edit(&source, |text| format!("#include \"way.h\"\n{text}"));
    folder.write(
        "way.h",
        "#include <math.h>\n#if __has_include(\"absent.h\") || defined A\n#define sin(x) (1 * sin(x))\n#endif\n",
    );
    assert!(log(&folder).contains("has no frozen adapters"));
    folder.refuses(
        "freeze --check --profile dev",
        &["frozen.json", "out of date"],
    );
    assert!(!folder.0.join("facc-frozen").exists());
    assert!(succeeds(folder.facc("freeze --profile dev"))[0].contains(": 1 adapter\n"));
    let entry: PathBuf = folder
        .0
        .join("facc-frozen/fft")
        .read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    assert!(
        !fs::read_to_string(entry.join("frozen.json"))
            .unwrap()
            .contains(folder.0.to_str().unwrap())
    );

    // As Git checks files out on Windows, and in the package's next version.
    for file in [
        source.clone(),
        entry.join("frozen.json"),
        entry.join("fft.adapter.c"),
    ] {
        edit(&file, |text| text.replace('\n', "\r\n"));
    }
    edit(&folder.0.join("Cargo.toml"), |text| {
        text.replace("edition", "version = '2.0.0'\nedition")
    });
    succeeds(folder.facc("freeze --check --profile dev"));
    assert!(log(&folder).contains("Some(Accelerated)"));

    // A macro that the code does not use makes no difference.
    edit(&folder.0.join("build.rs"), |text| {
        text.replace(".frozen", r#".define("UNUSED", "1").frozen"#)
    });
    assert!(log(&folder).contains("Some(Accelerated)"));

    let changes: [(&Path, &str, &str, &str); 5] = [
        (
            &folder.0.join("build.rs"),
            ".everywhere()",
            r#".flag("-fshort-enums").everywhere()"#,
            "with the flags []",
        ),
        (&source, "radix-2", "radix 2", "fft.c has changed"),
        (
            &entry.join("fft.adapter.c"),
            ".sign = -1",
            ".sign = +1",
            "fft.adapter.c was edited",
        ),
        (
            &folder.0.join("build.rs"),
            ".everywhere()",
            r#".define("A", None).everywhere()"#,
            "`fft` in ",
        ),
        (
            &folder.0.join("build.rs"),
            ".everywhere()",
            r#".include("more").everywhere()"#,
            "see other code there",
        ),
    ];
    fs::create_dir(folder.0.join("more")).unwrap();
    folder.write("more/absent.h", "");
    for (file, old, new, cause) in changes {
        edit(file, |text| text.replace(old, new));
        let log = log(&folder);
        assert!(
            log.contains(cause) && log.contains("cargo facc freeze") && log.contains(": None"),
            "{log}"
        );
        edit(file, |text| text.replace(new, old));
    }
}

#[test]
fn one_run_serves_both_profiles_and_says_what_it_covers() {
    let script = r#"let mut build = facc_build::Build::new();
        build.file("fft.c").everywhere().frozen("facc-frozen").require("fft").compile("fft");
        let sign = if std::env::var("PROFILE").unwrap() == "release" { "1" } else { "-1" };
        facc_build::Build::new().file("signed.c").define("SIGN", sign).everywhere().frozen("facc-frozen").require("other").compile("signed");"#;
    let folder = Folder::tiny("profiles", script);
    let source = fs::read_to_string(folder.0.join("fft.c")).unwrap();
    let other = source.replace("void fft", "void other");
    folder.write("signed.c", &other.replace("-sin", "(char)SIGN * sin"));
    edit(&folder.0.join("Cargo.toml"), |text| {
        // Without rustfft the second profile builds sooner.
        let text = text.replace(
            "facc.path =",
            "facc = { default-features = false, features = ['native'], path =",
        );
        let text = text.replace("\n[build-dep", " }\n[build-dep");
        text.replace(
            "edition",
            "version = '1.0.0'\ninclude = ['*.rs', '*.c']\nedition",
        )
    });

    let [summary, log] = succeeds(folder.facc("freeze"));
    let count = |library| folder.0.join(library).read_dir().unwrap().count();
    assert_eq!(["facc-frozen/fft", "facc-frozen/signed"].map(count), [1, 2]);
    let (plain, signed) = summary.split_once("signed").unwrap();
    assert!(
        plain.contains("aarch64-linux-android") && !plain.contains("does not cover"),
        "{summary}"
    );
    assert!(signed.contains("where a `char` is signed"), "{summary}");
    assert!(log.contains("`cargo publish` would leave"), "{log}");

    edit(&folder.0.join("Cargo.toml"), |text| {
        text.replace("'*.c'", "'*.c', '/facc-frozen'")
    });
    let [_, log] = succeeds(folder.facc("freeze --check"));
    assert!(!log.contains("would leave"), "{log}");
    for arguments in ["check", "check --release"] {
        let mut check = folder.command(env!("CARGO"), arguments);
        check.env("CLANG_PATH", "/nowhere");
        succeeds(check);
    }
}

#[test]
fn the_original_runs_if_the_runtime_cannot_be_compiled() {
    let folder = Folder::tiny("no-runtime", SCRIPT);
    folder.write(
        "compiler",
        "#!/bin/sh\ncase \"$CARGO_PKG_NAME $*\" in facc-runtime*' -c '*) exit 1 ;; esac\nexec cc \"$@\"\n",
    );
    let compiler = folder.0.join("compiler");
    fs::set_permissions(&compiler, fs::Permissions::from_mode(0o755)).unwrap();

    // With these features it is not the runtime that the other tests share.
    let mut run = folder.command(env!("CARGO"), "run --features facc/model");
    run.env("CC", compiler);
    let [printed, log] = succeeds(run);
    assert_eq!(printed, "bin 5: 64.0\n");
    assert!(log.contains("runtime cannot be built"), "{log}");
}
