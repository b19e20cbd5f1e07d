//! Entries of version 1, as that release wrote them.
#![cfg(target_arch = "x86_64")]

use crate::folder::{Folder, succeeds};
use std::fs;
use std::process::Command;

/// The adapter of version 1 forgot the length, so that the second call did nothing.
const REPEATS: &str = r#"
use facc as _;
extern "C" { fn repeat_fft(z: *mut f32, n: i32) -> i32; }
fn main() {
    let mut z = [0.0; 512];
    z[2] = 1.0;
    let statuses = unsafe { [repeat_fft(z.as_mut_ptr(), 256), repeat_fft(z.as_mut_ptr(), 0)] };
    print!("{statuses:?} {:.0}", z[510]);
}"#;

fn with_fixture(name: &str, script: &str, fixture: &str) -> Folder {
    let folder = Folder::tiny(name, script);
    assert!(
        Command::new("cp")
            .args(["-r", &format!("tests/cli/{fixture}/.")])
            .arg(&folder.0)
            .status()
            .unwrap()
            .success()
    );

    let manifest = fs::read_to_string(folder.0.join("Cargo.toml")).unwrap();
    folder.write(
        "Cargo.toml",
        &manifest.replace("facc-build = {", "facc-build = { default-features = false,"),
    );
    folder
}

#[test]
fn the_original_runs_with_one_warning_unless_an_adapter_is_required() {
    let folder = with_fixture("withdrawn", "", "frozen-1");
    folder.write("main.rs", REPEATS);

    let [printed, log] = succeeds(folder.command(env!("CARGO"), "run"));
    assert_eq!(printed, "[0, 0] 256");
    assert_eq!(log.matches("facc: ").count(), 1, "{log}");
    assert!(
        log.contains("is withdrawn")
            && log.contains("run `cargo facc freeze --package withdrawn --target x86_64-"),
        "{log}"
    );

    let script = fs::read_to_string(folder.0.join("build.rs")).unwrap();
    folder.write(
        "build.rs",
        &script.replace(".everywhere()", r#".everywhere().require("plan_run")"#),
    );
    let output = folder.command(env!("CARGO"), "build").output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && log.contains("is withdrawn") && log.contains("plan_run"),
        "{log}"
    );
}

#[test]
fn freeze_migrates_an_entry_and_leaves_nothing_stale() {
    let script = r#"let report = facc_build::Build::new().file("fft.c").everywhere().sizes([128]).frozen("facc-frozen").compile("fft");
        println!("cargo:warning={:?}", report.function("fft").map(|function| function.status));"#;
    let folder = with_fixture("migrated", script, "version-1");

    // The same entry under the name that other flags gave it, and one for another target.
    let entries = folder.0.join("facc-frozen/fft");
    let [own, renamed, other] = [
        "x86_64-unknown-linux-gnu-55c655b5",
        "x86_64-unknown-linux-gnu-0",
        "aarch64-apple-darwin-0",
    ];
    for copy in [renamed, other] {
        assert!(
            Command::new("cp")
                .args(["-r", own, copy])
                .current_dir(&entries)
                .status()
                .unwrap()
                .success()
        );
    }
    fs::write(entries.join(own).join("REVIEW.md"), "mine").unwrap();

    folder.refuses(
        "freeze --check --profile dev",
        &[
            &format!("{own}/frozen.json"),
            &format!("{renamed}/fft.adapter.c"),
        ],
    );
    let [summary, _] = succeeds(folder.facc("freeze --profile dev"));
    assert!(
        summary.contains(&format!("{other} is withdrawn")),
        "{summary}"
    );
    assert!(!entries.join(renamed).exists() && entries.read_dir().unwrap().count() == 2);
    assert_eq!(
        fs::read_to_string(entries.join(own).join("REVIEW.md")).unwrap(),
        "mine"
    );
    succeeds(folder.facc("freeze --check --profile dev"));

    let [printed, log] = succeeds(folder.command(env!("CARGO"), "run"));
    assert!(
        printed == "bin 5: 64.0\n" && log.contains("Some(Accelerated)") && !log.contains("facc: "),
        "{log}"
    );
}
