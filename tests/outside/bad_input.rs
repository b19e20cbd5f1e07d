//! Each mistake gives one error, with its cause and the way out.

use crate::project::{FFT, ONE_LINE, Project, checkout};

fn with(calls: &str) -> String {
    format!(r#"facc_build::Build::new().file("vendor/fft.c"){calls}.compile("fft");"#)
}

#[test]
fn sources() {
    let project = Project::new("sources", r#"facc_build::accelerate("vendor/ftt.c");"#);
    project.fails_with(&["cannot read vendor/ftt.c", "No such file"]);
    project
        .script(r#"facc_build::accelerate("src");"#)
        .fails_with(&["cannot use src: it has no C or C++"]);
    project
        .script(ONE_LINE)
        .write("vendor/fft.c", "int f(void) { return missing; }");
    project.fails_with(&[
        "vendor/fft.c does not compile",
        "vendor/fft.c:1:",
        "missing",
    ]);
}

#[test]
fn a_missing_dependency() {
    let project = Project::new("no-runtime", ONE_LINE);
    project.manifest(
        "",
        &format!("facc-build.path = {:?}", checkout().join("facc-build")),
    );
    project.fails_with(&["does not depend on `facc`", "[dependencies]"]);
}

#[test]
fn a_missing_build_script() {
    let run = Project::new("no-script", "").run(&[]);
    assert!(
        !run.success && run.log.contains("no C was built with FACC"),
        "{}",
        run.log
    );
}

#[test]
fn builder_calls() {
    let project = Project::new("calls", ONE_LINE);
    project.write(
        "vendor/fft.c",
        format!("{FFT}int other;\nvoid half(float *z) {{ *z /= 2; }}"),
    );
    let mistakes = [
        (r#".require("ftt")"#, "did you mean `fft`?"),
        (
            r#".require("half")"#,
            "`half` is required, but was not accelerated",
        ),
        (r#".hint("ftt", "scratch(data)")"#, "did you mean `fft`?"),
        (
            r#".hint("fft", "scrach(data)")"#,
            "did you mean `scratch(data)`?",
        ),
        (r#".hint("fft", "scratch(date)")"#, "did you mean `data`?"),
        (
            r#".hint("fft", "scratch(data)")"#,
            "contradicted by the experiments: it holds the result",
        ),
        (r#".hint("fft", "scratch(other)")"#, "never writes to it"),
        (r#".hint("fft", "opaque(data)")"#, "names no plan"),
        (".sizes([0])", "a size is a number of points"),
    ];
    for (calls, message) in mistakes {
        project.script(&with(calls)).fails_with(&[message]);
    }
}

#[test]
fn a_hint_cannot_call_memory_scratch() {
    let project = Project::new("memory", &with(r#".hint("echo", "scratch(last)")"#));
    let echo =
        "float last;\nvoid echo(Complex *z, int n) { fft(z, n); z->re += 0 * last; last = z->im; }";
    project
        .write("vendor/fft.c", format!("{FFT}{echo}"))
        .fails_with(&["scratch(last)", "depends on earlier calls"]);
}

#[test]
fn the_fallible_twin_returns_the_error() {
    let script = format!(
        r#"assert!(facc_build::try_accelerate("none.c").unwrap_err().to_string().contains("none.c")); {ONE_LINE}"#
    );
    Project::new("fallible", &script).works(&[]);
}
