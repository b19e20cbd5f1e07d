//! What a user is shown of a build.

use crate::folder::{Folder, denies, succeeds};
use serde_json::Value;
use std::fs;
use std::process::Command;

const MORE: &str = r#"#include <math.h>
void short_dft(const float *x, float *y, int n) {
    /* </pre><script>document.title = "taken"</script><img src=x> &amp; */
    for (int k = 0; k < n; k++) {
        float re = 0, im = 0;
        for (int t = 0; t < n; t++) {
            float angle = 2 * M_PI * ((unsigned char)k * t % n) / n;
            re += x[2 * t] * cos(angle) + x[2 * t + 1] * sin(angle), im += x[2 * t + 1] * cos(angle) - x[2 * t] * sin(angle);
        }
        y[2 * k] = re, y[2 * k + 1] = im;
    }
}
void clipped(float *x, float *y, int n) {
    short_dft(x, y, n);
    if (y[0] > 100) y[0] = 100;
}
"#;

/// The page as Chromium has understood it.
fn in_browser(folder: &Folder, file: &str) -> String {
    let program = ["chromium", "chromium-browser"]
        .into_iter()
        .find(|it| Command::new(it).arg("--version").output().is_ok());
    let flags = "--headless --no-sandbox --disable-gpu --disable-background-networking --user-data-dir=browser --dump-dom";
    let mut browser = folder.command(
        program.expect("tools/install has installed Chromium"),
        flags,
    );
    browser.arg(format!("file://{}", folder.0.join(file).display()));
    succeeds(browser)[0].clone()
}

#[test]
fn a_build_is_reported_explained_timed_and_shown() {
    let name = format!("reported{}", std::process::id());
    let folder = Folder::tiny(
        &name,
        r#"facc_build::Build::new().files(["fft.c", "more.c"]).compile("fft");"#,
    );
    folder.write("more.c", MORE);
    folder.refuses("report", &["no build", "cargo build"]);
    succeeds(folder.command(env!("CARGO"), "build"));

    let [report, _] = succeeds(folder.facc("report"));
    assert!(
        report.contains("accelerated  fft (fft.c:6)")
            && report.contains("2 accelerated")
            && !report.contains('\x1B'),
        "{report}"
    );
    let json: Value = serde_json::from_str(&succeeds(folder.facc("report --json"))[0]).unwrap();
    assert_eq!(json["libraries"][0]["package"], name);

    let [short, _] = succeeds(folder.facc("explain short_dft"));
    assert!(
        short.contains("limit: the original works up to n = 256")
            && !short.contains("bug in the C")
            && short.contains("counterexample: at n = 480"),
        "{short}"
    );
    let clipped = denies(folder.facc("explain clipped"));
    assert!(
        clipped.contains("15 |     if (y[0] > 100) y[0] = 100;\n   |     ^^^^^^"),
        "{clipped}"
    );
    folder.refuses("explain clippde", &["did you mean `clipped`?"]);

    let [table, _] = succeeds(folder.facc("bench fft --profile dev --svg speed.svg"));
    assert!(
        table.contains("| native, ns |")
            && table.contains("| 1024 ")
            && !table.contains("short_dft"),
        "{table}"
    );
    assert!(
        fs::read_to_string(folder.0.join("speed.svg"))
            .unwrap()
            .contains("<polyline")
    );

    succeeds(folder.facc("report --html page.html --no-bench"));
    let page = in_browser(&folder, "page.html");
    assert!(
        page.contains("&lt;/pre&gt;&lt;script&gt;")
            && page.contains("&amp;amp;")
            && page.contains("facc_take"),
        "{page}"
    );
    assert!(
        !["<script", "<img", "<link", "<title>taken"]
            .iter()
            .any(|tag| page.contains(tag))
    );
    // Both have a plot of the error, and one was timed.
    assert_eq!(
        (
            page.matches("<svg").count(),
            page.matches("<section").count()
        ),
        (3, 2)
    );
}

#[test]
fn a_renamed_library_leaves_the_report_and_any_name_can_be_timed() {
    let script =
        |name: &str| format!(r#"facc_build::Build::new().file("fft.c").compile("{name}");"#);
    let folder = Folder::tiny("renamed", &script("earlier"));
    succeeds(folder.command(env!("CARGO"), "build"));
    folder.write(
        "build.rs",
        &format!("fn main() {{ {} }}", script("libsecond.a")),
    );
    succeeds(folder.command(env!("CARGO"), "build"));

    let [report, _] = succeeds(folder.facc("report"));
    assert!(
        report.contains("library libsecond.a") && !report.contains("earlier"),
        "{report}"
    );

    // The name is not the one that the linker is given.
    let [table, _] = succeeds(folder.facc("bench --profile dev"));
    assert!(table.contains("| 1024 "), "{table}");
}

#[test]
fn a_build_that_replaces_nothing_says_so_once() {
    let script = r#"facc_build::accelerate("one.c"); facc_build::accelerate("two.c");"#;
    let folder = Folder::tiny("idle", script);
    folder.write("one.c", "int one(void) { return 1; }");
    folder.write("two.c", "int two(void) { return 2; }");
    let warnings = || {
        let [_, log] = succeeds(folder.command(env!("CARGO"), "check"));
        log.matches("facc: no function was accelerated").count()
    };
    folder.write("main.rs", "fn main() {}");
    assert_eq!(warnings(), 1);

    folder.write(
        "build.rs",
        &format!(r#"fn main() {{ {script} facc_build::accelerate("fft.c"); }}"#),
    );
    assert_eq!(warnings(), 0);
}

#[test]
fn each_overload_is_timed_under_its_own_line() {
    let folder = Folder::tiny(
        "overloaded",
        r#"facc_build::Build::new().files(["two.cpp", "fft.c"]).only("dft").everywhere().compile("two");"#,
    );
    let body = crate::instances::BODY.replace('\n', " ");
    folder.write(
        "two.cpp",
        &format!("void dft(const double *x, double *y, int n) {body}\nvoid dft(const double *x, int n, double *y) {body}"),
    );
    folder.write("main.rs", "use facc as _; fn main() {}");

    let [table, _] = succeeds(folder.facc("bench dft --profile dev"));
    for title in [
        "`dft` (two.cpp:1) of library two",
        "`dft` (two.cpp:2) of library two",
    ] {
        assert!(table.contains(title), "{table}");
    }

    let left_out = denies(folder.facc("explain fft"));
    assert!(left_out.contains("`.only(…)` names others"), "{left_out}");
}
