//! Copies of small projects, as gcc and clang preprocess them.

use super::*;
use crate::scratch::Scratch;
use std::path::PathBuf;

struct Case {
    scratch: Scratch,
    /// The folder, as a path from the working one. A compiler then has relative names for the files.
    relative: PathBuf,
    inclusions: Vec<Inclusion>,
}

impl Case {
    fn new(name: &str, files: &[(&str, &str)]) -> Case {
        let scratch = Scratch::new(name);
        for (file, text) in files {
            scratch.write(file, text);
        }
        let up = "../".repeat(std::env::current_dir().unwrap().components().count() - 1);
        Case {
            relative: Path::new(&up).join(scratch.0.strip_prefix("/").unwrap()),
            scratch,
            inclusions: Vec::new(),
        }
    }

    fn path(&self, file: &str) -> String {
        self.relative.join(file).to_str().unwrap().into()
    }

    fn find(&self, file: &str, text: &str) -> usize {
        std::fs::read_to_string(self.path(file))
            .unwrap()
            .find(text)
            .unwrap()
    }

    /// Notes an inclusion, as the front end would report it.
    fn includes(&mut self, from: &str, directive: &str, included: &str) {
        let start = self.find(from, directive);
        let directive = start..start + directive.len();
        self.inclusions.push(Inclusion {
            from: self.path(from),
            included: self.path(included),
            directive,
        });
    }

    /// Patches `c/fft.c` with `int added;` at the first `HERE` in `file`. Gives the copy's code without any spaces.
    fn patched(&self, program: &str, flags: &str, file: &str) -> Result<String, String> {
        let unit = Compilation {
            file: self.path("c/fft.c").into(),
            ..self.scratch.unit("c/fft.c", program, flags)
        };
        let insertion = Insertion {
            file: self.path(file),
            at: self.find(file, "/*HERE*/"),
            text: "int added;".into(),
        };
        let patch = Patch {
            before: "int before;\n".into(),
            insertions: vec![insertion],
            after: "int after;\n".into(),
        };

        let copy = patch.write(&unit, &self.inclusions, &self.scratch.0.join("out/facc"))?;
        let text = toolchain::ask(unit.command(&copy).args(["-E", "-P"]))?;
        Ok(text
            .split_whitespace()
            .collect::<String>()
            .replace(&self.path(""), ""))
    }

    #[track_caller]
    fn gives(&self, flags: &str, file: &str, wanted: &str) {
        for program in ["gcc", "clang"] {
            assert_eq!(
                self.patched(program, flags, file),
                Ok(format!("intbefore;{wanted}intafter;")),
                "{program}"
            );
        }
    }
}

#[test]
fn a_header_of_another_folder_does_not_find_those_beside_the_source() {
    let files = [
        (
            "c/fft.c",
            "#include <codec.h>\n#include \"own.h\"\n/*HERE*/ RATE OWN",
        ),
        ("c/own.h", "#define OWN __FILE__"),
        ("c/config.h", "#define RATE 8000"),
        ("include/codec.h", "#include \"config.h\""),
        ("generated/config.h", "#define RATE 48000"),
    ];
    Case::new("other-config", &files).gives(
        "-I$/include -I$/generated",
        "c/fft.c",
        "intadded;48000\"c/fft.c\"",
    );
}

#[test]
fn each_copy_finds_the_header_beside_its_own_original() {
    let files = [
        (
            "c/fft.c",
            "\u{FEFF}#include \"config.h\"\r\n#include \\\r\n \"../lib/core.h\"\r\n#include \"other.h\"\r\n__LINE__",
        ),
        ("c/config.h", "first __FILE__"),
        ("c/other.h", "#include \"../lib/core.h\""),
        (
            "lib/core.h",
            "#pragma once\n#include \"config.h\"\n/*HERE*/ __FILE__ __COUNTER__",
        ),
        ("lib/config.h", "second __COUNTER__"),
    ];
    let mut case = Case::new("two-configs", &files);
    case.includes(
        "c/fft.c",
        "#include \\\r\n \"../lib/core.h\"",
        "c/../lib/core.h",
    );
    case.includes("c/fft.c", "#include \"other.h\"", "c/other.h");
    case.includes("c/other.h", "#include \"../lib/core.h\"", "c/../lib/core.h");
    case.gives(
        "",
        "c/../lib/core.h",
        "first\"c/config.h\"second0intadded;\"c/../lib/core.h\"15",
    );
}

#[test]
fn computed_includes_and_questions_about_files_get_the_same_answers() {
    let source = "#define NAME \"own.h\"\n#include NAME\n#if __has_include(\"unread.h\")\npresent\n#endif\n/*HERE*/";
    let mut case = Case::new(
        "computed",
        &[
            ("c/fft.c", source),
            ("c/own.h", "__BASE_FILE__"),
            ("c/unread.h", ""),
        ],
    );
    case.includes("c/fft.c", "#include NAME", "c/own.h");
    case.gives("", "c/fft.c", "\"c/fft.c\"presentintadded;");
}

#[test]
fn a_guard_reaches_a_header_by_any_flag() {
    let files = [
        ("c/fft.c", "#include <core.h>\nlast"),
        (
            "first/core.h",
            "#pragma once\n#include_next <core.h>\n/*HERE*/",
        ),
        ("second/core.h", "next"),
    ];
    let mut case = Case::new("flags", &files);
    case.includes("c/fft.c", "#include <core.h>", "first/core.h");
    case.includes("first/core.h", "#include_next <core.h>", "second/core.h");
    case.gives(
        "-isystem $/first -idirafter $/second",
        "first/core.h",
        "nextintadded;last",
    );

    case.inclusions.push(Inclusion {
        from: String::new(),
        included: case.path("first/core.h"),
        directive: 0..0,
    });
    case.gives(
        "-include core.h -I$/first -I$/second",
        "first/core.h",
        "nextintadded;last",
    );
}

#[test]
fn a_source_that_includes_itself_has_the_guard_each_time() {
    let source =
        "#ifndef AGAIN\n#define AGAIN\n#include \"fft.c\"\n#endif\n/*HERE*/ __INCLUDE_LEVEL__";
    let mut case = Case::new("itself", &[("c/fft.c", source)]);
    case.includes("c/fft.c", "#include \"fft.c\"", "c/fft.c");
    case.gives("", "c/fft.c", "intadded;1intadded;0");
}

#[test]
fn a_copy_that_would_be_other_code_is_refused() {
    let cases = [
        (
            "#define NAME \"own.h\"\n#if __has_include(NAME)\nint present;\n#endif\n/*HERE*/",
            "other code, near",
        ),
        ("#define TEXT(x) #x\nTEXT({/*HERE*/})", "other code, near"),
        ("#if 0\n/*HERE*/\n#endif\n", "would not see"),
    ];
    for (source, wanted) in cases {
        let case = Case::new("refused", &[("c/fft.c", source), ("c/own.h", "")]);
        let refusal = case.patched("gcc", "", "c/fft.c").unwrap_err();
        assert!(
            refusal.contains(wanted) && refusal.contains("c/fft.c"),
            "{refusal}"
        );
    }
}
