//! Plain C, in a project that has no Rust.

use crate::folder::{Folder, succeeds};
use std::fs;

const MAIN: &str = r#"
#include <stdio.h>
#include "fft.facc.h"
void fft(void *, int);
int main(void) {
    static float z[2][512];
    for (int on = 0; on < 2; on++) {
        for (int t = 0; t < 512; t++) z[on][t] = t * t % 7 - 3;
        facc_set_enabled(on), fft(z[on], 256);
    }
    float worst = 0;
    for (int t = 0; t < 512; t++) worst = (z[0][t] - z[1][t]) * (z[0][t] - z[1][t]) > worst ? (z[0][t] - z[1][t]) * (z[0][t] - z[1][t]) : worst;
    puts(worst == 0 ? "the original ran" : worst < 1e-6 ? "rounding" : "wrong");
}"#;

#[test]
fn the_folder_compiles_as_it_is_and_nothing_else_in_it_is_touched() {
    let folder = Folder::new("emit");
    folder.write("fft.c", include_str!("../../../examples/tiny/vendor/fft.c"));
    folder.write("main.c", MAIN);
    folder.write("facc.json", r#"{"version": 1, "files": ["old.adapter.c"]}"#);
    folder.write("old.adapter.c", "stale");
    // No macro can route a call of this one.
    let in_namespace = include_str!("../../../examples/tiny/vendor/fft.c")
        .replace("<math.h>", "<math.h>\nnamespace dsp {");
    folder.write("dsp.cpp", &(in_namespace + "}"));
    let [said, _] = succeeds(folder.facc("emit fft.c dsp.cpp --out . --sizes 256"));
    assert!(
        said.contains("Include fft.facc.h") && said.contains("FACC would replace 1."),
        "{said}"
    );
    assert!(
        said.contains("dsp::fft (dsp.cpp:7): kept") && said.contains("--everywhere"),
        "{said}"
    );
    let mut shell = folder.command("sh", "-c");
    shell.arg("cc *.c -lm && ./a.out");
    assert_eq!(succeeds(shell)[0], "rounding\n");
    assert_eq!(fs::read_to_string(folder.0.join("main.c")).unwrap(), MAIN);

    let project = "cmake_minimum_required(VERSION 3.13)\nproject(p C)\nadd_executable(p main.c fft.c)\ninclude(fft.cmake)\nfacc_add_fft(p)\n";
    folder.write("CMakeLists.txt", project);
    succeeds(folder.command("cmake", "-S . -B build"));
    assert!(
        fs::read_to_string(folder.0.join("build/CMakeFiles/p.dir/build.make"))
            .unwrap()
            .contains("fft.adapter.c.o")
    );

    folder.write(
        "fft.c",
        &include_str!("../../../examples/tiny/vendor/fft.c").replace("-sin", "sin"),
    );
    for (program, arguments) in [("cmake", "--build build"), ("cc", "-c fft.check.c")] {
        let output = folder.command(program, arguments).output().unwrap();
        assert!(
            !output.status.success()
                && String::from_utf8_lossy(&output.stderr).contains("cargo facc emit")
        );
    }

    folder.write("facc.json", "{");
    folder.refuses("emit fft.c --out .", &["facc.json", "damaged"]);
}
