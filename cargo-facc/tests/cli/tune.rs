//! Nothing here depends on which plan is faster.

use crate::folder::{Folder, succeeds};
use facc_kernels::{Precision, Tuning};
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

impl Folder {
    fn text(&self) -> String {
        fs::read_to_string(self.0.join(Tuning::FILE)).unwrap()
    }

    fn tuning(&self) -> Tuning {
        Tuning::parse(&self.text()).unwrap()
    }
}

#[test]
fn a_run_that_is_killed_loses_nothing_and_resumes() {
    let folder = Folder::new("resume");
    let tune = |sizes: &str| {
        folder.facc(&format!(
            "tune --file facc-tuning.toml --precision f32 --sizes {sizes}"
        ))
    };
    let mut child = tune("17,64..128,400,262144")
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map_while(Result::ok);
    assert!(lines.any(|line| line.contains("] f32 64: ")));
    child.kill().unwrap();
    child.wait().unwrap();
    let before = folder.tuning();
    assert!(
        before.choice(17, Precision::F32).is_some() && before.choice(64, Precision::F32).is_some()
    );
    assert!(
        before.codelets.len() > 20 && before.codelets.values().all(|strides| !strides.is_empty())
    );

    let [table, log] = succeeds(tune("17,64..128,400,1009"));
    let after = folder.tuning();
    assert!(
        log.contains("of 5 sizes are tuned already") && log.contains("] f32 1009: "),
        "{log}"
    );
    assert!(
        !log.contains("codelets") && !log.contains("f32 64:") && !log.contains(['\r', '\x1b']),
        "{log}"
    );
    assert!(
        before
            .transforms
            .iter()
            .all(|(key, entry)| after.transforms[key] == *entry)
    );
    assert_eq!(before.codelets, after.codelets);
    for points in [17, 64, 128, 400, 1009] {
        let times = &after.transforms[&(Precision::F32, points)].times;
        assert!(
            times["tuned"] <= times["estimated"] && table.contains(&format!("| f32 {points} ")),
            "{table}"
        );
    }

    succeeds(tune("8 --force --trials 0"));
    assert_eq!(
        Vec::from_iter(folder.tuning().transforms.into_keys()),
        [(Precision::F32, 8)]
    );
}

#[test]
fn a_file_that_cannot_be_continued_is_left_alone_until_it_is_forced() {
    let (folder, tune) = (
        Folder::new("files"),
        "tune --file facc-tuning.toml --precision f64 --sizes 4",
    );
    for (text, cause) in [
        (
            "version = 1\ncpu = \"Z80\"\n[end]\n",
            "facc-tuning.toml was measured on Z80",
        ),
        (
            "version = 9\n",
            "cannot use facc-tuning.toml: line 1: its version is 9",
        ),
        (
            "version = 1\ncpu = \"Z",
            "cannot use facc-tuning.toml: line 2: it is cut short",
        ),
    ] {
        folder.write(Tuning::FILE, text);
        folder.refuses(tune, &[cause, "--force"]);
        assert_eq!(folder.text(), text);
    }
    succeeds(folder.facc(&format!("{tune} --force")));
    assert!(folder.tuning().choice(4, Precision::F64).is_some());
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 1);
}

#[test]
fn bad_arguments_are_named() {
    let folder = Folder::new("arguments");
    folder.write(
        "Cargo.toml",
        "[workspace]\nmembers = [\"plain\"]\nresolver = \"3\"\n",
    );
    fs::create_dir(folder.0.join("plain")).unwrap();
    folder.write(
        "plain/Cargo.toml",
        "[package]\nname = \"plain\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n",
    );
    folder.write("plain/lib.rs", "");
    for size in ["0", "4194305", "1k", "64,,128", "8.."] {
        folder.refuses(
            &format!("tune --sizes {size}"),
            &["--sizes", "from 1 to 4194304"],
        );
    }
    folder.refuses("tune --sizes 100..120", &["no power of two"]);
    folder.refuses("tune --sizes 8 --precision f16", &["f32, f64"]);
    folder.refuses("tune --file other.toml", &["--sizes"]);
    folder.refuses(
        "tune --sizes 8 --file absent/tuning.toml",
        &["cannot write absent/tuning.toml"],
    );
    folder.refuses("tune --sizes 8 --file plain", &["cannot read plain"]);
    folder.refuses(
        "tune --manifest-path absent/Cargo.toml",
        &["absent/Cargo.toml", "no package here"],
    );
    folder.refuses("tune", &["has no package of its own", "one of: plain"]);
    folder.refuses(
        "tune --package plane",
        &["has no package `plane`", "one of: plain"],
    );
    folder.refuses(
        "tune --package plain",
        &["the build script of `plain` does not call FACC"],
    );
    folder.write("plain/lib.rs", "fn");
    folder.refuses(
        "tune --package plain",
        &["lib.rs", "`plain` does not build"],
    );
}

#[test]
fn a_package_is_tuned_and_then_builds_with_the_file() {
    let folder = Folder::tiny("tuned", r#"facc_build::accelerate("fft.c");"#);
    let tune = || succeeds(folder.facc("tune --profile dev --trials 3"));
    let [table, log] = tune();
    let (text, tuning) = (folder.text(), folder.tuning());
    assert!(
        table.contains("| f32 1024 ") && log.contains("] `fft` of library fft: "),
        "{table}{log}"
    );
    assert!(
        tuning
            .choices()
            .all(|(points, precision, _)| points.is_power_of_two() && precision == Precision::F32)
    );
    assert_eq!(
        Vec::from_iter(tuning.originals.into_keys()),
        [("fft".into(), "fft".into())]
    );
    assert_eq!((&tune()[0], folder.text()), (&table, text));
    assert_eq!(
        succeeds(folder.command(env!("CARGO"), "run"))[0],
        "bin 5: 64.0\n"
    );
}

#[test]
fn the_ablation_has_a_row_for_each_search() {
    let folder = Folder::new("ablation");
    let [table, _] = succeeds(folder.facc("ablation --seeds 2 --precision f64 --sizes 12"));
    let rows: Vec<&str> = table
        .lines()
        .filter(|line| line.matches('%').count() == 2)
        .collect();
    assert!(
        rows.len() == 11 && rows[0].starts_with("| Random ") && rows[10].starts_with("| All  "),
        "{table}"
    );
    assert!(!table.contains("NaN") && !table.contains("inf"), "{table}");
    folder.refuses(
        "ablation --precision f64 --sizes 1009",
        &["f64 1009 has no plan of passes"],
    );
}
