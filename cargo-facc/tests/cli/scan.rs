//! `cargo facc scan`.

use crate::folder::{Folder, succeeds};
use serde_json::Value;
use std::fs;
use std::os::unix::fs::PermissionsExt;

const FFT: &str = include_str!("../../../examples/tiny/vendor/fft.c");

/// An FFT among few sums and much else, which is how an interpreter looks.
fn diluted() -> String {
    let padding = "n ^= n >> 31; ".repeat(600);
    FFT.replace("void fft(", "void diluted(")
        .replace("int n)\n{\n", &format!("int n)\n{{\n{padding}\n"))
}

fn tree(name: &str) -> Folder {
    let folder = Folder::new(name);
    ["lib/dsp", "lib/include", "lib/.hidden"]
        .iter()
        .for_each(|path| fs::create_dir_all(folder.0.join(path)).unwrap());
    folder.write(
        "lib/dsp/a.c",
        &format!("#include <settings.h>\n#if ENABLED\n{FFT}#endif\n"),
    );
    folder.write("lib/include/settings.h", "");
    folder.write("lib/include/math.h", "#error the system's header must win");
    folder.write("lib/broken.c", "int f( {");
    folder.write("lib/.hidden/b.c", FFT);
    folder.write("lib/diluted.c", &diluted());
    folder.write(
        "lib/harmful.c",
        &FFT.replace("void fft(", "int creat(const char *, int);\nvoid harmful(")
            .replace("int n)\n{\n", "int n)\n{\ncreat(MARK, 0600);\n"),
    );
    std::os::unix::fs::symlink(folder.0.join("lib"), folder.0.join("lib/dsp/loop")).unwrap();
    folder
}

fn entry<'r>(report: &'r Value, name: &str) -> Option<&'r Value> {
    report["functions"]
        .as_array()
        .unwrap()
        .iter()
        .find(|function| function["name"] == name)
}

#[test]
fn a_tree_is_searched_and_what_does_not_parse_is_skipped() {
    let folder = tree("scan-tree");
    let mark = folder.0.join("mark");
    let scan = |more: &str| {
        let mut command = folder.facc(&format!("scan lib --json{more} -- -DENABLED"));
        command.arg(format!("-DMARK={mark:?}"));
        serde_json::from_str::<Value>(&succeeds(command)[0]).unwrap()
    };
    let report = scan("");
    let fft = entry(&report, "fft").unwrap();
    assert_eq!(
        (&fft["status"], &fft["file"], &report["version"]),
        (&"accelerated".into(), &"lib/dsp/a.c".into(), &1.into())
    );
    assert!(
        matches!(&report["notes"].as_array().unwrap()[..], [note] if note.as_str().unwrap().contains("lib/broken.c"))
    );
    // Only its statements after the call are run.
    assert!(entry(&report, "harmful").unwrap()["region"].is_array() && !mark.exists());
    assert!(
        report["skipped"] == 1 && entry(&report, "diluted").is_none_or(|it| it["status"] == "kept"),
        "{report:#}"
    );

    let report = scan(" --exhaustive");
    assert!(
        report["skipped"] == 0 && entry(&report, "diluted").unwrap()["status"] == "accelerated"
    );
}

#[test]
fn a_file_that_cannot_be_built_or_loaded_stops_no_other() {
    let folder = Folder::new("scan-apart");
    folder.write("good.c", FFT);
    let class = "struct Base { virtual ~Base(); };\nstruct Kept : Base { ~Kept() {} };\nBase *make() { return new Kept; }\n";
    folder.write(
        "classy.cpp",
        &(FFT.replace("void fft(", "extern \"C\" void classy(") + class),
    );
    let start = "int creat(const char *, int);\n__attribute__((constructor)) static void start(void) { creat(\"mark\", 0); }\n";
    folder.write(
        "loaded.c",
        &(FFT.replace("void fft(", "void loaded(") + start),
    );
    folder.write(
        "fussy.c",
        &(FFT.replace("void fft(", "void fussy(")
            + "#if __has_builtin(__builtin___asan_init)\n#error no\n#endif\n"),
    );
    let report: Value = serde_json::from_str(&succeeds(folder.facc("scan . --json"))[0]).unwrap();
    let says = |name: &str, words: &str| {
        entry(&report, name).unwrap()["reason"]
            .as_str()
            .is_some_and(|it| it.contains(words))
    };
    assert!(
        says("loaded", "`start` runs when") && says("fussy", "#error no"),
        "{report:#}"
    );
    assert!(
        ["fft", "classy"]
            .iter()
            .all(|name| entry(&report, name).unwrap()["status"] == "accelerated"),
        "{report:#}"
    );
}

#[test]
fn commands_bring_their_own_flags() {
    let folder = tree("scan-commands");
    folder.write(
        "lib/compile_commands.json",
        r#"[{"directory": "dsp", "command": "cc -DENABLED -idirafter ../include -c a.c"}]"#,
    );
    let [printed, _] = succeeds(folder.facc("scan lib/compile_commands.json"));
    assert!(
        printed.starts_with("fft (")
            && printed.ends_with("Transforms found: 1. Of those, FACC would replace 1.\n"),
        "{printed}"
    );
}

#[test]
fn mistakes_and_limits_are_named() {
    let folder = Folder::new("scan-mistakes");
    folder.refuses("scan nowhere", &["cannot read nowhere"]);
    folder.refuses("scan .", &["it has no C or C++"]);
    folder.write("compile_commands.json", "[{");
    folder.refuses(
        "scan compile_commands.json",
        &["cannot use compile_commands.json", "line 1"],
    );
    fs::File::create(folder.0.join("huge.c"))
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    folder.refuses("scan .", &["huge.c was skipped: it is larger than 64 MB"]);
    fs::create_dir_all(folder.0.join("d/".repeat(66))).unwrap();
    folder.refuses("scan .", &["nest more than 64 deep"]);
}

#[test]
fn a_tool_that_is_missing_or_crashes_is_named() {
    let folder = Folder::new("scan-tools");
    folder.write("a.c", FFT);
    let scan_command = |command: &str| {
        let database = format!(r#"[{{"directory": ".", "command": "{command}"}}]"#);
        folder.write("compile_commands.json", &database);
        succeeds(folder.facc("scan compile_commands.json"))[0].clone()
    };
    let printed = scan_command("absent-cc -c a.c");
    assert!(printed.contains("cannot run absent-cc"), "{printed}");
    let printed = scan_command("clang -c -- a.c");
    assert!(printed.contains("would replace 1"), "{printed}");

    let script =
        "#!/bin/sh\ncase \"$*\" in *-emit-llvm*) kill -SEGV $$;; esac\nexec clang \"$@\"\n";
    let crashing = folder.0.join("crashing");
    folder.write("crashing", script);
    fs::set_permissions(&crashing, fs::Permissions::from_mode(0o755)).unwrap();
    let mut scan = folder.facc("scan a.c");
    scan.env("CLANG_PATH", crashing);
    let [printed, _] = succeeds(scan);
    assert!(
        printed.contains("clang cannot read a.c") && printed.contains("SIGSEGV"),
        "{printed}"
    );
}

#[test]
fn an_example_in_the_folder_is_no_part_of_the_library() {
    let folder = Folder::new("scan-example");
    fs::create_dir_all(folder.0.join("lib")).unwrap();
    folder.write("lib/fft.c", &FFT.replace("void fft(", "static void fft("));
    let calls = "#include <stdlib.h>\n#include \"fft.c\"\n\
        int main(void) { static Complex z[64]; fft(z, atoi(\"64\")); }\n";
    folder.write("lib/calls.c", calls);

    assert!(entry(&folder.scan("lib"), "fft").is_some());
    assert!(entry(&folder.scan("lib --example lib/calls.c"), "fft").is_none());
}

#[test]
fn a_bad_example_is_an_error_that_names_its_cause() {
    let folder = Folder::new("scan-bad-example");
    folder.write("fft.c", FFT);
    for (text, cause) in [
        ("int first(void) { return 0; }", "no `main`"),
        ("int main(void) { return missing; }", "undeclared"),
        (
            "int chdir(const char *); int main(void) { chdir(\".\"); }",
            "`chdir`",
        ),
    ] {
        folder.write("calls.c", text);
        folder.refuses("scan fft.c --example calls.c", &["calls.c", cause]);
    }
    folder.refuses(
        "scan fft.c --example fft.c",
        &["one of the library's files"],
    );
}

#[test]
fn code_that_is_compiled_for_a_program_can_be_verified() {
    let folder = Folder::new("scan-not-pic");
    let complaining = format!(
        "#include <stdio.h>\n{FFT}\n\
         void checked(Complex *z, int n) {{ if (n < 1) fputs(\"empty\", stderr); else fft(z, n); }}\n"
    );
    folder.write("fft.c", &complaining);
    folder.write(
        "compile_commands.json",
        r#"[{"directory": ".", "command": "cc -fPIE -c fft.c"}]"#,
    );

    let report = folder.scan("compile_commands.json");
    assert_eq!(entry(&report, "checked").unwrap()["status"], "accelerated");
}

#[test]
fn a_hint_may_name_a_plan_that_comes_in_an_integer() {
    let folder = Folder::new("scan-integer-hint");
    let planned = "#include <stdint.h>\n#include <stdlib.h>\n\
        struct plan { int n; Complex *work; };\n\
        uintptr_t make(int n) {\n\
            struct plan *p = malloc(sizeof *p);\n\
            *p = (struct plan){n, calloc(n, sizeof(Complex))};\n\
            return (uintptr_t)p;\n\
        }\n\
        void run(uintptr_t handle, const Complex *in, Complex *out) {\n\
            struct plan *p = (struct plan *)handle;\n\
            for (int k = 0; k < p->n; k++) p->work[k] = in[k];\n\
            fft(p->work, p->n);\n\
            for (int k = 0; k < p->n; k++) out[k] = p->work[k];\n\
        }\n";
    folder.write("fft.c", &format!("{FFT}\n{planned}"));

    let report = folder.scan("fft.c --hint run=scratch(handle)");
    assert_eq!(entry(&report, "run").unwrap()["status"], "accelerated");
}

#[test]
fn code_that_only_gcc_accepts_is_read() {
    let folder = Folder::new("scan-lenient");
    let constants = "#include <math.h>\nconst double half_turn = acos(-1), root = 1 / sqrt(2);\n";
    folder.write("fft.c", &format!("{constants}{FFT}"));
    folder.write(
        "low.cpp",
        "struct alignas(4) Low { double x; };\ndouble get(Low *low) { return low->x; }\n",
    );

    let report = folder.scan("fft.c low.cpp");
    assert_eq!(entry(&report, "fft").unwrap()["status"], "accelerated");
    assert!(!report.to_string().contains("cannot read"), "{report}");
}
