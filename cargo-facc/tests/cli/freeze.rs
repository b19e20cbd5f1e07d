//! Frozen adapters, from the command to a build without clang.

use crate::folder::{Folder, succeeds};
use std::fs;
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
        "#if __has_include(\"absent.h\")\nint unseen;\n#endif\n",
    );
    assert!(log(&folder).contains("has no frozen adapters"));
    folder.refuses(
        "freeze --check --profile dev",
        &["frozen.json", "out of date"],
    );
    assert!(!folder.0.join("facc-frozen").exists());
    assert!(succeeds(folder.facc("freeze --profile dev"))[0].ends_with(": 1 adapter\n"));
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

    let changes: [(&Path, &str, &str, &str); 4] = [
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
            "with the flags []",
        ),
        (
            &folder.0.join("build.rs"),
            ".everywhere()",
            r#".include("more").everywhere()"#,
            "other branches of `#if`",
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
