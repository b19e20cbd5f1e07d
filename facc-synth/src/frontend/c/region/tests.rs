//! Small functions, from clang's syntax tree to their outlined copies.

use super::capture::Capture;
use super::tree::Function;
use super::*;
use facc_core::scratch::Scratch;
use facc_core::toolchain;
use std::process::Command;

const PRELUDE: &str = "float cosf(float); int printf(const char *, ...);\n\
    struct s { float m; }; float table[8]; const float fixed[2] = {1, 2};\n#define N 4096\n";

/// The loops that the word `NEST` stands for in a case.
const NEST: &str = "for (k = 0; k < n; k++) for (j = 0; j < n; j++) y[k] += x[j] * cosf(j * k)";

struct Parsed {
    text: String,
    function: Function,
}

fn parse(scratch: &Scratch, body: &str) -> Parsed {
    try_parse(scratch, body).unwrap()
}

/// `None` if the function is not to be searched.
fn try_parse(scratch: &Scratch, body: &str) -> Option<Parsed> {
    let body = body.replace("NEST", NEST);
    let text = format!("{PRELUDE}int host(float *x, float *y, int n) {{ int j, k; {body} }}\n");
    let mut clang = Command::new("clang");
    clang.args(["-w", "-fsyntax-only", "-Xclang", "-ast-dump=json"]);
    let json = toolchain::ask(
        clang
            .args(["-Xclang", "-ast-dump-filter=host"])
            .arg(scratch.write("a.c", &text)),
    );
    let function = dump::read(&json.unwrap(), "host", text.as_bytes())?;
    Some(Parsed { text, function })
}

#[test]
fn a_variable_is_live_if_some_path_reads_it_before_writing_it() {
    let scratch = Scratch::new("liveness");
    let cases = [
        ("j = n; return j;", "n"),
        ("j += 1;", "j"),
        ("if (n) j = 1; return j;", "n j"),
        ("if (n) j = 1; else j = 2; return j;", "n"),
        ("while (n) j = 1; return j;", "n j"),
        ("do j = 1; while (n); return j;", "n"),
        ("do { if (n) break; j = 1; } while (0); return j;", "n j"),
        ("for (j = 0; j < n; j++) k++;", "n k"),
        ("switch (n) { case 0: j = 1; case 1: return j; }", "n j"),
        ("goto b; a: return j; b: goto a;", "j"),
        ("float scratch[n];", "n"),
    ];
    for (body, wanted) in cases {
        let function = parse(&scratch, body).function;
        let liveness = liveness::after_each(&function);

        let live = liveness.after(&function.body.children[0]);
        let names: Vec<&str> = live
            .iter()
            .map(|id| &*function.variables[*id].name)
            .collect();
        assert_eq!(names.join(" "), wanted, "{body}");
    }
}

#[test]
fn runs_lie_around_a_nest_and_stop_at_barriers() {
    let scratch = Scratch::new("runs");
    let cases: [(&str, &[&str]); 8] = [
        ("for (k = 0; k < n; k++) y[k] = cosf(k);", &[]),
        ("NEST;", &["NEST;"]),
        ("y[0] = 0; NEST;", &["y[0] = 0; NEST;", "NEST;"]),
        ("NEST; y[0] /= n;", &["NEST; y[0] /= n;", "NEST;"]),
        ("y[0] = 0; printf(\"\"); NEST;", &["NEST;"]),
        ("int at = 5; y[0] = x[at + 1]; NEST;", &["NEST;"]),
        (
            "float w; w = 1; NEST * w;",
            &["float w; w = 1; NEST * w;", "NEST * w;"],
        ),
        ("y[0] = 0; again: NEST;", &["NEST;"]),
    ];
    for (body, wanted) in cases {
        let Parsed { text, function } = parse(&scratch, body);

        let mut found = Vec::new();
        for run in runs::find(&function, text.as_bytes()) {
            found.push(text[run.bytes].replace(NEST, "NEST"));
        }
        assert_eq!(found, wanted, "{body}");
    }
}

#[test]
fn a_run_takes_the_pragmas_of_its_loops_and_whole_conditionals() {
    let scratch = Scratch::new("pragmas");
    let cases: [(&str, &[&str]); 7] = [
        (
            "NEST\n#ifdef DEBUG\n, printf(\"\")\n#endif\n, 0;",
            &["NEST\n#ifdef DEBUG\n, printf(\"\")\n#endif\n, 0;"],
        ),
        ("NEST\n#if N < 8\n, printf(\"\")\n#endif\n, 0;", &[]),
        (
            "\n#pragma GCC unroll 2\nNEST;",
            &["\n#pragma GCC unroll 2\nNEST;"],
        ),
        (
            "\n#ifdef _OPENMP // why\n# pragma omp parallel \\\n for\n#endif\nNEST;",
            &["\n#ifdef _OPENMP // why\n# pragma omp parallel \\\n for\n#endif\nNEST;"],
        ),
        (
            "_Pragma(\"GCC unroll 2\") NEST;",
            &["_Pragma(\"GCC unroll 2\") NEST;"],
        ),
        ("\n#if 1\ny[0] = 0;\n#endif\nNEST;", &["NEST;"]),
        ("\n#pragma push_macro(\"N\")\nNEST;", &[]),
    ];
    for (body, wanted) in cases {
        let body = format!("int unused;{body}");
        let mut found = Vec::new();
        if let Some(Parsed { text, function }) = try_parse(&scratch, &body) {
            for run in runs::find(&function, text.as_bytes()) {
                found.push(text[run.bytes].replace(NEST, "NEST"));
            }
        }
        assert_eq!(found, wanted, "{body}");
    }
}

/// The boundaries of the shortest run, without the variables that every case has.
fn boundaries(parsed: &Parsed) -> Vec<String> {
    let function = &parsed.function;
    let run = runs::find(function, parsed.text.as_bytes()).pop().unwrap();

    let mut all = Vec::new();
    for boundary in capture::boundaries(function, &liveness::after_each(function), &run) {
        let mut words = Vec::new();
        for (id, capture) in boundary.captures {
            let name = &*function.variables[id].name;
            match (name, capture) {
                ("x" | "y" | "n", Capture::Passed) | ("j" | "k", Capture::Fresh) => {}
                (_, Capture::Derived(_)) => words.push(format!("{name}:Derived")),
                _ => words.push(format!("{name}:{capture:?}")),
            }
        }
        for id in boundary.results {
            words.push(format!("{}:result", function.variables[id].name));
        }
        all.push(words.join(" "));
    }
    all
}

#[test]
fn each_variable_is_captured_as_its_uses_allow() {
    let scratch = Scratch::new("captures");
    let cases: [(&str, &[&str]); 10] = [
        ("NEST * fixed[0];", &[""]),
        ("NEST; return k;", &["k:result"]),
        ("NEST * table[j];", &["", "table:Passed"]),
        ("int half = n / 2; NEST * half;", &["half:Derived"]),
        ("int half = n / 2; n--; NEST * half;", &["half:Passed"]),
        ("float gain = x[0]; NEST * gain;", &["gain:Passed"]),
        ("float t[8]; NEST * (t[j] = 1);", &["t:Private"]),
        ("struct s v = {1}; NEST * v.m;", &["v:Lent"]),
        ("struct s m = {1}; NEST * m.m;", &[]),
        ("static int calls; NEST * calls++;", &[]),
    ];
    for (body, wanted) in cases {
        assert_eq!(boundaries(&parse(&scratch, body)), wanted, "{body}");
    }
}

#[test]
fn a_copy_takes_its_size_hands_back_results_and_leaves_out_printing() {
    let scratch = Scratch::new("outline");
    let body = "for (k = 0; k < N; k++) { if (!x) return 7;\n\
        for (j = 0; j < N; j++) y[k] += x[j] * cosf(j * k); printf(\"%f\", y[k]); } return k;";
    let Parsed { text, function } = parse(&scratch, body);
    let outliner = Outliner {
        host: "host",
        file: "a.c",
        text: text.as_bytes(),
        function: &function,
        cpp: None,
    };

    let region = &outline_runs(&outliner, "copy").unwrap()[0];
    assert_eq!(region.arguments, ["x", "y", "N", "&facc_results"]);
    assert_eq!((region.size, region.lines), (Some(4096), [4, 5]));
    assert!(region.body.contains("if (!x) return 1") && !region.body.contains("printf"));
    assert!(region.sequel.contains("printf") && region.sequel.ends_with(" k = facc_results.k;"));

    let copy = text + &Region::plain(std::slice::from_ref(region));
    let file = scratch.write("copy.c", &copy);
    toolchain::ask(Command::new("clang").arg("-fsyntax-only").arg(file)).unwrap();
}
