//! Hands the build's test of loops wrong adapters, which it must refuse.
//!
//! The C compiler is a script that edits each adapter just before it compiles it.

use facc_build::standalone::{self, Caller, CompilerSettings, Config};
use facc_build::{FunctionReport, Status};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

const LIBRARY: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/wrong_loop_adapters/product.c"
);
const COMPILER: &str = include_str!("wrong_loop_adapters/cc");

/// The name of each fault, and a `sed -E` script that puts it into the adapter.
const FAULTS: [(&str, &str); 8] = [
    (
        "start",
        r"s/FACC_SPLAT\(floats, 0\.0f\)/FACC_SPLAT(floats, 1e-6f)/",
    ),
    (
        "negative_zero",
        r"s/FACC_SPLAT\(floats, 0\.0f\)/FACC_SPLAT(floats, -0.0f)/",
    ),
    ("missing_term", r"s/(k[0-9]+) = from;/\1 = from + 1;/"),
    (
        "reversed_terms",
        r"s/(k[0-9]+) = from; k[0-9]+ < to; k[0-9]+\+\+/\1 = to - 1; \1 >= from; \1--/",
    ),
    ("missing_row", r"s/top = 0;/top = 1;/"),
    (
        "overrun",
        r"s/compute0\(&job, level\);/& FACC_AT(float, job.c_ + 4 * job.m_ * job.n_) = 0;/",
    ),
    (
        "read_beyond",
        r"s/compute0\(&job, level\);/& (void)*(volatile float *)(job.b_ + 4 * job.k_ * job.n_);/",
    ),
    (
        "spoilt_input",
        r"s/compute0\(&job, level\);/& FACC_AT(float, job.a_) = 5;/",
    ),
];

/// Builds the library in a folder of this name. An empty script changes nothing.
fn build(name: &str, script: &str) -> FunctionReport {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("wrong-loop-adapters")
        .join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("fault.sed"), script).unwrap();

    let compiler = folder.join("cc");
    fs::write(&compiler, COMPILER).unwrap();
    fs::set_permissions(&compiler, fs::Permissions::from_mode(0o755)).unwrap();
    let mut environment = facc_programs::environment(&folder);
    environment.caller = Caller::Program(CompilerSettings {
        opt_level: 1,
        c_compiler: Some(compiler),
    });

    let config = Config {
        files: vec![LIBRARY.into()],
        ..Config::default()
    };
    let report = standalone::build(&config, name, &environment, |_| {})
        .unwrap()
        .report;

    // Otherwise the adapter would be refused for a reason that says nothing of the test.
    let outcome = fs::read_to_string(folder.join("outcome")).unwrap_or("no adapter".into());
    assert_eq!(
        outcome.trim(),
        "compiled",
        "{name}: see {folder:?}\n{report}"
    );
    let entry = report.functions.into_iter().find(|entry| entry.is_sum);
    entry.expect("the report lists the loop")
}

#[test]
fn the_build_passes_the_right_adapter_and_refuses_each_wrong_one() {
    let control = build("control", "");
    assert_eq!(control.status, Status::Accelerated, "{control}");

    let mut accepted = Vec::new();
    for (name, script) in FAULTS {
        match build(name, script).reason {
            None => accepted.push(name),
            Some(reason) => assert!(
                reason.contains("different results"),
                "{name} is kept because {reason}"
            ),
        }
    }
    assert!(accepted.is_empty(), "the build accepted {accepted:?}");
}
