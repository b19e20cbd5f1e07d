//! Hands FACC's verifier wrong adapters, which it must refuse.
//!
//! The C compiler is a script that edits each adapter just before it compiles it.

use facc_build::standalone::{self, Caller, CompilerSettings, Config, Environment};
use facc_build::{FunctionReport, Status};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

const LIBRARY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/wrong_adapters/fft.c");
const COMPILER: &str = include_str!("wrong_adapters/cc");

/// The name of each fault, and a `sed -E` script that puts it into the adapter.
const FAULTS: [(&str, &str); 14] = [
    ("sign", r"s/\.sign = -1/.sign = 1/"),
    ("scale", r"s/\.scale = 1\.0/.scale = 1.002/"),
    ("order", r"/\.output = /s/FACC_NATURAL/FACC_BIT_REVERSED/"),
    (
        "overrun",
        r"s/return (facc_run\(&job\));/return \1 \&\& (out[2 * points] = 1);/",
    ),
    (
        "underrun",
        r"s/return (facc_run\(&job\));/return \1 \&\& (out[-1] = 1);/",
    ),
    (
        "spoilt_input",
        r"s/return (facc_run\(&job\));/return \1 \&\& (((float *)in)[0] = 1);/",
    ),
    (
        "no_size_guard",
        r"s/return points >= .*;/return points >= 8;/",
    ),
    ("no_largest_size", r"s/ && points <= 256//"),
    ("no_power_of_two_guard", r"s/facc_power_of_two\(points\)/1/"),
    ("no_null_input_guard", r"s/facc_aligned\(in, 4\)/1/"),
    ("no_null_output_guard", r"s/facc_aligned\(out, 4\)/1/"),
    ("no_overlap_guard", r"s/facc_apart\([^()]*\)/1/"),
    ("no_range_guard", r"s/\.range = [0-9]+/.range = 110/"),
    ("return_value", r"s/\*result = 7;/*result = 8;/"),
];

/// Builds the library under this name, with the edit if there is one.
fn build(environment: &Environment, name: &str, edit: Option<&str>) -> FunctionReport {
    let folder = &environment.out_dir;
    if let Some(script) = edit {
        fs::write(folder.join(format!("{name}.sed")), script).unwrap();
    }
    let config = Config {
        files: vec![LIBRARY.into()],
        everywhere: true,
        ..Config::default()
    };
    let report = standalone::build(&config, name, environment, |_| {})
        .unwrap()
        .report;

    // Otherwise the adapter would be refused for a reason that says nothing of the verifier.
    let outcome =
        fs::read_to_string(folder.join(format!("{name}.outcome"))).unwrap_or("no adapter".into());
    assert_eq!(
        outcome.trim(),
        "compiled",
        "{name}: see {folder:?}\n{report}"
    );
    report
        .function("fft")
        .expect("the report lists the function")
        .clone()
}

#[test]
fn the_verifier_passes_the_right_adapter_and_refuses_each_wrong_one() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("wrong-adapters");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();

    let compiler = folder.join("cc");
    fs::write(&compiler, COMPILER).unwrap();
    fs::set_permissions(&compiler, fs::Permissions::from_mode(0o755)).unwrap();
    let mut environment = facc_programs::environment(&folder);
    environment.caller = Caller::Program(CompilerSettings {
        opt_level: 1,
        c_compiler: Some(compiler),
    });

    let control = build(&environment, "control", None);
    assert_eq!(control.status, Status::Accelerated, "{control}");

    let mut accepted = Vec::new();
    for (name, script) in FAULTS {
        let function = build(&environment, name, Some(script));
        match function.reason {
            None => accepted.push(name),
            Some(reason) => assert!(
                reason.contains("failed verification"),
                "{name} is kept because {reason}"
            ),
        }
    }
    assert!(accepted.is_empty(), "the verifier accepted {accepted:?}");
}
