//! An emitted folder in a project that is checked out somewhere else, and then edited.

use crate::folder::{Folder, succeeds};
use std::fs;
use std::process::Command;

const FFT: &str = include_str!("../../../examples/tiny/vendor/fft.c");
const SOURCES: &str = "it's;é";
const LISTS: &str = r#"cmake_minimum_required(VERSION 3.13)
project(p C)
add_library(p STATIC "it's\;é/fft.c")
include("fast é/fft.cmake")
facc_add_fft(p)
"#;

fn command(folder: &Folder, words: &[&str]) -> Command {
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).current_dir(&folder.0);
    command
}

#[test]
fn it_moves_with_its_project_and_does_not_outlive_an_edit() {
    let first = Folder::new("moved-first");
    fs::create_dir(first.0.join(SOURCES)).unwrap();
    let (source, header) = (format!("{SOURCES}/fft.c"), format!("{SOURCES}/${{sign}}.h"));
    first.write(
        &source,
        &format!(
            "#include \"${{sign}}.h\"\n{}",
            FFT.replace("-sin", "SIGN sin")
        ),
    );
    first.write(&header, "#define SIGN -\n");
    first.write("CMakeLists.txt", LISTS);
    let mut emit = first.facc("emit --everywhere");
    emit.args([&source, "--out", "fast é"]);
    succeeds(emit);

    let folder = Folder::new("moved café ${HOME}");
    fs::rename(&first.0, &folder.0).unwrap();
    for entry in folder
        .0
        .join("fast é")
        .read_dir()
        .unwrap()
        .flatten()
        .filter(|entry| entry.path().is_file())
    {
        assert!(
            !fs::read_to_string(entry.path())
                .unwrap()
                .contains("moved-first"),
            "{entry:?}"
        );
    }
    succeeds(command(
        &folder,
        &["cc", "-fsyntax-only", "fast é/facc-0-fft.c"],
    ));
    succeeds(command(
        &folder,
        &[
            "cmake",
            "-S",
            ".",
            "-B",
            "build",
            "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        ],
    ));
    let commands = fs::read_to_string(folder.0.join("build/compile_commands.json")).unwrap();
    assert!(
        commands.contains("fast é/facc-0-fft.c") && !commands.contains("é/fft.c"),
        "{commands}"
    );

    let cmake = [
        "cmake",
        "--build",
        "build",
        "--target",
        "cmake_check_build_system",
    ];
    let shell = ["sh", "fast é/fft.check.sh"];
    let [gcc, clang] = ["cc", "clang"].map(|cc| {
        [
            cc,
            "-std=c89",
            "-pedantic",
            "-Werror",
            "-c",
            "fast é/fft.check.c",
        ]
    });
    let passes = |words: &[&str]| {
        let output = command(&folder, words).output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success()
                || log.contains("sign") && log.contains("run `cargo facc emit` again"),
            "{log}"
        );
        output.status.success()
    };
    let cases = [
        ("#define SIGN -\r\n", [true; 4]),
        ("#define SIGN\n", [false; 4]),
        ("#define SIGN -\n", [true; 4]),
        // A compiler alone sees only the size.
        ("#define SIGN +\n", [false, false, true, true]),
    ];
    for (text, expected) in cases {
        folder.write(&header, text);
        assert_eq!(
            [passes(&cmake), passes(&shell), passes(&gcc), passes(&clang)],
            expected,
            "{text}"
        );
    }
}
